// A click is lost if its control moves between the press and the release, so a refresh waits for the release.

/** On a touch screen the click comes a moment after the release. */
const CLICK_DELAY_MS = 50;
/** The page may never hear of a release, as when a menu opens over it. */
const LONGEST_PRESS_MS = 10_000;

/** @type {(() => void)[] | null} Nothing while no control is pressed. */
let waiting = null;
let timer = 0;

/** @returns {Promise<void>} */
export const pressEnded = () => new Promise((resolve) => (waiting ? waiting.push(resolve) : resolve()));

/** @param {number} delayMs */
function endPressAfter(delayMs) {
  clearTimeout(timer);
  timer = window.setTimeout(() => {
    for (const resolve of waiting ?? []) resolve();
    waiting = null;
  }, delayMs);
}

/** @param {PointerEvent} event */
function startPress({ button, target }) {
  if (button !== 0 || !(target instanceof Element && target.closest("a, button, summary, input"))) return;
  waiting ??= [];
  endPressAfter(LONGEST_PRESS_MS);
}

addEventListener("pointerdown", startPress, { capture: true });
for (const type of ["pointerup", "pointercancel"])
  addEventListener(type, () => endPressAfter(CLICK_DELAY_MS), { capture: true });
