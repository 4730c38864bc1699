// A product's changed fields, each with its old and new value.

import { h } from "../lib/dom.js";
import { NONE, capitalised, krw, number, pluralise } from "../lib/format.js";
import { compareTexts, headOf, passages, tailOf } from "../lib/text-diff.js";
import { inked, revealed } from "../lib/text.js";
import { plainButton } from "./controls.js";
import { showMessage } from "./dialogs.js";
import { badge, korean } from "./parts.js";
import { whyUnlisted } from "./products.js";

/** @import { Category, Change, Child, Option, Product, Tone } from "../types.js" */
/** @import { Piece } from "../lib/text-diff.js" */

/** Longer values are shown by their differences. */
const MAX_WHOLE_LENGTH = 120;
const MAX_PIECE_LENGTH = 160;
const MAX_MARKS_SHOWN = 40;
const MAX_COMPARISONS_KEPT = 300;
const PRICES = new Set(["price", "sellingPrice", "originalPrice", "shipping.fee"]);
/** @type {Record<string, string>} */
const LABELS = {
  brandNameKr: "Korean brand name",
  catalogId: "Catalogue ID",
  color: "Colour",
  sellerId: "Seller",
  url: "Address",
};

/** @param {Option} option */
export const optionName = ({ color, size, optionNo }) => [color, size].filter(Boolean).join(" / ") || `No. ${optionNo}`;

/** @param {Category[]} categories */
export const categoryPath = (categories) => categories.map(({ code, name }) => name ?? code).join(" › ");

/** `shipping.feeType` becomes "Shipping fee type". @param {string} field */
const inWords = (field) => LABELS[field] ?? capitalised(field.replace(/\.|(?=[A-Z])/g, " ").toLowerCase());

/** @param {string} text @param {number} length */
function shortened(text, length) {
  return text.length > length ? `${headOf(text, length / 2)} … ${tailOf(text, length / 2)}` : text;
}

/** @param {string} field @param {Product} product @returns {Child} */
function label(field, { options }) {
  const [group, optionNo, part] = field.split(".");
  if (group !== "options") return inWords(field);
  const option = options.find((candidate) => String(candidate.optionNo) === optionNo);
  // The middle is what goes, since the size comes last.
  return part
    ? [inWords(part), ", ", korean(option ? shortened(optionName(option), 40) : `No. ${optionNo}`)]
    : "Option";
}

/** @param {string} field @param {unknown} value */
function text(field, value) {
  if (value === null) return "";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (field === "unlistedReason") return whyUnlisted(String(value));
  if (field === "brandCode") return String(value);
  if (typeof value === "number")
    return PRICES.has(field) ? krw(value) : number(value) + (field === "discountRate" ? "%" : "");
  if (Array.isArray(value)) return field === "categories" ? categoryPath(value) : value.join(" ");
  if (typeof value !== "object") return String(value);
  const option = /** @type {Option} */ (value);
  return `${optionName(option)}, ${number(option.stock)} in stock`;
}

/** @param {Change} change @returns {[string, string]} */
function texts({ field, from, to }) {
  const [before, after] = [text(field, from), text(field, to)];
  // What differs is something that is not usually shown, such as a category's code.
  return before === after ? [JSON.stringify(from), JSON.stringify(to)] : [before, after];
}

/** @param {{from: unknown, to: unknown}} change @param {Tone} toneOfFall */
export function priceChangeBadge({ from, to }, toneOfFall = "good") {
  if (typeof from !== "number" || typeof to !== "number") return null;
  const share = ((Math.abs(to - from) / from) * 100).toFixed(1);
  return to < from ? badge(toneOfFall, `−${share}%`) : badge("warn", `+${share}%`);
}

/** @param {Piece} piece */
const marked = ({ kind, text }) => (kind === "same" ? text : h(kind === "added" ? "ins" : "del", {}, text));

/** @param {string} title @param {Piece[]} pieces */
function showWholeTexts(title, pieces) {
  /** @param {string} side @param {Piece["kind"]} leftOut */
  const whole = (side, leftOut) =>
    h(
      "section",
      { "aria-label": side },
      h("h3", {}, side),
      h(
        "pre",
        { class: "source marks", lang: "ko", tabindex: 0 },
        pieces.filter(({ kind }) => kind !== leftOut).map(marked),
      ),
    );
  showMessage(title, h("div", { class: "both-texts" }, whole("Before", "added"), whole("After", "removed")), "wide");
}

/** Pages are redrawn every few seconds, and comparing is slow. @type {Map<string, Piece[]>} */
const comparisons = new Map();

/** @param {string} key @param {string} title @param {string} before @param {string} after */
function textDifferences(key, title, before, after) {
  if (comparisons.size > MAX_COMPARISONS_KEPT) comparisons.clear();
  const pieces = comparisons.get(key) ?? compareTexts(before, after);
  comparisons.set(key, pieces);
  let marks = 0;
  const lines = passages(pieces).map((passage) => {
    const shown = passage.filter(({ kind }) => (kind === "same" ? marks : ++marks) <= MAX_MARKS_SHOWN);
    const parts = shown.map(({ kind, text }) =>
      marked({ kind, text: kind === "same" ? text : revealed(shortened(text, MAX_PIECE_LENGTH)) }),
    );
    return shown.length > 0 && h("p", { class: "marks", lang: "ko" }, parts);
  });
  return h(
    "div",
    { class: "passages" },
    lines,
    marks > MAX_MARKS_SHOWN &&
      h("p", { class: "detail" }, `And ${pluralise(marks - MAX_MARKS_SHOWN, "more difference")}.`),
    plainButton("Show both texts", () => showWholeTexts(title, pieces), { needs: "read", "aria-haspopup": "dialog" }),
  );
}

/** @param {string} eventId @param {Change} change */
function values(eventId, change) {
  const { field } = change;
  const [before, after] = texts(change);
  if (Math.max(before.length, after.length) > MAX_WHOLE_LENGTH || inked(before) === inked(after))
    return textDifferences(
      `${eventId} ${field}`,
      inWords(field.replace(/^options\.\d+\.?/, "") || "option"),
      before,
      after,
    );
  return h(
    "span",
    {},
    h("del", {}, korean(before) || NONE),
    h("span", { class: "arrow" }, " → "),
    h("ins", {}, korean(after) || NONE),
    " ",
    field === "price" && priceChangeBadge(change),
  );
}

/** @param {string} eventId @param {Change[]} changes @param {Product} product As it is after them. */
export function differenceList(eventId, changes, product) {
  const items = changes.map((change) =>
    h("li", {}, h("span", { class: "detail" }, label(change.field, product)), " ", values(eventId, change)),
  );
  return h("ul", { class: "diff" }, items);
}
