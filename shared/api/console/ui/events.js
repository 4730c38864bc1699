// Renders events: each changed field with its old and new value.

import { h } from "../lib/dom.js";
import { NONE, capitalised, krw, number, pluralise } from "../lib/format.js";
import { badge, korean, productLink, sellerLink, timeElement, twoLines } from "./parts.js";
import { table } from "./table.js";

/** @import { Category, Child, Option, Product, StoredEvent, Tone } from "../types.js" */

const MAX_EXCERPT_LENGTH = 120;
const EXCERPT_CONTEXT_LENGTH = 30;
const PRICES = new Set(["price", "sellingPrice", "originalPrice", "shipping.fee"]);

/** @param {Option} option */
const optionName = ({ color, size, optionNo }) => [color, size].filter(Boolean).join(" / ") || `No. ${optionNo}`;

/** @param {Category[]} categories */
export const categoryPath = (categories) => categories.map(({ code, name }) => name ?? code).join(" › ");

/** `shipping.feeType` becomes "Shipping fee type". @param {string} field */
const inWords = (field) => capitalised(field.replace(/\.|(?=[A-Z])/g, " ").toLowerCase());

/** @param {string} field @param {Product} product @returns {Child} */
function label(field, { options }) {
  const [group, optionNo, part] = field.split(".");
  if (group !== "options") return field === "brandNameKr" ? "Korean brand name" : inWords(field);
  const option = options.find((candidate) => String(candidate.optionNo) === optionNo);
  return part ? [inWords(part), ", ", korean(option ? optionName(option) : `No. ${optionNo}`)] : "Option";
}

/** @param {string} field @param {unknown} value */
function text(field, value) {
  if (value === null) return NONE;
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (field === "brandCode") return String(value);
  if (typeof value === "number")
    return PRICES.has(field) ? krw(value) : number(value) + (field === "discountRate" ? "%" : "");
  if (Array.isArray(value)) return (field === "categories" ? categoryPath(value) : value.join(" ")) || NONE;
  if (typeof value !== "object") return String(value);
  const option = /** @type {Option} */ (value);
  return `${optionName(option)}, ${number(option.stock)} in stock`;
}

/**
 * A description can be a megabyte, so long texts are cut to where they first differ.
 * @param {string} from @param {string} to
 */
function excerpts(from, to) {
  if (Math.max(from.length, to.length) <= MAX_EXCERPT_LENGTH) return [from, to];
  let same = 0;
  while (same < from.length && from[same] === to[same]) same++;
  const start = Math.max(same - EXCERPT_CONTEXT_LENGTH, 0);
  const end = start + MAX_EXCERPT_LENGTH;
  return [from, to].map((whole) => (start ? "…" : "") + whole.slice(start, end) + (whole.length > end ? "…" : ""));
}

/** @param {{from: unknown, to: unknown}} change @param {Tone} toneOfFall */
export function priceChangeBadge({ from, to }, toneOfFall = "good") {
  if (typeof from !== "number" || typeof to !== "number") return null;
  const share = ((Math.abs(to - from) / from) * 100).toFixed(1);
  return to < from ? badge(toneOfFall, `−${share}%`) : badge("warn", `+${share}%`);
}

/** @param {StoredEvent} event @returns {Child} */
export function changeSummary({ type, data: { changes, product } }) {
  if (type === "PRODUCT_REMOVED") return badge("bad", "Removed");
  if (type === "PRODUCT_CREATED")
    return [badge("info", "New"), ` ${krw(product.price)}, ${pluralise(product.options.length, "option")}`];
  if (!changes.length) return badge("plain", "Announced again");
  const items = changes.map((change) => {
    const [before, after] = excerpts(text(change.field, change.from), text(change.field, change.to));
    const arrow = h("span", { class: "arrow" }, " → ");
    const values = [
      h("del", { lang: "ko" }, before),
      arrow,
      h("ins", { lang: "ko" }, after),
      " ",
      change.field === "price" && priceChangeBadge(change),
    ];
    return h("li", {}, h("span", { class: "detail" }, label(change.field, product)), " ", h("span", {}, values));
  });
  return h("ul", { class: "diff" }, items);
}

/** @param {StoredEvent} event */
export function eventProduct({ data: { product } }) {
  return twoLines(productLink(product), [product.brand && `${product.brand} · `, sellerLink(product.sellerId)]);
}

/** @param {StoredEvent[]} events @param {Child} whenEmpty */
export function changesTable(events, whenEmpty) {
  return table(
    events,
    (event) => event.id,
    [
      ["Product", eventProduct, "wide"],
      ["Change", changeSummary, "wide"],
      ["When", (event) => timeElement(event.timestamp), "number"],
    ],
    whenEmpty,
  );
}
