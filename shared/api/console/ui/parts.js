// Small components shared by the pages.

import { path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { NONE, fullDateTime, humanise, relativeTime } from "../lib/format.js";
import { disarmed } from "../lib/text.js";

/** @import { Child, Tone } from "../types.js" */

/** @type {Record<string, Tone>} */
const TONES = {
  ACTIVE: "good",
  COMPLETED: "good",
  STARTED: "info",
  IN_PROGRESS: "info",
  SENDING: "info",
  WAITING: "warn",
  SUSPENDED: "warn",
  BLOCKED: "bad",
  FAILED: "bad",
};

/** @param {Child} title @param {Child} [detail] @param {Child[]} actions */
export function heading(title, detail, ...actions) {
  return h(
    "header",
    { class: "heading" },
    h("div", {}, h("h1", {}, title), detail && h("p", { class: "detail" }, detail)),
    h("div", { class: "actions" }, actions),
  );
}

/** @param {{title?: string, detail?: Child, actions?: Child, tone?: Tone}} head @param {Child[]} body */
export function card({ title, detail, actions, tone = "plain" }, ...body) {
  return h(
    "section",
    { class: `card ${tone}`, "aria-label": title, "data-key": title },
    title &&
      h(
        "header",
        {},
        h("div", {}, h("h2", {}, title), detail && h("p", { class: "detail" }, detail)),
        actions && h("div", { class: "actions" }, actions),
      ),
    body,
  );
}

/** @param {string} title @param {Child} [advice] */
export function empty(title, advice) {
  return h("div", { class: "empty" }, h("strong", {}, title), advice && h("p", {}, advice));
}

/** @param {Child[]} tiles */
export const figures = (...tiles) => h("dl", { class: "figures" }, tiles);

/** @param {string} label @param {Child} value @param {Child[]} details */
export function figure(label, value, ...details) {
  return h("div", {}, h("dt", {}, label), h("dd", { class: "value" }, value), h("dd", { class: "detail" }, details));
}

/** @param {Record<string, Child>} byLabel */
export function facts(byLabel) {
  const rows = Object.entries(byLabel).map(([label, value]) => [h("dt", {}, label), h("dd", {}, value || NONE)]);
  return h("dl", { class: "facts" }, rows);
}

/** @param {Tone} tone @param {string} text */
export const badge = (tone, text) => h("span", { class: `badge ${tone}` }, text);

/** @param {string} status */
export const statusBadge = (status) => badge(TONES[status] ?? "plain", humanise(status));

/** @param {string} label @param {number} value @param {number} max @param {Tone} tone */
export function bar(label, value, max, tone = "info") {
  return h("progress", { class: tone, value, max: Math.max(max, 1), "aria-label": label });
}

/** @param {Child} first @param {Child} second */
export const twoLines = (first, second) => [h("div", {}, first), second && h("div", { class: "detail" }, second)];

/** @param {string | null} time */
export function timeElement(time, fallback = "never") {
  return time ? h("time", { datetime: time, title: fullDateTime(time) }, relativeTime(time)) : fallback;
}

/**
 * A seller's text: isolated, so that its direction cannot reorder its neighbours, and marked as Korean for fonts and
 * screen readers.
 * @param {string | null} text
 */
export const korean = (text) => text && h("bdi", { lang: "ko", dir: "ltr" }, text);

/** A seller's text, cut to a few lines. @param {string | null} text */
export const clamped = (text) => text && h("span", { class: "clamped", title: tooltip(text) }, korean(text));

/** Short texts are never cut, and need none. @param {string | null} text */
const tooltip = (text) => text && text.length > 40 && disarmed(text);

/** @param {string} target @param {string} text A seller's text. */
export function clampedLink(target, text) {
  return h("a", { href: `#/${target}`, class: "clamped", title: tooltip(text) }, korean(text));
}

/** The line under a product's name. @param {string | null} brand @param {Child[]} rest */
export function byline(brand, ...rest) {
  const parts = [brand && h("span", { class: "brand-name", title: tooltip(brand) }, korean(brand)), ...rest];
  return parts.filter(Boolean).map((part, index) => [index > 0 && " · ", part]);
}

/** @param {Tone} tone @param {Child} title @param {Child} detail @param {Child[]} actions */
export function notice(tone, title, detail, ...actions) {
  return h(
    "div",
    { class: `notice ${tone}` },
    h("p", {}, h("strong", {}, title), " ", detail),
    h("div", { class: "actions" }, actions),
  );
}

/** @param {string} target @param {Child[]} text */
export const link = (target, ...text) => h("a", { href: `#/${target}` }, text);

/** @param {string} target @param {string} text */
export const linkButton = (target, text) => h("a", { href: `#/${target}`, class: "button" }, text);

/** @param {string} sellerId */
export const sellerLink = (sellerId) => link(path("sellers", sellerId), sellerId);

/** @param {{itemNo: number, name: string | null}} product */
export const productLink = ({ itemNo, name }) => clampedLink(path("products", itemNo), name || String(itemNo));
