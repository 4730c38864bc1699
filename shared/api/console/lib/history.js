// What a product's past events say: its prices over time, and how it differs after a return.

import { pages, path } from "./api.js";
import { Lookup } from "./lookups.js";

/** @import { Change, List, Product, StoredEvent } from "../types.js" */
/** @typedef {{time: number, price: number | null}} PricePoint No price means that it was removed. */

const MAX_EVENTS_READ = 500;
/** The id never changes, options and shipping are compared part by part, and a return implies `listed`. */
const UNCOMPARED = new Set(["productId", "options", "shipping", "listed", "unlistedReason"]);

/** Newest first. @param {string | number} itemNo @param {number} limit The size of a page. */
async function* eventsOf(itemNo, limit) {
  /** @type {AsyncGenerator<List<StoredEvent>>} */
  const history = pages(path("products", itemNo, "events"), { limit });
  let count = 0;
  for await (const { items } of history) {
    yield* items;
    count += items.length;
    if (count >= MAX_EVENTS_READ) return;
  }
}

/** Each price with the time it was first seen, oldest first. @param {string} itemNo */
export async function readPrices(itemNo) {
  /** @type {PricePoint[]} */
  const seen = [];
  for await (const { type, timestamp, data } of eventsOf(itemNo, 100))
    seen.push({ time: Date.parse(timestamp), price: type === "PRODUCT_REMOVED" ? null : data.product.price });
  return seen.reverse().filter((point, index) => point.price !== (seen[index - 1]?.price ?? null));
}

/** Under the names that an event's `changes` use. @param {Product} product @returns {Record<string, unknown>} */
function fieldsOf(product) {
  const { options, shipping } = product;
  return Object.fromEntries([
    ...Object.entries(product).filter(([name]) => !UNCOMPARED.has(name) && !(name === "totalStock" && options.length)),
    ...Object.entries(shipping).map(([name, value]) => [`shipping.${name}`, value]),
    ...options.map((option) => [`options.${option.optionNo}`, option]),
  ]);
}

/** @param {Record<string, any>} before @param {Record<string, any>} after @returns {Change[]} */
function differences(before, after, prefix = "") {
  return Object.keys({ ...before, ...after }).flatMap((name) => {
    const [from = null, to = null] = [before[name], after[name]];
    if (name.startsWith("options.") && from && to) return differences(from, to, `${name}.`);
    return JSON.stringify(from) === JSON.stringify(to) ? [] : [{ field: prefix + name, from, to }];
  });
}

/**
 * A return carries no `changes`, so they are worked out from the event before it.
 * @type {Lookup<StoredEvent, {wasRemoved: boolean, changes: Change[]}>}
 */
export const returns = new Lookup(
  (event) => event.id,
  async ({ data: { version, product } }) => {
    for await (const { type, data } of eventsOf(product.itemNo, 20)) {
      if (data.version >= version) continue;
      const changes = differences(fieldsOf(data.product), fieldsOf(product));
      return { wasRemoved: type === "PRODUCT_REMOVED", changes };
    }
    return null;
  },
);

/** Call it before showing events. @param {StoredEvent[]} events */
export const loadReturns = (events) => returns.load(events.filter((event) => event.data.reason === "returned"));
