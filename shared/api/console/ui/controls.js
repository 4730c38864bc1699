// Action buttons, form fields, dialogs and toasts.

import { messageOf } from "../lib/api.js";
import { byId, h } from "../lib/dom.js";
import { capitalised } from "../lib/format.js";
import { refresh } from "../lib/live.js";

/** @import { Child } from "../types.js" */
/** @import { Attributes } from "../lib/dom.js" */
/** @typedef {Promise<string | void> | string | void} Outcome The message to show, if any. */
/**
 * @typedef {{title: string, body: () => Child, submitLabel: string, isDestructive?: boolean,
 *   submit: (values: Record<string, string>) => Outcome}} Form
 */

const TOAST_MS = 6_000;

/** An error stays until it is dismissed or the next action ends. @param {"good" | "bad"} tone @param {string} text */
function toast(tone, text) {
  const dismiss = h("button", { type: "button", class: "quiet", onclick: () => shown.remove() }, "Dismiss");
  /** @type {HTMLElement} */
  const shown = h("div", { class: `toast ${tone}` }, h("p", {}, capitalised(text)), dismiss);
  byId("toasts").replaceChildren(shown);
  if (tone === "good") setTimeout(() => shown.remove(), TOAST_MS);
}

/**
 * Ignores a second press until the page shows the result of the first.
 * @param {Element} control @param {() => Outcome} action @param {(message: string) => void} onError
 */
async function runAction(control, action, onError) {
  if (control.hasAttribute("aria-busy")) return;
  control.setAttribute("aria-busy", "true");
  try {
    const message = await action();
    if (message) toast("good", message);
  } catch (error) {
    onError(messageOf(error));
  }
  await refresh();
  control.removeAttribute("aria-busy");
}

/** @param {string} label @param {() => Outcome} action @param {Attributes} attributes */
export function button(label, action, attributes = {}) {
  /** @param {Event} event */
  const onclick = (event) => {
    // By the second half of a double click, "Pause" may already have become "Resume".
    if (/** @type {MouseEvent} */ (event).detail > 1) return;
    runAction(/** @type {Element} */ (event.currentTarget), action, (text) => toast("bad", text));
  };
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/** Thrown by a form's `submit` when its question is out of date. `form` takes its place. */
export class AskAgain extends Error {
  /** @param {string} reason @param {Form} form */
  constructor(reason, form) {
    super(reason);
    this.form = form;
  }
}

/** The form stays open, as typed, until `submit` succeeds. @param {Form} form */
function openDialog({ title, body, submitLabel, isDestructive, submit }, reason = "") {
  const error = h("p", { class: "form-error", id: "dialog-error", role: "alert" }, reason);
  // The second half of a double click must not answer a question that has just replaced the first.
  /** @param {Event} event */
  const onclick = (event) => /** @type {MouseEvent} */ (event).detail > 1 && event.preventDefault();
  const submitButton = h("button", { class: isDestructive ? "destructive" : "primary", onclick }, submitLabel);
  // Pressing Enter in a newly opened dialog must not trigger a destructive action.
  const backButton = h(
    "button",
    { type: "button", autofocus: isDestructive, onclick: () => dialog.close() },
    "Go back",
  );
  const send = async () => {
    error.textContent = "";
    const values = Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)]));
    try {
      const message = await submit(values);
      dialog.close();
      return message;
    } catch (failure) {
      if (!(failure instanceof AskAgain && dialog.open)) throw failure;
      dialog.close();
      dialog.remove();
      return openDialog(failure.form, failure.message);
    }
  };
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    runAction(submitButton, send, (text) => (dialog.open ? (error.textContent = text) : toast("bad", text)));
  };
  const head = h("h2", { id: "dialog-title" }, title);
  /** @type {HTMLFormElement} */
  const form = h("form", { onsubmit }, head, body(), error, h("div", { class: "actions" }, backButton, submitButton));
  const labels = { "aria-labelledby": "dialog-title", "aria-describedby": "dialog-error" };
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { ...labels, onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
}

/** A button that opens a form. @param {string} label @param {Form} form @param {Attributes} attributes */
export function dialogButton(label, form, attributes = {}) {
  const onclick = () => openDialog(form);
  return h("button", { type: "button", "aria-haspopup": "dialog", onclick, ...attributes }, label);
}

/** @param {string} label @param {HTMLInputElement | HTMLSelectElement} control @param {string} [hint] */
export function field(label, control, hint) {
  control.id = `field-${control.name}`;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return h(
    "div",
    { class: control.type === "checkbox" ? "field checkbox" : "field" },
    h("label", { for: control.id }, label),
    control,
    hint && h("p", { class: "hint", id: `${control.id}-hint` }, hint),
  );
}

/** @param {string} name @param {[value: string, label: string][]} choices @param {string | null | undefined} chosen */
export function select(name, choices, chosen) {
  const options = choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label));
  return h("select", { name }, options);
}
