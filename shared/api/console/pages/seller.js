import { get, path, post, session, withQuery } from "../lib/api.js";
import { h } from "../lib/dom.js";
import {
  NONE,
  countingDayStart,
  dateTime,
  duration,
  humanise,
  moment,
  number,
  pluralise,
  inOwnWords,
} from "../lib/format.js";
import { listingButton, scheduleStatusButton, unlessHeldUp } from "../ui/commands.js";
import { button } from "../ui/controls.js";
import { exporter } from "../ui/exporter.js";
import { holdCards } from "../ui/holds.js";
import * as ui from "../ui/parts.js";
import { problemsCard } from "../ui/problems.js";
import { productsTable } from "../ui/products.js";
import { crawlOrCancel, interval, runDuration, runState } from "../ui/runs.js";
import { deleteButton, resyncButton, retireButton } from "../ui/seller-commands.js";
import { editSellerButton } from "../ui/seller-forms.js";
import { Pager, table } from "../ui/table.js";
import { knownEnd, waitingNotice } from "../ui/waiting.js";

/** @import { Child, Page, Paged, Run, Seller, StoredProduct } from "../types.js" */

/** These have cards of their own here. */
const HOLDS = new Set(["HELD_PRICES", "HELD_REMOVALS"]);

/** @param {Seller} seller */
function scheduleButton({ sellerId, schedule, status }) {
  // A failed schedule is reactivated with the button on the problems card.
  if (schedule && schedule.status !== "INACTIVE")
    return scheduleStatusButton("Turn schedule off", sellerId, "INACTIVE");
  if (status !== "ACTIVE") return null;
  if (schedule) return scheduleStatusButton("Turn schedule on", sellerId, "ACTIVE");
  return button("Turn schedule on", async () => {
    await post(path("sellers", sellerId, "schedule"));
    return unlessHeldUp(`The schedule of ${sellerId} is on`);
  });
}

/** @param {Seller} seller */
function header(seller) {
  const { schedule, latestRun } = seller;
  const mayStart = seller.status === "ACTIVE" && (!latestRun || latestRun.completedAt);
  const detail = [
    ui.statusBadge(seller.status),
    ` ${seller.sellerId} · ${seller.mode} mode · ${seller.listing} listing · `,
    schedule?.status === "ACTIVE" ? `scheduled ${interval(seller)}` : "not scheduled",
    !seller.priceGuard && " · no price guard",
  ];
  return ui.heading(
    ui.clamped(seller.name),
    detail,
    crawlOrCancel(seller),
    mayStart && listingButton(seller.sellerId),
    scheduleButton(seller),
    editSellerButton(seller),
  );
}

/** Settings that look as if something were being read, while nothing is. @param {Seller} seller */
function idleNotice({ status, mode, schedule, totalProductCount }) {
  if (status !== "ACTIVE" && totalProductCount > 0)
    return ui.notice(
      "warn",
      "This seller is inactive.",
      "Nothing is read, yet its products stay on sale in your shop. Retiring it removes them.",
    );
  const isIdle = status === "ACTIVE" && mode === "adaptive" && schedule?.status !== "ACTIVE";
  return (
    isIdle && ui.notice("warn", "Adaptive mode is doing nothing.", "It watches a seller only while the schedule is on.")
  );
}

/** @param {Seller} seller */
function summary({ sellerId, mode, schedule, totalProductCount, unreadProductCount, freshness, requests }) {
  const sweep = schedule?.status === "ACTIVE" && requests.sweepEveryMinutes;
  return ui.figures(
    ui.figure(
      "Products",
      [
        number(totalProductCount),
        unreadProductCount > 0 && [" ", h("small", {}, `and ${number(unreadProductCount)} not yet read`)],
      ],
      ui.link(withQuery("changes", { seller: sellerId }), "See their changes"),
    ),
    ui.figure(
      "Prices read",
      ui.timeElement(freshness.pricesCheckedAt),
      sweep ? `Swept every ${duration(sweep * 60_000)}` : "With each run",
    ),
    ui.figure(
      "Stock read (mean)",
      ui.timeElement(freshness.meanStockCheckedAt),
      freshness.oldestStockCheckedAt && ["Oldest ", ui.timeElement(freshness.oldestStockCheckedAt)],
    ),
    ui.figure(
      "Requests today",
      [number(requests.today), mode === "adaptive" && h("small", {}, ` of ${number(requests.dailyAllowance)}`)],
      `Since ${countingDayStart()}; ${number(requests.yesterday)} the day before`,
    ),
  );
}

