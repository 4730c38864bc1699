import { get, hasStatus, messageOf, pages, path, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { NONE, capitalised, dateTime, humanise, krw, number, pluralise } from "../lib/format.js";
import { priceChart } from "../ui/charts.js";
import { button } from "../ui/controls.js";
import { categoryPath, changeSummary } from "../ui/events.js";
import * as ui from "../ui/parts.js";
import { Pager, table } from "../ui/table.js";
import { findProductForm } from "./find-product.js";

/** @import { Child, List, Page, StoredEvent, StoredProduct } from "../types.js" */

const MAX_CHARTED_EVENTS = 500;

/** @param {StoredProduct} product */
export function availability({ removed, listed, soldOut }) {
  if (removed) return ui.badge("bad", "Removed");
  if (!listed) return ui.badge("plain", "Unlisted");
  return soldOut ? ui.badge("warn", "Sold out") : ui.badge("good", "On sale");
}

/** @param {number} itemNo */
export function refreshButton(itemNo) {
  return button("Refresh", async () => {
    await post(path("products", itemNo, "refresh"));
    return `The detail and stock of ${itemNo} will be read next.`;
  });
}

/** The URL comes from the marketplace, so it could be `javascript:`. @param {string | null} url */
function marketplaceLink(url) {
  const attributes = { class: "button", href: url, target: "_blank", rel: "noreferrer" };
  return /^https?:\/\//i.test(url ?? "") && h("a", attributes, "Open on the marketplace");
}

/** Each price with the time it was first seen, oldest first. @param {string} itemNo */
async function readPrices(itemNo) {
  /** @type {{time: number, price: number}[]} */
  const seen = [];
  /** @type {AsyncGenerator<List<StoredEvent>>} */
  const history = pages(path("products", itemNo, "events"), { limit: 100 });
  for await (const { items } of history) {
    seen.push(...items.map(({ timestamp, data }) => ({ time: Date.parse(timestamp), price: data.product.price })));
    if (seen.length >= MAX_CHARTED_EVENTS) break;
  }
  return seen.reverse().filter((point, index) => point.price !== seen[index - 1]?.price);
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
      product.totalStock ?? NONE,
      options.length ? `In ${pluralise(options.length, "option")}` : "No options",
    ),
    ui.figure("Price read", ui.timeElement(product.priceCheckedAt)),
    ui.figure("Stock read", ui.timeElement(product.stockCheckedAt)),
  );
}

/** @param {StoredProduct} product */
function optionsCard({ options }) {
  const rows = table(
    options,
    (option) => option.optionNo,
    [
      ["Colour", (option) => ui.korean(option.color) || NONE],
      ["Size", (option) => ui.twoLines(ui.korean(option.size) || NONE, ui.korean(option.sizeGuide))],
      ["Option number", (option) => option.optionNo],
      ["Stock", ({ stock }) => (stock ? number(stock) : ui.badge("warn", "Sold out")), "number"],
    ],
    ui.empty("No options"),
  );
  return ui.card({ title: "Options" }, rows);
}

/** @param {StoredProduct} product */
function detailsCard({ brandNameKr, brandCode, categories, origin, condition, shipping, images, version }) {
  const fee = shipping.fee === 0 ? "free" : shipping.fee && krw(shipping.fee);
  const facts = ui.facts({
    "Korean brand name": ui.korean(brandNameKr),
    "Brand code": brandCode !== null && String(brandCode),
    Category: ui.korean(categoryPath(categories)),
    Origin: ui.korean(origin),
    Condition: ui.korean(condition),
    Shipping: [shipping.type && humanise(shipping.type), fee].filter(Boolean).join(", "),
    "Shipping fee type": ui.korean(shipping.feeType),
    "Customs duty": shipping.customsDuty !== null && (shipping.customsDuty ? "Yes" : "No"),
    Images: number(images.length),
    Version: String(version),
  });
  return ui.card({ title: "Details" }, facts);
}

/** @param {{items: StoredEvent[], controls: Child}} history */
function historyCard({ items, controls }) {
  const events = table(
    items,
    (event) => event.id,
    [
      ["Change", changeSummary, "wide"],
      ["Version", (event) => event.data.version, "number"],
      ["Delivery", (event) => ui.statusBadge(event.status)],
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
  let charted = { version: 0, prices: /** @type {{time: number, price: number}[]} */ ([]) };
  return async () => {
    /** @type {StoredProduct} */
    let product;
    try {
      product = await get(path("products", id));
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
      return [ui.heading("Product not found", capitalised(messageOf(error))), findProductForm()];
    }
    const { version, itemNo, brand, priceCheckedAt, removed } = product;
    if (charted.version !== version) charted = { version, prices: await readPrices(id) };
    const { prices } = charted;
    const chart = prices.length
      ? priceChart(prices, Date.parse(priceCheckedAt ?? "") || 0)
      : ui.empty("No history is kept");
    const span = prices[0] && `${pluralise(prices.length - 1, "change")} since ${dateTime(prices[0].time)}`;
    return [
      ui.heading(
        ui.korean(product.name),
        [availability(product), " ", brand && `${brand} · `, `${itemNo} · `, ui.sellerLink(product.sellerId)],
        marketplaceLink(product.url),
        !removed && refreshButton(itemNo),
      ),
      summary(product),
      ui.card({ title: "Price history", detail: span }, chart),
      h("div", { class: "columns" }, optionsCard(product), detailsCard(product)),
      historyCard(await pager.read()),
      descriptionCard(product),
    ];
  };
}
