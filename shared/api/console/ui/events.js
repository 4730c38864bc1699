// Renders events: what happened to a product, and why.

import { h } from "../lib/dom.js";
import { krw, pluralise } from "../lib/format.js";
import { returns } from "../lib/history.js";
import { differenceList } from "./differences.js";
import { badge, byline, productLink, sellerLink, timeElement, twoLines } from "./parts.js";
import { table } from "./table.js";

/** @import { Child, StoredEvent } from "../types.js" */

/** @param {StoredEvent} event */
function returnSummary(event) {
  const { product } = event.data;
  const past = returns.of(event);
  // An event stored in format 1 says `returned` for a resync too.
  const kind = past && !past.wasRemoved ? badge("plain", "Announced again") : badge("info", "Returned");
  if (past?.changes.length) return [h("div", {}, kind), differenceList(event.id, past.changes, product)];
  return [kind, ` at ${krw(product.price)}`, past && ", with nothing changed"];
}

/** A return's differences show once `loadReturns` has read them. @param {StoredEvent} event @returns {Child} */
export function changeSummary(event) {
  const { changes, product, reason } = event.data;
  const isRemoval = event.type === "PRODUCT_REMOVED";
  if (reason === "resync")
    return [badge("plain", "Announced again"), isRemoval ? " as removed earlier" : ` at ${krw(product.price)}`];
  if (isRemoval) return [badge("bad", "Removed"), reason === "retired" && " because its seller was retired"];
  if (reason === "returned") return returnSummary(event);
  if (event.type === "PRODUCT_CREATED")
    return [badge("info", "New"), ` ${krw(product.price)}, ${pluralise(product.options.length, "option")}`];
  return changes.length ? differenceList(event.id, changes, product) : badge("plain", "Announced again");
}

/** @param {StoredEvent} event */
function eventProduct({ data: { product } }) {
  return twoLines(productLink(product), byline(product.brand, sellerLink(product.sellerId)));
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
