// Builds elements and patches them in place. Text only ever becomes a text node, so a seller's HTML cannot run.

import { disarmed } from "./text.js";

/** @import { Child } from "../types.js" */
/** @typedef {(event: Event) => unknown} Handler */
/** @typedef {Record<string, string | number | boolean | null | undefined | Handler>} Attributes */

/** @type {WeakMap<Node, Record<string, Handler>>} */
const handlers = new WeakMap();

/** Set by the user or by a running action, so a refresh must not remove them. */
const PRESERVED_ATTRIBUTES = new Set(["open", "aria-busy", "aria-invalid"]);

/** @param {Event} event */
function dispatch(event) {
  handlers.get(/** @type {Node} */ (event.currentTarget))?.[event.type]?.(event);
}

/** @param {Node} node @param {Record<string, Handler>} byType */
function listen(node, byType) {
  handlers.set(node, byType);
  for (const type of Object.keys(byType)) node.addEventListener(type, dispatch);
}

/**
 * An absent child becomes a comment node, so that its siblings keep their positions.
 * @param {Child} child
 * @returns {Node[]}
 */
function toNodes(child) {
  if (Array.isArray(child)) return child.flatMap(toNodes);
  if (child instanceof Node) return [child];
  return [child || child === 0 ? new Text(disarmed(String(child))) : new Comment()];
}

/** @template {Element} E @param {E} element @param {Attributes} attributes @param {Child[]} children */
function fill(element, attributes, children) {
  /** @type {Record<string, Handler>} */
  const byType = {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") byType[name.replace(/^on/, "")] = value;
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, String(value));
  }
  listen(element, byType);
  element.append(...toNodes(children));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {keyof SVGElementTagNameMap} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} id An element of index.html. */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Updates the children of `parent`, reusing existing nodes where possible to preserve focus, selection and
 * typed text. Nodes are matched by `data-key`, or else by position.
 * @param {Element} parent @param {Child} children
 */
export function patch(parent, children) {
  const [oldNodes, newNodes] = [indexByKey([...parent.childNodes]), indexByKey(toNodes(children))];
  for (const [identity, node] of oldNodes) if (!newNodes.has(identity)) parent.removeChild(node);
  /** @type {Node | null} */
  let nextNode = parent.firstChild;
  for (const [identity, node] of newNodes) {
    const existing = oldNodes.get(identity);
    if (existing) update(existing, node);
    if (existing && existing === nextNode) nextNode = existing.nextSibling;
    else parent.insertBefore(existing ?? node, nextNode);
  }
}

/** @param {Node[]} siblings */
function indexByKey(siblings) {
  /** @type {Map<string, Node>} */
  const indexed = new Map();
  let position = 0;
  for (const node of siblings) {
    const key = node instanceof Element ? node.getAttribute("data-key") : null;
    const identity = `${node.nodeName} key ${key}`;
    indexed.set(key === null || indexed.has(identity) ? `${node.nodeName} at ${position++}` : identity, node);
  }
  return indexed;
}

/** @param {Node} existing @param {Node} updated */
function update(existing, updated) {
  if (!(existing instanceof Element && updated instanceof Element)) {
    if (existing.nodeValue !== updated.nodeValue) existing.nodeValue = updated.nodeValue;
    return;
  }
  for (const name of existing.getAttributeNames()) {
    if (!updated.hasAttribute(name) && !PRESERVED_ATTRIBUTES.has(name)) existing.removeAttribute(name);
  }
  for (const { name, value } of updated.attributes)
    if (existing.getAttribute(name) !== value) existing.setAttribute(name, value);
  listen(existing, handlers.get(updated) ?? {});
  patch(existing, [...updated.childNodes]);
}
