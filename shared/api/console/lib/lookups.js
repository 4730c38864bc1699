// Details that a list's rows lack, read once and a few at a time.

import { get, hasStatus, path } from "./api.js";

/** @import { StoredEvent, StoredProduct } from "../types.js" */

/** A new AWS account runs only ten functions at once. */
const AT_ONCE = 3;
const MAX_KEPT = 1_000;

/** @template Row, Value */
export class Lookup {
  /** @type {Map<string | number, Value | null>} */
  #found = new Map();

  /** @param {(row: Row) => string | number} keyOf @param {(row: Row) => Promise<Value | null>} read */
  constructor(keyOf, read) {
    this.keyOf = keyOf;
    this.read = read;
  }

  /** Reads what is not yet known. A row is worth showing without it, so a failure only means another try. @param {Row[]} rows */
  async load(rows) {
    if (this.#found.size > MAX_KEPT + rows.length) this.#found.clear();
    const queue = rows.values();
    const work = async () => {
      for (const row of queue) {
        if (this.#found.has(this.keyOf(row))) continue;
        try {
          this.#found.set(this.keyOf(row), await this.read(row));
        } catch (error) {
          if (!hasStatus(error, 404)) return;
          this.#found.set(this.keyOf(row), null);
        }
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  }

  /** @param {Row} row */
  of(row) {
    return this.#found.get(this.keyOf(row)) ?? null;
  }
}

/** @param {number} itemNo */
async function readName(itemNo) {
  /** @type {StoredProduct} */
  const { name } = await get(path("products", itemNo));
  return name;
}

/** @returns {Lookup<{itemNo: number}, string>} */
export const productNames = () =>
  new Lookup(
    (row) => row.itemNo,
    (row) => readName(row.itemNo),
  );

/** @returns {Lookup<{eventId: string, itemNo: number}, {name: string, type: string | null}>} */
export const deliverySubjects = () =>
  new Lookup(
    (row) => row.eventId,
    async ({ eventId, itemNo }) => {
      try {
        /** @type {StoredEvent} */
        const { type, data } = await get(path("events", eventId));
        return { name: data.product.name, type: /** @type {string | null} */ (type) };
      } catch (error) {
        // What a destination gets when it starts with the catalogue is in no history.
        if (!hasStatus(error, 404)) throw error;
        return { name: await readName(itemNo), type: null };
      }
    },
  );
