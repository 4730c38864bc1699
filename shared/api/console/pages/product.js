import { get, hasStatus, messageOf, path, post, withQuery } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { NONE, dateTime, decimal, humanise, krw, number, pluralise, sentence } from "../lib/format.js";
import { loadReturns, readPrices } from "../lib/history.js";
import { priceChart } from "../ui/charts.js";
import { checkDetails, checkOutcome } from "../ui/checks.js";
import { button } from "../ui/controls.js";
import { setWeightButton } from "../ui/demand.js";
import { categoryPath } from "../ui/differences.js";
import { changeSummary } from "../ui/events.js";
import * as ui from "../ui/parts.js";
import { availability, optionsTable, stateNotices } from "../ui/products.js";
import { Refresh } from "../ui/refresh.js";
import { Pager, table } from "../ui/table.js";

/** @import { Check, Page, Paged, StoredEvent, StoredProduct } from "../types.js" */
/** @import { Column } from "../ui/table.js" */
/** @import { PricePoint } from "../lib/history.js" */

/** A longer name may be cut short in the title, so the details give it whole. */
const MAX_TITLE_LENGTH = 40;

/** The URL comes from the marketplace, so it could be `javascript:`. @param {string | null} url */
function marketplaceLink(url) {
  const attributes = { class: "button", href: url, target: "_blank", rel: "noreferrer" };
  return /^https?:\/\//i.test(url ?? "") && h("a", attributes, "Open on the marketplace");
}

/** @param {StoredProduct} product */
function summary(product) {
  const { sellingPrice, originalPrice, discountRate, options } = product;
  const discount = [originalPrice && `List price ${krw(originalPrice)}`, discountRate && `${discountRate}% off`];
  return ui.figures(
    ui.figure(
      "Price",
      krw(product.price),
      discount.filter(Boolean).join(" · "),
      sellingPrice && h("div", {}, `Before coupons ${krw(sellingPrice)}`),
    ),
    ui.figure(
      "Stock",
      product.totalStock === null ? NONE : number(product.totalStock),
      options.length ? `In ${pluralise(options.length, "option")}` : "No options",
    ),
    ui.figure("Price read", ui.timeElement(product.priceCheckedAt)),
    ui.figure("Stock read", ui.timeElement(product.stockCheckedAt)),
  );
}

/** @param {PricePoint[]} points @param {StoredProduct} product */
function pricesCard(points, { priceCheckedAt, removed }) {
  const [first] = points;
  if (!first) return ui.card({ title: "Price history" }, ui.empty("No history is kept"));
  const prices = points.flatMap(({ price }) => price ?? []);
  const changes = prices.filter((price, index) => index > 0 && price !== prices[index - 1]).length;
  const detail = `${pluralise(changes, "change")} since ${dateTime(first.time)}`;
  return ui.card(
    { title: "Price history", detail },
    priceChart(points, removed ? Date.now() : Date.parse(priceCheckedAt ?? "") || 0),
  );
}

/** @param {StoredProduct} product */
function detailsCard(product) {
  const { itemNo, name, brandNameKr, brandCode, categories, origin, condition, shipping, images, version, demand } =
    product;
  const changeWeight =
    !product.removed && setWeightButton("Change", { itemNo, weight: demand }, { "aria-label": "Change the weight" });
  const fee = shipping.fee === 0 ? "free" : shipping.fee && krw(shipping.fee);
  const facts = ui.facts({
    ...(name.length > MAX_TITLE_LENGTH && { "Whole name": ui.korean(name) }),
    "Korean brand name": ui.korean(brandNameKr),
    "Brand code": brandCode !== null && String(brandCode),
    Category: ui.korean(categoryPath(categories)),
    "Category key": product.categoryKey,
    "Catalogue ID": product.catalogId !== null && String(product.catalogId),
    Origin: ui.korean(origin),
    Condition: ui.korean(condition),
    Shipping: [shipping.type && humanise(shipping.type), fee].filter(Boolean).join(", "),
    "Shipping fee type": ui.korean(shipping.feeType),
    "Delivery time": ui.korean(shipping.deliveryText),
    "Customs duty": shipping.customsDuty !== null && (shipping.customsDuty ? "Yes" : "No"),
    Images: number(images.length),
    Version: String(version),
    "Demand weight": [decimal(demand), " ", changeWeight],
  });
  return ui.card({ title: "Details" }, facts);
}

/** @param {Paged<StoredEvent>} history @param {boolean} hasDestination Whether the settings name one. */
function historyCard({ items, controls }, hasDestination) {
  /** @type {Column<StoredEvent>[]} */
  const delivery = hasDestination ? [["Delivery", (event) => ui.statusBadge(event.status)]] : [];
  const events = table(
    items,
    (event) => event.id,
    [
      ["Change", changeSummary, "wide"],
      ["Version", (event) => event.data.version, "number"],
      ...delivery,
      ["When", (event) => ui.timeElement(event.timestamp), "number"],
    ],
    ui.empty("No events are kept for this product"),
  );
  return ui.card({ title: "History" }, events, controls);
}

/** @param {StoredProduct} product */
function descriptionCard({ description }) {
  if (!description) return ui.card({ title: "Description" }, ui.empty("No description"));
  const source = h("pre", { class: "source", lang: "ko", tabindex: 0 }, description);
  return ui.card({ title: "Description", detail: "The seller's HTML, shown as text." }, source);
}

/** @type {Page} */
export function productPage({ id }) {
  /** @type {Pager<StoredEvent>} */
  const pager = new Pager(path("products", id, "events"), { limit: 10 });
  const refresh = new Refresh();
  let charted = { version: 0, prices: /** @type {PricePoint[]} */ ([]) };
  /** @type {Check | undefined} */
  let check;
  const runCheck = async () => {
    check = /** @type {Check} */ (await post(path("products", id, "check")));
    return checkOutcome(check);
  };

  return async (status) => {
    const refreshNotice = await refresh.notice();
    /** @type {StoredProduct} */
    let product;
    try {
      product = await get(path("products", id));
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
      return [
        ui.heading(
          "Product not found",
          [sentence(messageOf(error)), " A new product whose first price is held has no page until that is confirmed."],
          ui.linkButton(withQuery("products", { q: id }), "Search the products"),
        ),
      ];
    }
    const { version, itemNo, brand, removed } = product;
    if (charted.version !== version) charted = { version, prices: await readPrices(id) };
    const history = await pager.read();
    await loadReturns(history.items);
    // The stored state cannot know what a check has just found.
    const state = check?.availability === "GONE" && !removed ? ui.badge("bad", "Gone") : availability(product);
    return [
      ui.heading(
        ui.clamped(product.name),
        [state, " ", ui.byline(brand, itemNo, ui.sellerLink(product.sellerId))],
        marketplaceLink(product.url),
        !removed && button("Check now", runCheck, { needs: "shop" }),
        !removed && refresh.button(itemNo),
      ),
      h("div", { class: "stack", role: "group", "aria-label": "State" }, stateNotices(product)),
      h("div", { class: "stack", role: "group", "aria-label": "Refresh" }, refreshNotice),
      check && ui.card({ title: "Check" }, checkDetails(check)),
      summary(product),
      pricesCard(charted.prices, product),
      h(
        "div",
        { class: "columns" },
        ui.card({ title: "Options" }, optionsTable(product.options)),
        detailsCard(product),
      ),
      historyCard(history, status.deliveries.hasDestination),
      descriptionCard(product),
    ];
  };
}
