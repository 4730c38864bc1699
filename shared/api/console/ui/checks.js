// The answer to a check: a product's live price and stock, or why they are not known.

import { h } from "../lib/dom.js";
import { NONE, krw, moment, number, sentence } from "../lib/format.js";
import { badge, facts, timeElement } from "./parts.js";
import { optionsTable } from "./products.js";

/** @import { Check, Tone } from "../types.js" */

/** @type {Record<string, [Tone, string]>} */
const ANSWERS = {
  IN_STOCK: ["good", "In stock"],
  SOLD_OUT: ["warn", "Sold out"],
  GONE: ["bad", "Gone"],
  UNKNOWN: ["warn", "Unknown"],
};

/** @param {Check} check */
const answerOf = ({ availability }) => ANSWERS[availability] ?? /** @type {[Tone, string]} */ (["plain", availability]);

/** @param {Check} check */
export const checkBadge = (check) => badge(...answerOf(check));

/** A toast is what a screen reader announces. @param {Check} check */
export function checkOutcome(check) {
  const [tone, label] = answerOf(check);
  return { tone, text: `The check of ${check.itemNo} says: ${label.toLowerCase()}.` };
}

/** @param {Check} check */
export function checkDetails(check) {
  const { availability, message, price, sellingPrice, priceHeld, marketPrice, totalStock, options, checkedAt } = check;
  const answer = [checkBadge(check), " ", message && sentence(message)];
  const when = checkedAt && [moment(checkedAt), " (", timeElement(checkedAt), ")"];
  // A product that is gone has no price or stock worth showing.
  if (availability === "GONE") return facts({ Answer: answer, Read: when });
  const isLive = availability !== "UNKNOWN";
  const held = priceHeld && [
    " ",
    badge("warn", "Price held"),
    marketPrice !== null && ` The marketplace shows ${krw(marketPrice)}.`,
  ];
  return [
    facts({
      Answer: answer,
      [isLive ? "Price" : "Stored price"]: [
        krw(price),
        sellingPrice && h("span", { class: "detail" }, ` (${krw(sellingPrice)} before coupons)`),
        held,
      ],
      [isLive ? "Stock" : "Stored stock"]: totalStock === null ? NONE : number(totalStock),
      [isLive ? "Read" : "Last read"]: when,
    }),
    options.length > 0 && optionsTable(options),
  ];
}
