// A page's filters. The address holds them, so that a view can be shared and returned to.

import { withQuery } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { clearToasts, toast } from "./controls.js";
import { findFault, pageField, select, valuesOf } from "./fields.js";

/** @import { Child, Seller } from "../types.js" */

/** An edited input ignores its `value` attribute, so set the property. @param {URLSearchParams} query */
export function syncFilters(query) {
  for (const control of document.querySelectorAll(".filters [name]")) {
    const filter = /** @type {HTMLInputElement | HTMLSelectElement} */ (control);
    const value = query.get(filter.name) ?? "";
    if (filter.value !== value) filter.value = value;
    if (filter instanceof HTMLSelectElement && filter.selectedIndex < 0) filter.selectedIndex = 0;
  }
}

/**
 * Choices and dates apply at once, and typed text when the form is submitted.
 * @param {string} section @param {Child} fields
 * @param {{kind?: string, onRepeat?: () => void}} options `onRepeat` is for a submission that changes nothing.
 */
export function filterForm(section, fields, { kind = "", onRepeat } = {}) {
  /** @param {Event} event */
  const apply = (event) => {
    event.preventDefault();
    const form = /** @type {HTMLFormElement} */ (event.currentTarget);
    const fault = findFault(form);
    const address = `#/${withQuery(section, valuesOf(form))}`;
    if (fault) return toast("bad", fault);
    clearToasts();
    if (address === location.hash) onRepeat?.();
    else location.replace(address);
  };
  /** @param {Event} event */
  const onchange = (event) => {
    // A date that is half typed is not valid yet.
    if (/** @type {Element} */ (event.target).matches("select, [type=date]:valid")) apply(event);
  };
  const attributes = { class: `filters ${kind}`, role: "search", "aria-label": "Filters", novalidate: true };
  return h("form", { ...attributes, onchange, onsubmit: apply }, fields);
}

/** @param {Seller[]} sellers @param {string | null} chosen @param {string} [anyLabel] The choice of no seller, if there is one. */
export function sellerFilter(sellers, chosen, anyLabel) {
  /** @type {[string, string][]} */
  const choices = sellers.map(({ sellerId, name }) => [sellerId, name]);
  // A deleted seller's history stays, and the form must not claim to show every seller's.
  if (chosen && !sellers.some(({ sellerId }) => sellerId === chosen)) choices.push([chosen, chosen]);
  if (anyLabel) choices.unshift(["", anyLabel]);
  return pageField("Seller", select("seller", choices, chosen));
}
