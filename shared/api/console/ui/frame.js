// The navigation and the system-wide notices shown on every page.

import { h, svg } from "../lib/dom.js";
import { capitalised, cappedCount, dateTime } from "../lib/format.js";
import { pauseButton } from "./commands.js";

/** @import { Child, Status, Tone } from "../types.js" */

const SECTIONS = [
  { path: "", label: "Overview", icon: "M3 3h6v8H3zM13 3h4v4h-4zM13 11h4v6h-4zM3 15h6v2H3z" },
  { path: "sellers", label: "Sellers", icon: "M2.5 8 4 3h12l1.5 5zM4 8v9h12V8M8 17v-5h4v5" },
  { path: "changes", label: "Changes", icon: "M3 6.5h13M13 3l3.5 3.5L13 10M17 13.5H4M7 10l-3.5 3.5L7 17" },
  { path: "products", label: "Products", icon: "M3 3h7l7.5 7.5-7 7L3 10zM7 7h.01" },
  { path: "agents", label: "Agents", icon: "M3 3.5h14v5H3zM3 11.5h14v5H3zM6 6h.01M6 14h.01" },
  { path: "deliveries", label: "Deliveries", icon: "M17.5 2.5 2.5 8l6.5 3 3 6.5zM9 11l8.5-8.5" },
];

/** @param {string} section @param {Status} [status] */
export function navigation(section, status) {
  const current = section === "runs" ? "sellers" : section;
  /** @type {Record<string, number | undefined>} */
  const counts = { "": status?.problems.length, deliveries: status?.deliveries.failed };
  return SECTIONS.map(({ path, label, icon }) => {
    const count = counts[path] ?? 0;
    return h(
      "a",
      { href: `#/${path}`, "aria-current": path === current && "page" },
      svg("svg", { viewBox: "0 0 20 20", "aria-hidden": "true" }, svg("path", { d: icon })),
      label,
      count > 0 &&
        h("span", { class: "count" }, cappedCount(count), h("span", { class: "visually-hidden" }, " to attend to")),
    );
  });
}

/** @param {Tone} tone @param {string} title @param {string} detail @param {Child} [action] */
function notice(tone, title, detail, action) {
  return h("div", { class: `notice ${tone}` }, h("p", {}, h("strong", {}, title), " ", detail), action);
}

/** @param {Status | undefined} status @param {string | null} refreshError Why the last refresh failed. */
export function notices(status, refreshError) {
  const pause = status?.poolPause;
  return [
    refreshError && notice("bad", "This page is out of date; trying again.", capitalised(refreshError)),
    status?.crawlPaused &&
      notice(
        "warn",
        "Crawling is paused.",
        "No request leaves, and the backlog is kept.",
        pauseButton("crawl", status),
      ),
    status?.deliveryPaused &&
      notice("warn", "Delivery is paused.", "New events are kept.", pauseButton("delivery", status)),
    pause &&
      Date.parse(pause.until) > Date.now() &&
      notice("warn", `Backing off from the marketplace until ${dateTime(pause.until)}.`, capitalised(pause.cause)),
  ];
}
