// The navigation and the system-wide notices shown on every page.

import { session } from "../lib/api.js";
import { h, svg } from "../lib/dom.js";
import { cappedCount, duration, moment, sentence, timeOfDay } from "../lib/format.js";
import { slowedInterval } from "../lib/live.js";
import { activePoolPause, pauseButton } from "./commands.js";
import { notice } from "./parts.js";

/** @import { Role, Status } from "../types.js" */

/** @type {{path: string, label: string, icon: string, needs?: Role}[]} */
const SECTIONS = [
  { path: "", label: "Overview", icon: "M3 3h6v8H3zM13 3h4v4h-4zM13 11h4v6h-4zM3 15h6v2H3z" },
  { path: "sellers", label: "Sellers", icon: "M2.5 8 4 3h12l1.5 5zM4 8v9h12V8M8 17v-5h4v5" },
  { path: "products", label: "Products", icon: "M3 3h7l7.5 7.5-7 7L3 10zM7 7h.01" },
  { path: "changes", label: "Changes", icon: "M3 6.5h13M13 3l3.5 3.5L13 10M17 13.5H4M7 10l-3.5 3.5L7 17" },
  { path: "holds", label: "Holds", icon: "M7 2.5h6L17.5 7v6L13 17.5H7L2.5 13V7zM8.2 7.5v5M11.8 7.5v5" },
  { path: "checks", label: "Checks", icon: "M3 3h14v14H3zM6.5 10l2.5 2.5 4.5-5", needs: "shop" },
  { path: "demand", label: "Demand", icon: "M2.5 15 8 9l3 3 6.5-7M13 5h4.5v4.5" },
  {
    path: "destinations",
    label: "Destinations",
    icon: "M2.5 10H8l4-5.5h5.5M8 10l4 5.5h5.5M15 2l2.5 2.5L15 7M15 13l2.5 2.5L15 18",
  },
  { path: "deliveries", label: "Deliveries", icon: "M17.5 2.5 2.5 8l6.5 3 3 6.5zM9 11l8.5-8.5" },
  { path: "agents", label: "Agents", icon: "M3 3.5h14v5H3zM3 11.5h14v5H3zM6 6h.01M6 14h.01" },
  {
    path: "keys",
    label: "Keys",
    icon: "M10 13.5a3.5 3.5 0 1 1-7 0 3.5 3.5 0 0 1 7 0M9 11l8-8M14 6l2.5 2.5",
    needs: "admin",
  },
];

/** @param {string} section @param {Status} [status] */
export function navigation(section, status) {
  const current = section === "runs" ? "sellers" : section;
  const problems = status?.problems ?? [];
  /** @type {Record<string, number | undefined>} */
  const counts = {
    "": problems.length,
    holds: problems.filter(({ kind }) => kind.startsWith("HELD_")).length,
    destinations: problems.filter(({ kind }) => kind === "FAILING_DELIVERIES").length,
    deliveries: status?.deliveries.failed,
  };
  return SECTIONS.filter(({ needs = "read" }) => session.may(needs)).map(({ path, label, icon }) => {
    const count = counts[path] ?? 0;
    return h(
      "a",
      { href: `#/${path}`, "aria-current": path === current && "page", "data-key": label },
      svg("svg", { viewBox: "0 0 20 20", "aria-hidden": "true" }, svg("path", { d: icon })),
      label,
      count > 0 &&
        h("span", { class: "count" }, cappedCount(count), h("span", { class: "visually-hidden" }, " to attend to")),
    );
  });
}

/** Whose key this is, and how old the page may get while nobody uses it. */
export function sessionNotes() {
  const [me, interval] = [session.me(), slowedInterval()];
  return [
    interval &&
      h(
        "p",
        { class: "slowed" },
        `As of ${timeOfDay(Date.now())}. Updates every ${duration(interval)} until you are back.`,
      ),
    me && h("p", { class: "clipped" }, me.name ? `${me.name} (${me.role})` : "Admin key"),
  ];
}

/**
 * @param {Status | undefined} status @param {string | null} refreshError Why the last refresh failed.
 * @param {boolean} isWaitExplained Whether the page itself says what the crawler is waiting for.
 */
export function notices(status, refreshError, isWaitExplained) {
  const pause = status && !isWaitExplained && activePoolPause(status);
  return [
    refreshError && notice("bad", "This page is out of date; trying again.", sentence(refreshError)),
    status?.crawlPaused &&
      notice(
        "warn",
        "Crawling is paused.",
        "No request leaves, and the backlog is kept.",
        pauseButton("crawl", status),
      ),
    status?.deliveryPaused &&
      notice(
        "warn",
        "Delivery is paused.",
        "Product events are kept for every destination, or for the default one if only that was paused.",
        pauseButton("delivery", status),
      ),
    pause && notice("warn", `Backing off from the marketplace until ${moment(pause.until)}.`, sentence(pause.cause)),
  ];
}
