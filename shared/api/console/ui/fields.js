// Form fields, and complaints about them in the form's own words.

import { messageOf } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { number, sentence } from "../lib/format.js";

/** @import { Child } from "../types.js" */
/** @import { Attributes } from "../lib/dom.js" */
/** @typedef {HTMLInputElement | HTMLSelectElement} Control */

let idsMade = 0;

/** @param {string} label @param {Control} control @param {string} [hint] */
export function field(label, control, hint) {
  // A dialog's field may have the name of one on the page behind it.
  control.id ||= `field-${control.name}-${++idsMade}`;
  control.dataset.label = label;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return h(
    "div",
    { class: control.type === "checkbox" ? "field checkbox" : "field" },
    h("label", { for: control.id }, label),
    control,
    hint && h("p", { class: "hint", id: `${control.id}-hint` }, hint),
  );
}

/** A field outside a dialog, which keeps its id through refreshes. @param {string} label @param {Control} control @param {string} [hint] */
export function pageField(label, control, hint) {
  control.id = `field-${control.name}`;
  return field(label, control, hint);
}

/** @param {Child[]} fields */
export const fieldGrid = (...fields) => h("div", { class: "field-grid" }, fields);

/** @param {string} name @param {[value: string, label: string][]} choices @param {string | null} [chosen] */
export function select(name, choices, chosen) {
  const options = choices.map(([value, label]) =>
    h("option", { value, selected: value === chosen, "data-key": value }, label),
  );
  return h("select", { name }, options);
}

/** @param {string} name @param {boolean} checked */
export const checkbox = (name, checked = false, value = "on") => h("input", { name, type: "checkbox", checked, value });

/** @param {string} name @param {number} min @param {number} max @param {Attributes} attributes */
export function numberInput(name, min, max, attributes = {}) {
  const rule = `must be a ${attributes.step ? "" : "whole "}number from ${number(min)} to ${number(max)}`;
  return h("input", { name, type: "number", min, max, "data-rule": rule, ...attributes });
}

/**
 * It has no `maxlength`, which would silently cut what is pasted.
 * @param {string} name @param {string} pattern @param {string} rule Follows the label. @param {Attributes} attributes
 */
export function textInput(name, pattern, rule, attributes = {}) {
  const verbatim = { autocomplete: "off", autocapitalize: "none", spellcheck: "false" };
  return h("input", { name, pattern: `\\s*(?:${pattern})\\s*`, "data-rule": rule, ...verbatim, ...attributes });
}

/** A name that goes into an address. @param {string} name @param {number} maxLength */
export function handleInput(name, maxLength) {
  const rule = `must be 1 to ${maxLength} Latin letters, digits, dots, hyphens or underscores`;
  return textInput(name, `[A-Za-z0-9._\\-]{1,${maxLength}}`, rule, { required: true });
}

export const itemNoInput = () =>
  textInput("itemNo", "0*[1-9][0-9]{0,14}", "must be 1 to 15 digits", { required: true, inputmode: "numeric" });

/** @type {WeakMap<Element, (data: FormData) => boolean>} */
const conditions = new WeakMap();

/** A dialog's fields that count only while other fields have certain values. @param {(data: FormData) => boolean} applies @param {Child[]} fields */
export function shownWhen(applies, ...fields) {
  const group = h("fieldset", {}, fields);
  conditions.set(group, applies);
  return group;
}

/** @param {HTMLFormElement} form */
export function applyConditions(form) {
  for (const group of form.querySelectorAll("fieldset")) {
    const applies = conditions.get(group);
    if (applies) group.hidden = group.disabled = !applies(new FormData(form));
  }
}

/** @param {HTMLFormElement} form */
const controlsOf = (form) => /** @type {Control[]} */ ([...form.querySelectorAll("[data-label][name]:enabled")]);

/** @param {HTMLFormElement} form @returns {Record<string, string>} */
export const valuesOf = (form) =>
  Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value).trim()]));

/** Marks the field, puts the focus there and returns the complaint. @param {Control} control @param {string} rule */
function blame(control, rule) {
  control.setAttribute("aria-invalid", "true");
  control.focus();
  return sentence(`${control.dataset.label} ${rule}`);
}

/** What is wrong with the first bad field, if there is one. @param {HTMLFormElement} form */
export function findFault(form) {
  const controls = controlsOf(form);
  for (const control of controls) control.removeAttribute("aria-invalid");
  const bad = controls.find((control) => !control.validity.valid);
  return bad ? blame(bad, bad.dataset.rule ?? "must be given") : "";
}

/** The API's refusal, with the field that it starts with called by its label. @param {HTMLFormElement} form @param {unknown} error */
export function explainRefusal(form, error) {
  const message = messageOf(error);
  const [, name, separator, rule = ""] = /^(?:\w+(?:\[\d+\])?\.)*(\w+)(:? )(.*)$/s.exec(message) ?? [];
  const control = controlsOf(form).find((candidate) => candidate.name === name);
  if (!control) return sentence(message);
  // After a colon come a parser's words, such as "expected u32".
  return blame(control, separator === ": " ? (control.dataset.rule ?? "is not valid") : rule);
}
