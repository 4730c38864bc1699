/** How the plugin's values and staff's share a field. Each function compares it with what the plugin last wrote. */

import { isDeepStrictEqual } from "node:util";

export interface Merged<T> {
  /** For the shop. */
  value: T;
  /** To remember as written. */
  written: T;
}

/** What staff have changed stays, until they put back what the plugin wrote. */
export function keepEdit<T>(current: T, written: T, wanted: T): Merged<T> {
  return isDeepStrictEqual(current, written) ? { value: wanted, written: wanted } : { value: current, written };
}

/** What staff have hidden stays hidden. What is not on offer is hidden, even if staff have shown it. */
export function keepHidden(current: boolean, written: boolean, wanted: boolean): Merged<boolean> {
  const isHiddenByStaff = written && !current;
  return isHiddenByStaff ? { value: false, written } : { value: wanted, written: wanted };
}
