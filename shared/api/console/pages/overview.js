import { get, getAll, session } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { NONE, cappedCount, number, pluralise } from "../lib/format.js";
import { loadReturns } from "../lib/history.js";
import { budgetChart } from "../ui/charts.js";
import { activePoolPause, pauseButton } from "../ui/commands.js";
import { changesTable } from "../ui/events.js";
import { bar, card, empty, figure, figures, heading, link } from "../ui/parts.js";
import { problemsCard } from "../ui/problems.js";
import { sellersTable } from "../ui/runs.js";
import { expectedEndFigure, waitingNotice } from "../ui/waiting.js";

/** @import { Destination, List, Page, Seller, Status, StoredEvent } from "../types.js" */

/** @param {Destination[]} destinations */
function deliveriesFigure(destinations) {
  if (!destinations.length) return figure("Deliveries waiting", NONE, link("destinations", "No destination is set"));
  /** @param {"waiting" | "failed"} count */
  const total = (count) => cappedCount(destinations.reduce((sum, { lag }) => sum + lag[count], 0));
  const target = destinations.length > 1 ? "destinations" : "deliveries";
  return figure("Deliveries waiting", total("waiting"), link(target, `${total("failed")} failed`));
}

/** It is a promise, so it is not made while anything is held up by more than the budget. @param {Status} status */
function allIsWell(status) {
  const { problems, waiting, crawlPaused, deliveryPaused } = status;
  const isHeldUp = crawlPaused || deliveryPaused || activePoolPause(status) || (waiting && waiting.reason !== "BUDGET");
  return !problems.length && !isHeldUp && h("p", { class: "notice good" }, h("strong", {}, "Nothing needs attention."));
}

/** The budget is that of the agents in service, so without any there is none. @param {Status["budget"]} budget */
function requestsFigure({ usedLastHour, perHour }) {
  if (!perHour) return figure("Requests, last hour", number(usedLastHour), link("agents", "No agent is in service"));
  return figure(
    "Requests, last hour",
    [number(usedLastHour), h("small", {}, ` of ${number(perHour)}`)],
    bar("Share of the hourly budget used", usedLastHour, perHour),
  );
}

/** @param {Status} status @param {Destination[]} destinations */
function summary({ budget, backlog, waiting }, destinations) {
  return figures(
    requestsFigure(budget),
    figure("Backlog", pluralise(backlog.tasks, "task"), pluralise(backlog.openRuns, "open run")),
    expectedEndFigure({ ...backlog, waiting }, backlog.tasks ? "It cannot be told yet" : "Nothing is waiting"),
    deliveriesFigure(destinations),
  );
}

/** @type {Page} */
export const overviewPage = () => async (status) => {
  /** @type {[Seller[], Destination[], List<StoredEvent>]} */
  const [sellers, destinations, events] = await Promise.all([
    getAll("sellers"),
    getAll("destinations"),
    get("events", { limit: 5 }),
  ]);
  await loadReturns(events.items);
  const products = sellers.reduce((sum, seller) => sum + seller.totalProductCount, 0);
  const requests = status.budget.hours.reduce((sum, hour) => sum + hour.requests, 0);
  return [
    heading(
      "Overview",
      `${pluralise(products, "product")} from ${pluralise(sellers.length, "seller")}`,
      pauseButton("crawl", status),
      status.deliveries.hasDestination && pauseButton("delivery", status),
    ),
    allIsWell(status),
    waitingNotice(status.waiting),
    problemsCard(status.problems, status, { destinations }),
    summary(status, destinations),
    card(
      { title: "Requests in the last day", detail: `${number(requests)} in all, by hour` },
      budgetChart(status.budget),
    ),
    card({ title: "Sellers" }, sellersTable(sellers, session.may("admin") && link("sellers", "Add the first one"))),
    card(
      { title: "Latest changes", actions: link("changes", "All changes") },
      changesTable(events.items, empty("No changes yet", "They appear once a seller has been crawled.")),
    ),
  ];
};
