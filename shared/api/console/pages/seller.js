import { get, path, post, withQuery } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { exportCatalogue } from "../lib/export.js";
import { NONE, dateTime, duration, humanise, krw, number, pluralise } from "../lib/format.js";
import { refresh } from "../lib/live.js";
import { scheduleStatusButton } from "../ui/commands.js";
import { button } from "../ui/controls.js";
import { heldPricesCard, heldRemovalsCard } from "../ui/holds.js";
import * as ui from "../ui/parts.js";
import { problemsCard } from "../ui/problems.js";
import { crawlOrCancel, interval, runDuration, runState } from "../ui/runs.js";
import { editSellerButton, resyncButton } from "../ui/seller-forms.js";
import { Pager, table } from "../ui/table.js";
import { availability } from "./product.js";

/** @import { Child, HeldPrice, HeldRemoval, Page, Paged, Run, Seller, StoredProduct } from "../types.js" */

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
    return `The schedule of ${sellerId} is on.`;
  });
}

/** @param {Seller} seller */
function header(seller) {
  const { schedule } = seller;
  const detail = [
    ui.statusBadge(seller.status),
    ` ${seller.sellerId} · ${seller.mode} mode · ${seller.listing} listing · `,
    schedule?.status === "ACTIVE" ? `scheduled ${interval(seller)}` : "not scheduled",
    !seller.priceGuard && " · no price guard",
  ];
  return ui.heading(
    ui.korean(seller.name),
    detail,
    crawlOrCancel(seller),
    scheduleButton(seller),
    editSellerButton(seller),
    resyncButton(seller.sellerId),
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
      "Requests today (UTC)",
      [number(requests.today), mode === "adaptive" && h("small", {}, ` of ${number(requests.dailyAllowance)}`)],
      `${number(requests.yesterday)} yesterday`,
    ),
  );
}

/** @param {Run} run */
function runNotes({ executionId, errorMessage, failedTasks, cancelledTasks, warningCount }) {
  const counts = [
    failedTasks && pluralise(failedTasks, "failed task"),
    cancelledTasks && pluralise(cancelledTasks, "cancelled task"),
    warningCount && pluralise(warningCount, "warning"),
  ];
  const text = counts.filter(Boolean).join(", ");
  return text || errorMessage ? ui.twoLines(text && ui.link(path("runs", executionId), text), errorMessage) : NONE;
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

/** @param {Paged<StoredProduct>} products @param {Child} actions */
function productsCard({ items, controls }, actions) {
  const products = table(
    items,
    (product) => product.itemNo,
    [
      [
        "Product",
        (product) => ui.twoLines(ui.productLink(product), [product.brand && `${product.brand} · `, product.itemNo]),
        "wide",
      ],
      ["Price", (product) => krw(product.price), "number"],
      ["Stock", (product) => product.totalStock ?? NONE, "number"],
      ["State", availability],
      ["Stock read", (product) => ui.timeElement(product.stockCheckedAt), "number"],
    ],
    ui.empty("No products yet", "A product appears once its listing entry, detail and options have been read."),
  );
  return ui.card({ title: "Products", actions }, products, controls);
}

/** @type {Page} */
export function sellerPage({ id }) {
  /** @type {Pager<Run>} */
  const runPager = new Pager(path("sellers", id, "runs"), { limit: 5 });
  /** @type {Pager<StoredProduct>} */
  const productPager = new Pager(path("sellers", id, "products"), { limit: 20 });
  /** @type {Pager<HeldRemoval>} */
  const removalPager = new Pager(path("sellers", id, "removals"), { limit: 10 });
  /** @type {Pager<HeldPrice>} */
  const pricePager = new Pager(path("sellers", id, "held-prices"), { limit: 10 });
  let exportProgress = "";

  /** @param {"csv" | "jsonl"} format */
  const exportButton = (format) =>
    button(`Export ${format.toUpperCase()}`, async () => {
      exportProgress = "Exporting…";
      refresh();
      try {
        const total = await exportCatalogue(id, format, (count) => (exportProgress = `${number(count)} exported…`));
        return `Exported ${pluralise(total, "product")}.`;
      } finally {
        exportProgress = "";
      }
    });

  return async (status) => {
    /** @type {Seller} */
    const seller = await get(path("sellers", id));
    const [runs, products, removals, prices] = await Promise.all([
      runPager.read(),
      productPager.read(),
      seller.heldRemovals > 0 && removalPager.read(),
      seller.heldPrices > 0 && pricePager.read(),
    ]);
    const problems = status.problems.filter(({ sellerId, kind }) => sellerId === id && !HOLDS.has(kind));
    const progress = exportProgress && h("span", { class: "detail" }, exportProgress);
    return [
      header(seller),
      problemsCard(problems, status, id),
      summary(seller),
      prices && heldPricesCard(seller, prices),
      removals && heldRemovalsCard(seller, removals),
      runsCard(runs),
      productsCard(products, [progress, exportButton("csv"), exportButton("jsonl")]),
    ];
  };
}
