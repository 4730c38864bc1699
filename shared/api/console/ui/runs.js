// A run's progress, and the table of sellers that shows it.

import { path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { duration, number, pluralise } from "../lib/format.js";
import { cancelButton, crawlButton } from "./commands.js";
import { badge, bar, clampedLink, empty, statusBadge, timeElement, twoLines } from "./parts.js";
import { table } from "./table.js";
import { waitingBadge } from "./waiting.js";

/** @import { Child, Run, Seller, Task } from "../types.js" */

/** What was cancelled has the status `FAILED`, but should not look like an error. @param {Run | Task} work */
export function stateBadge({ status, cancelled }) {
  return cancelled ? badge("plain", "Cancelled") : statusBadge(status);
}

/** @param {Run} run */
export function runDuration({ startedAt, completedAt }) {
  return duration((completedAt ? Date.parse(completedAt) : Date.now()) - Date.parse(startedAt));
}

/** @param {Run} run @returns {Child} */
export function runState(run) {
  const { completedTasks: done, totalTasksCreated: total, failedTasks: failed } = run;
  if (run.completedAt)
    return twoLines(stateBadge(run), [
      timeElement(run.completedAt),
      failed > 0 && ` · ${pluralise(failed, "task")} failed`,
    ]);
  return twoLines(bar(`Run of ${run.sellerId}`, done, total), [
    `${Math.floor(run.progressRate)}% · ${number(done)} of ${pluralise(total, "task")}`,
    run.waiting && h("div", {}, waitingBadge(run.waiting)),
  ]);
}

/** @param {Seller} seller */
export function crawlOrCancel({ sellerId, status, latestRun }) {
  if (latestRun && !latestRun.completedAt) return cancelButton(latestRun);
  return status === "ACTIVE" && crawlButton(sellerId);
}

/** @param {Seller} seller */
export const interval = ({ intervalDays }) => (intervalDays === 1 ? "daily" : `every ${intervalDays} days`);

/** @param {Seller} seller */
function scheduleSummary(seller) {
  if (seller.status !== "ACTIVE") return statusBadge(seller.status);
  if (seller.schedule?.status === "FAILED") return badge("bad", "Schedule failed");
  if (seller.schedule?.status !== "ACTIVE")
    return seller.mode === "adaptive" ? badge("warn", "Adaptive, but not scheduled") : "not scheduled";
  return seller.mode === "adaptive" ? "adaptive" : interval(seller);
}

/** @param {Seller} seller */
function dataAge({ freshness }) {
  if (!freshness.pricesCheckedAt) return h("span", { class: "detail" }, "Not read yet");
  return twoLines(
    ["Prices ", timeElement(freshness.pricesCheckedAt)],
    ["Stock ", timeElement(freshness.meanStockCheckedAt, "not read yet")],
  );
}

/** @param {Seller} seller */
function productCount({ totalProductCount, unreadProductCount, heldRemovals, heldPrices }) {
  const notes = [
    unreadProductCount > 0 && `${number(unreadProductCount)} not yet read`,
    heldRemovals > 0 && badge("warn", `${pluralise(heldRemovals, "removal")} held`),
    heldPrices > 0 && badge("warn", `${pluralise(heldPrices, "price")} held`),
  ];
  return [h("div", {}, number(totalProductCount)), notes.map((note) => note && h("div", { class: "detail" }, note))];
}

/** The allowance applies only in adaptive mode. @param {Seller} seller */
function requestUse({ mode, requests }) {
  const detail =
    mode === "adaptive" ? `of ${number(requests.dailyAllowance)}` : `${number(requests.yesterday)} yesterday`;
  return twoLines(number(requests.today), detail);
}

/** @param {Seller[]} sellers @param {Child} advice Shown when there are none. */
export function sellersTable(sellers, advice) {
  /** @param {Seller} seller */
  const name = (seller) => clampedLink(path("sellers", seller.sellerId), seller.name);
  return table(
    sellers,
    (seller) => seller.sellerId,
    [
      ["Seller", (seller) => twoLines(name(seller), [seller.sellerId, " · ", scheduleSummary(seller)]), "wide"],
      ["Products", productCount, "number"],
      ["Requests today", requestUse, "number"],
      ["Data age", dataAge],
      ["Latest run", ({ latestRun }) => (latestRun ? runState(latestRun) : h("span", { class: "detail" }, "None yet"))],
      ["Actions", crawlOrCancel, "buttons"],
    ],
    empty("No sellers yet", advice),
  );
}
