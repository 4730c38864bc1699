// Redraws the page on a timer, and at once when asked.

const BUSY_INTERVAL_MS = 2_000;
const IDLE_INTERVAL_MS = 5_000;

/** @typedef {(isCurrent: () => boolean) => Promise<boolean>} Draw Resolves to whether work is under way. */

/** @type {Draw | null} */
let draw = null;
let latestRefreshId = 0;
let timer = 0;

/** Sets the function that draws the page; `null` stops refreshing. @param {Draw | null} next */
export function watch(next) {
  draw = next;
  return refresh();
}

export async function refresh() {
  clearTimeout(timer);
  // A slow response must not overwrite a newer one.
  const refreshId = ++latestRefreshId;
  const isCurrent = () => refreshId === latestRefreshId;
  const isBusy = await draw?.(isCurrent);
  // On AWS every request is billed, so a hidden tab sends none.
  if (draw && isCurrent()) timer = setTimeout(refreshIfVisible, isBusy ? BUSY_INTERVAL_MS : IDLE_INTERVAL_MS);
}

function refreshIfVisible() {
  if (!document.hidden) refresh();
}

document.addEventListener("visibilitychange", refreshIfVisible);
