// Dialogs: forms, things to read, and secrets that are shown once.

import { messageOf } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { plainButton, runAction, toast } from "./controls.js";
import { applyConditions, explainRefusal, field, findFault, valuesOf } from "./fields.js";

/** @import { Child, Outcome } from "../types.js" */
/** @import { ButtonOptions } from "./controls.js" */
/**
 * @typedef {{title: string, body: () => Child, submitLabel: string, isDestructive?: boolean,
 *   submit: (values: Record<string, string>, data: FormData) => Outcome | Promise<Outcome>}} Form
 */

/** Thrown by a form's `submit` when there is another question to answer. `form` takes its place. */
export class AskAgain extends Error {
  /** @param {string} reason @param {Form} form */
  constructor(reason, form) {
    super(reason);
    this.form = form;
  }
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) {
    dialog.close();
    dialog.remove();
  }
}

/** Replaces any open dialog. @param {Child} content @param {string} [kind] */
function show(content, kind) {
  closeDialogs();
  const labels = { "aria-labelledby": "dialog-title", "aria-describedby": "dialog-error" };
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { class: kind, ...labels, onclose: () => dialog.remove() }, content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** The second half of a double click must not answer a dialog that has just replaced another. @param {Event} event */
const ignoreSecondClick = (event) => /** @type {MouseEvent} */ (event).detail > 1 && event.preventDefault();

/** @param {string} title */
const titleOf = (title) => h("h2", { id: "dialog-title" }, title);

/** The form stays open, as typed, until `submit` succeeds. @param {Form} form @param {Element} opener */
function openForm({ title, body, submitLabel, isDestructive, submit }, opener, reason = "") {
  const error = h("p", { class: "form-error", id: "dialog-error", role: "alert" }, reason);
  const submitButton = h(
    "button",
    { class: isDestructive ? "destructive" : "primary", onclick: ignoreSecondClick },
    submitLabel,
  );
  // Pressing Enter in a newly opened dialog must not trigger a destructive action.
  const backButton = h(
    "button",
    { type: "button", autofocus: isDestructive, onclick: () => dialog.close() },
    "Go back",
  );
  /** @param {string} text */
  const complain = (text) => {
    error.textContent = text;
    if (text) error.scrollIntoView({ block: "nearest" });
  };
  const send = async () => {
    const outcome = await submit(valuesOf(form), new FormData(form));
    dialog.close();
    return outcome;
  };
  /** @param {unknown} failure */
  const onError = (failure) => {
    if (!dialog.open) toast("bad", messageOf(failure) || "Nothing was done.");
    else if (failure instanceof AskAgain) openForm(failure.form, opener, failure.message);
    else complain(explainRefusal(form, failure));
  };
  /** @param {Event} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    const fault = findFault(form);
    complain(fault);
    if (fault || submitButton.hasAttribute("aria-busy")) return;
    // Until the page is redrawn, the opener would fill the form with the values from before.
    opener.setAttribute("aria-busy", "true");
    await runAction(submitButton, send, onError);
    opener.removeAttribute("aria-busy");
  };
  /** @type {HTMLFormElement} */
  const form = h(
    "form",
    { novalidate: true, onsubmit, onchange: () => applyConditions(form) },
    titleOf(title),
    body(),
    error,
    h("div", { class: "actions" }, backButton, submitButton),
  );
  applyConditions(form);
  const dialog = show(form);
}

/** A button that opens a form. @param {string} label @param {Form} form @param {ButtonOptions} [options] */
export function dialogButton(label, form, options) {
  /** @param {Event} event */
  const onclick = (event) => {
    const opener = /** @type {Element} */ (event.currentTarget);
    if (!opener.hasAttribute("aria-busy")) openForm(form, opener);
  };
  return plainButton(label, onclick, { "aria-haspopup": "dialog", ...options });
}

/** @param {string} title @param {Child} body @param {"wide"} [kind] */
export function showMessage(title, body, kind) {
  const close = h("div", { class: "actions" }, h("button", { onclick: ignoreSecondClick }, "Close"));
  show(h("form", { method: "dialog" }, titleOf(title), body, close), kind);
}

/** @param {string} title @param {string} label @param {string} value @param {string} advice */
export function showToCopy(title, label, value, advice) {
  /** @type {HTMLInputElement} */
  const input = h("input", { name: "copied", class: "code", readonly: true, value, onfocus: () => input.select() });
  const result = h("p", { class: "hint", "aria-live": "polite" });
  const onclick = async () => {
    try {
      await navigator.clipboard.writeText(value);
      result.textContent = "Copied.";
    } catch {
      // Browsers give no clipboard to a page that came over plain HTTP.
      input.focus();
      result.textContent = "It is selected; copy it with the keyboard.";
    }
  };
  const copy = h("button", { type: "button", onclick }, "Copy");
  showMessage(title, [h("p", {}, advice), h("div", { class: "field-row" }, field(label, input), copy), result]);
}
