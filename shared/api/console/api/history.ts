// What a product's past events say: its prices over time, and how it differs after a return.

import { pagesOf, readHistory } from "./lists";
import type { Change, Product, StoredEvent } from "./types";

/** No price means that it was removed. */
export interface PricePoint {
  time: number;
  price: number | null;
}

const MAX_EVENTS_READ = 500;
/** Options and shipping are compared part by part. The rest never changes, or follows from the return. */
const UNCOMPARED = new Set(["productId", "options", "shipping", "listed", "unlistedReason", "offer"]);

async function* eventsOf(itemNo: number, pageSize: number) {
  let count = 0;
  for await (const { items } of pagesOf((cursor) => readHistory(itemNo, pageSize, cursor))) {
    yield* items;
    count += items.length;
    if (count >= MAX_EVENTS_READ) return;
  }
}

/** Each price with the time it was first seen, oldest first. */
export async function readPrices(itemNo: number) {
  const seen: PricePoint[] = [];
  for await (const { type, timestamp, data } of eventsOf(itemNo, 100))
    seen.unshift({ time: Date.parse(timestamp), price: type === "PRODUCT_REMOVED" ? null : data.product.price });
  return seen.filter((point, index) => point.price !== (seen[index - 1]?.price ?? null));
}

/** Under the names that an event's `changes` use. */
function fieldsOf(product: Product): Record<string, unknown> {
  const { options, shipping } = product;
  const isCompared = (name: string) => !UNCOMPARED.has(name) && !(name === "totalStock" && options.length);
  return Object.fromEntries<unknown>([
    ...Object.entries(product).filter(([name]) => isCompared(name)),
    ...Object.entries(shipping).map(([name, value]) => [`shipping.${name}`, value] as const),
    ...options.map((option) => [`options.${option.optionNo}`, option] as const),
  ]);
}

function differences(before: Record<string, unknown>, after: Record<string, unknown>, prefix = ""): Change[] {
  return Object.keys({ ...before, ...after }).flatMap((name) => {
    const [from = null, to = null] = [before[name], after[name]];
    if (name.startsWith("options.") && from && to) return differences({ ...from }, { ...to }, `${name}.`);
    return JSON.stringify(from) === JSON.stringify(to) ? [] : [{ field: prefix + name, from, to }];
  });
}

/** A return carries no `changes`, so they are worked out from the removal before it. Nothing, if that is not kept. */
export async function readReturn({ version, product }: StoredEvent["data"]) {
  for await (const { type, data } of eventsOf(product.itemNo, 20)) {
    const wasRemoved = type === "PRODUCT_REMOVED";
    // A resync repeats a removal with whatever has been read since, which would hide what has changed.
    if (data.version >= version || (wasRemoved && data.reason === "resync")) continue;
    return { wasRemoved, changes: differences(fieldsOf(data.product), fieldsOf(product)) };
  }
  return null;
}
