// Action buttons, and the toasts that say how an action went.

import { messageOf, session } from "../lib/api.js";
import { byId, h } from "../lib/dom.js";
import { capitalised, inOwnWords } from "../lib/format.js";
import { refresh } from "../lib/live.js";

/** @import { Outcome, Role, Tone } from "../types.js" */
/** @import { Attributes } from "../lib/dom.js" */
/** @typedef {() => Outcome | Promise<Outcome>} Action */
/** @typedef {Attributes & {needs?: Role}} ButtonOptions Attributes, and the least role that sees it: `admin` by default. */

const TOAST_MS = 6_000;

/** For an action that was done, but will not have the effect that was hoped for. @param {string} text @returns {Outcome} */
export const warning = (text) => ({ tone: "warn", text });

export const clearToasts = () => byId("toasts").replaceChildren();

/** Bad news stays until it is dismissed or the next action ends. @param {Tone} tone @param {string} text */
export function toast(tone, text) {
  const dismiss = h("button", { type: "button", class: "quiet", onclick: () => shown.remove() }, "Dismiss");
  /** @type {HTMLElement} */
  const shown = h("div", { class: `toast ${tone}` }, h("p", {}, capitalised(inOwnWords(text))), dismiss);
  byId("toasts").replaceChildren(shown);
  if (tone === "good" || tone === "info") setTimeout(() => shown.remove(), TOAST_MS);
}

/**
 * Ignores a second press until the page shows the result of the first.
 * @param {Element} control @param {Action} action @param {(error: unknown) => void} onError
 */
export async function runAction(control, action, onError = (error) => toast("bad", messageOf(error))) {
  if (control.hasAttribute("aria-busy")) return;
  control.setAttribute("aria-busy", "true");
  try {
    const outcome = await action();
    if (typeof outcome === "string") toast("good", outcome);
    else if (outcome) toast(outcome.tone, outcome.text);
    else clearToasts();
  } catch (error) {
    onError(error);
  }
  await refresh();
  control.removeAttribute("aria-busy");
}

/** Nothing, if the key may not use it. @param {string} label @param {(event: Event) => unknown} onclick @param {ButtonOptions} options */
export function plainButton(label, onclick, { needs = "admin", ...attributes } = {}) {
  return session.may(needs) && h("button", { type: "button", onclick, ...attributes }, label);
}

/** @param {string} label @param {Action} action @param {ButtonOptions} [options] */
export function button(label, action, options) {
  /** @param {Event} event */
  const onclick = (event) => {
    // By the second half of a double click, "Pause" may already have become "Resume".
    if (/** @type {MouseEvent} */ (event).detail > 1) return;
    runAction(/** @type {Element} */ (event.currentTarget), action);
  };
  return plainButton(label, onclick, options);
}
