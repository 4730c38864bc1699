// Why work is not moving, when it is tried next, and what to do meanwhile.

import { h } from "../lib/dom.js";
import { NONE, dateTime, duration, moment, sentence } from "../lib/format.js";
import { badge, figure } from "./parts.js";

/** @import { Tone, Waiting } from "../types.js" */

/** @type {Record<string, {tone: Tone, title: string}>} */
const REASONS = {
  PAUSED: { tone: "warn", title: "Crawling is paused" },
  MARKETPLACE: { tone: "warn", title: "Waiting for the marketplace" },
  AGENTS: { tone: "warn", title: "Waiting for an agent" },
  RETRY: { tone: "warn", title: "Waiting to try again" },
  BUDGET: { tone: "info", title: "Waiting for request budget" },
};

/** @param {Waiting} waiting */
const reasonOf = ({ reason }) => REASONS[reason] ?? { tone: /** @type {Tone} */ ("warn"), title: "Waiting" };

/** @param {Waiting} waiting */
export const waitingBadge = (waiting) => badge(reasonOf(waiting).tone, reasonOf(waiting).title);

/** @param {string} time */
export function nextTry(time) {
  const wait = Date.parse(time) - Date.now();
  return wait < 1_000 ? "The next try is due now." : `The next try is at ${moment(time)}, in ${duration(wait)}.`;
}

/** Nothing for an admin's pause, which every page announces already. @param {Waiting | null | undefined} waiting */
export function waitingNotice(waiting) {
  if (!waiting || waiting.reason === "PAUSED") return null;
  const { tone, title } = reasonOf(waiting);
  const { message, nextTryAt, advice } = waiting;
  return h(
    "section",
    { class: `notice waiting ${tone}`, "aria-label": "Waiting" },
    h(
      "div",
      {},
      h("p", {}, h("strong", {}, `${title}.`), " ", sentence(message), " ", nextTryAt && nextTry(nextTryAt)),
      h("p", {}, sentence(advice)),
    ),
  );
}

/** @typedef {{expectedEnd: string | null, waiting: Waiting | null}} Work */

/** Nothing while requests fail, since any time would assume that the next try works. @param {Work} work */
export const knownEnd = ({ expectedEnd, waiting }) => (!waiting || waiting.reason === "BUDGET" ? expectedEnd : null);

/** @param {Work} work @param {string} otherwise Why there is none. */
export function expectedEndFigure(work, otherwise) {
  const end = knownEnd(work);
  if (end)
    return figure("Expected end", `in ${duration(Math.max(Date.parse(end) - Date.now(), 1_000))}`, dateTime(end));
  return work.waiting
    ? figure("Expected end", "Unknown", reasonOf(work.waiting).title)
    : figure("Expected end", NONE, otherwise);
}
