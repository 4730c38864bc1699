import { ApiError, getAll, messageOf, withQuery } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { sentence } from "../lib/format.js";
import { refresh } from "../lib/live.js";
import { exporter } from "../ui/exporter.js";
import { numberInput, pageField, select, textInput } from "../ui/fields.js";
import { filterForm, sellerFilter, syncFilters } from "../ui/filters.js";
import { card, empty, heading, link } from "../ui/parts.js";
import { productsTable } from "../ui/products.js";
import { Pager } from "../ui/table.js";

/** @import { Page, Seller, StoredProduct } from "../types.js" */

/** A search may read the whole index, so it is not repeated with every refresh. */
const KEEP_RESULTS_MS = 60_000;
const MAX_PRICE = 1_000_000_000_000;

/** @type {Record<"soldOut" | "removed", [string, string][]>} */
const CHOICES = {
  soldOut: [
    ["", "Any"],
    ["false", "In stock"],
    ["true", "Sold out"],
  ],
  removed: [
    ["", "Current"],
    ["true", "Removed"],
  ],
};

/** @param {URLSearchParams} query @param {Seller[]} sellers */
function fields(query, sellers) {
  /** @param {string} name @param {number} length */
  const text = (name, length, attributes = {}) =>
    textInput(name, `.{0,${length}}`, `must be at most ${length} characters`, {
      value: query.get(name),
      ...attributes,
    });
  /** @param {string} name */
  const price = (name) => numberInput(name, 0, MAX_PRICE, { placeholder: "₩", value: query.get(name) });
  const words = text("q", 500, { type: "search", placeholder: "Name, brand, model number, item number or link" });
  return [
    h("div", { class: "field-row" }, pageField("Search", words), h("button", { class: "primary" }, "Search")),
    sellerFilter(sellers, query.get("seller"), "All sellers"),
    pageField("Brand", text("brand", 200, { placeholder: "Whole name or code" })),
    pageField("Lowest price", price("minPrice")),
    pageField("Highest price", price("maxPrice")),
    pageField("Stock", select("soldOut", CHOICES.soldOut, query.get("soldOut"))),
    pageField("Catalogue", select("removed", CHOICES.removed, query.get("removed"))),
  ];
}

/** @param {Record<string, string>} chosen */
function nothingFound(chosen) {
  if (!Object.keys(chosen).length)
    return empty("No products yet", ["They appear once a ", link("sellers", "seller"), " has been crawled."]);
  return empty("No products found", [
    "Every word must occur in the name or the brand. ",
    !chosen.removed && [link(withQuery("products", { ...chosen, removed: "true" }), "Search removed products"), " or "],
    link("products", chosen.removed ? "Clear the filters" : "clear the filters"),
    ".",
  ]);
}

/** @type {Page} */
export function productsPage({ query }) {
  const chosen = Object.fromEntries(query);
  const { q, seller: sellerId, brand, soldOut, minPrice, maxPrice, removed } = chosen;
  const filters = { q, sellerId, brand, soldOut, minPrice, maxPrice, removed };
  /** @type {Pager<StoredProduct>} */
  const pager = new Pager("products", { ...filters, limit: 20 }, { keepMs: KEEP_RESULTS_MS });
  const exportControls = exporter({ path: "products", query: filters, name: "products" });
  /** @type {Seller[] | undefined} */
  let sellers;
  syncFilters(query);

  async function results() {
    if (maxPrice && Number(minPrice) > Number(maxPrice))
      return card({}, empty("The lowest price is above the highest"));
    try {
      const { items, controls } = await pager.read();
      const head = {
        title: removed === "true" ? "Removed products" : "Results",
        actions: items.length > 0 && exportControls(),
      };
      return card(head, productsTable(items, nothingFound(chosen), true), controls);
    } catch (error) {
      // An error page would take away the form in which the search can be mended.
      if (!(error instanceof ApiError) || [0, 401].includes(error.status)) throw error;
      return card({}, empty("The search could not be made", sentence(messageOf(error))));
    }
  }

  const onRepeat = () => {
    pager.expire();
    refresh();
  };
  return async () => {
    sellers ??= /** @type {Seller[]} */ (await getAll("sellers"));
    return [
      heading("Products", "Search in Korean or Latin letters. An export holds everything that the search finds."),
      filterForm("products", fields(query, sellers), { kind: "product-filters", onRepeat }),
      await results(),
    ];
  };
}
