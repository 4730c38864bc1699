// Details that a list's rows lack, read once and a few at a time.

import { useOnce } from "./live";

/** A new AWS account runs only ten functions at once. */
const AT_ONCE = 3;

const lanes = Array.from({ length: AT_ONCE }, () => Promise.resolve());
let started = 0;

/** Null if it cannot be read, since a row is worth showing without it. */
export function useLookup<T>(key: string | number, read: () => Promise<T>): T | null | undefined {
  return useOnce(String(key), () => {
    const lane = started++ % AT_ONCE;
    const found = Promise.resolve(lanes[lane])
      .then(read)
      .catch(() => null);
    lanes[lane] = found.then(() => {});
    return found;
  });
}
