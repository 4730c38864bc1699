// Redraws the page on a timer, and at once when asked. On AWS every request is billed, so a page that nobody is
// using asks less often, and a hidden one not at all.

const BUSY_INTERVAL_MS = 2_000;
const QUIET_INTERVAL_MS = 5_000;
const MINUTE_MS = 60_000;
/** Longest first. */
const UNTOUCHED_INTERVALS = [
  { afterMs: 15 * MINUTE_MS, intervalMs: 5 * MINUTE_MS },
  { afterMs: 2 * MINUTE_MS, intervalMs: 30_000 },
];

/** @typedef {(isCurrent: () => boolean) => Promise<boolean>} Draw Resolves to whether work is under way. */

/** @type {Draw | null} */
let draw = null;
let latestRefreshId = 0;
let timer = 0;
let touchedAt = Date.now();

/** The time between refreshes if nobody is using the page, and otherwise nothing. */
export const slowedInterval = () =>
  UNTOUCHED_INTERVALS.find(({ afterMs }) => Date.now() - touchedAt >= afterMs)?.intervalMs;

/** Sets the function that draws the page; `null` stops refreshing. @param {Draw | null} next */
export function watch(next) {
  draw = next;
  touchedAt = Date.now();
  return refresh();
}

export async function refresh() {
  clearTimeout(timer);
  // A slow response must not overwrite a newer one.
  const refreshId = ++latestRefreshId;
  const isCurrent = () => refreshId === latestRefreshId;
  const isBusy = await draw?.(isCurrent);
  const interval = slowedInterval() ?? (isBusy ? BUSY_INTERVAL_MS : QUIET_INTERVAL_MS);
  if (draw && isCurrent()) timer = window.setTimeout(() => document.hidden || refresh(), interval);
}

function noteTouch() {
  const wasSlowed = slowedInterval();
  touchedAt = Date.now();
  if (wasSlowed) refresh();
}

for (const type of ["pointermove", "pointerdown", "keydown", "wheel"])
  addEventListener(type, noteTouch, { capture: true, passive: true });

document.addEventListener("visibilitychange", () => {
  if (document.hidden) return;
  touchedAt = Date.now();
  refresh();
});