/** @param {Run} run */
function runNotes(run) {
  const { executionId, errorMessage, failedTasks, cancelledTasks, warningCount } = run;
  const expectedEnd = knownEnd(run);
  const counts = [
    failedTasks && pluralise(failedTasks, "failed task"),
    cancelledTasks && pluralise(cancelledTasks, "cancelled task"),
    warningCount && pluralise(warningCount, "warning"),
  ];
  const text = counts.filter(Boolean).join(", ");
  const detail = errorMessage ? inOwnWords(errorMessage) : expectedEnd && `Expected to end at ${moment(expectedEnd)}`;
  return text || detail ? ui.twoLines(text && ui.link(path("runs", executionId), text), detail) : NONE;
}

/** @param {Paged<Run>} runs */
function runsCard({ items, controls }) {
  /** @param {Run} run */
  const started = (run) => ui.link(path("runs", run.executionId), dateTime(run.startedAt));
  const runs = table(
    items,
    (run) => run.executionId,
    [
      [
        "Started",
        (run) => ui.twoLines(started(run), `${humanise(run.kind)}, ${run.scheduleId ? "scheduled" : "manual"}`),
      ],
      ["State", runState],
      ["Requests", (run) => number(run.requests), "number"],
      ["Duration", runDuration, "number"],
      ["Notes", runNotes, "wide"],
    ],
    ui.empty("No runs yet", "Crawl now, or turn the schedule on."),
  );
  return ui.card({ title: "Runs" }, runs, controls);
}

/** @param {string} sellerId @param {Paged<StoredProduct>} products @param {Child} actions */
function productsCard(sellerId, { items, controls }, actions) {
  const none = ui.empty("No products", "A product appears once its listing entry, detail and options have been read.");
  /** @param {string} section @param {string} text */
  const linkTo = (section, text) => ui.link(withQuery(section, { seller: sellerId }), text);
  const detail = [linkTo("products", "Search and filter"), " · ", linkTo("demand", "Demand weights")];
  return ui.card({ title: "Products", detail, actions }, productsTable(items, none), controls);
}

/** @param {Seller} seller */
function catalogueCard(seller) {
  const detail =
    "A resync announces every product again. Retire a partner who has left; delete a seller that has no products.";
  const actions = [resyncButton(seller.sellerId), retireButton(seller), deleteButton(seller)];
  return session.may("admin") && ui.card({ title: "The whole seller", detail, actions });
}

/** @type {Page} */
export function sellerPage({ id }) {
  /** @type {Pager<Run>} */
  const runPager = new Pager(path("sellers", id, "runs"), { limit: 5 });
  /** @type {Pager<StoredProduct>} */
  const productPager = new Pager(path("sellers", id, "products"), { limit: 20 });
  const drawHolds = holdCards(id);
  const exportControls = exporter({ path: productPager.path, query: {}, name: `${id}-products` });

  return async (status) => {
    /** @type {Seller} */
    const seller = await get(path("sellers", id));
    const [runs, products, holds] = await Promise.all([runPager.read(), productPager.read(), drawHolds(seller)]);
    const problems = status.problems.filter(({ sellerId, kind }) => sellerId === id && !HOLDS.has(kind));
    return [
      header(seller),
      waitingNotice([seller.latestRun, ...runs.items].find((run) => run?.waiting)?.waiting),
      idleNotice(seller),
      problemsCard(problems, status, { shownSeller: id }),
      summary(seller),
      holds,
      runsCard(runs),
      productsCard(id, products, exportControls()),
      catalogueCard(seller),
    ];
  };
}
