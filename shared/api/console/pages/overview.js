import { get, getAll } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { NONE, cappedCount, dateTime, duration, number, pluralise } from "../lib/format.js";
import { budgetChart } from "../ui/charts.js";
import { pauseButton } from "../ui/commands.js";
import { changesTable } from "../ui/events.js";
import { bar, card, empty, figure, figures, heading, link } from "../ui/parts.js";
import { problemsCard } from "../ui/problems.js";
import { sellersTable } from "../ui/runs.js";

/** @import { List, Page, Seller, Status, StoredEvent } from "../types.js" */

/** @param {Status} status */
function expectedEnd({ backlog, crawlPaused }) {
  const { expectedEnd: end, tasks } = backlog;
  if (end) return figure("Expected end", `in ${duration(Date.parse(end) - Date.now())}`, dateTime(end));
  const reason = crawlPaused ? "Crawling is paused" : "No agent is in service";
  return figure("Expected end", NONE, tasks ? reason : "Nothing is waiting");
}

/** @param {Status} status */
function summary(status) {
  const { budget, backlog, deliveries } = status;
  return figures(
    figure(
      "Requests, last hour",
      [number(budget.usedLastHour), h("small", {}, ` of ${number(budget.perHour)}`)],
      bar("Share of the hourly budget used", budget.usedLastHour, budget.perHour),
    ),
    figure("Backlog", pluralise(backlog.tasks, "task"), pluralise(backlog.openRuns, "open run")),
    expectedEnd(status),
    figure(
      "Deliveries waiting",
      cappedCount(deliveries.waiting),
      link(
        "deliveries",
        deliveries.hasDestination ? `${cappedCount(deliveries.failed)} failed` : "No destination is set",
      ),
    ),
  );
}

/** @type {Page} */
export const overviewPage = () => async (status) => {
  /** @type {[Seller[], List<StoredEvent>]} */
  const [sellers, events] = await Promise.all([getAll("sellers"), get("events", { limit: 5 })]);
  const products = sellers.reduce((sum, seller) => sum + seller.totalProductCount, 0);
  const requests = status.budget.hours.reduce((sum, hour) => sum + hour.requests, 0);
  return [
    heading(
      "Overview",
      `${pluralise(products, "product")} from ${pluralise(sellers.length, "seller")}`,
      pauseButton("crawl", status),
      pauseButton("delivery", status),
    ),
    problemsCard(status.problems, status) ||
      h("p", { class: "notice good" }, h("strong", {}, "Nothing needs attention.")),
    summary(status),
    card(
      { title: "Requests in the last day", detail: `${number(requests)} in all, by hour` },
      budgetChart(status.budget),
    ),
    card({ title: "Sellers" }, sellersTable(sellers, link("sellers", "Add the first one"))),
    card(
      { title: "Latest changes", actions: link("changes", "All changes") },
      changesTable(events.items, empty("No changes yet", "They appear once a seller has been crawled.")),
    ),
  ];
};
