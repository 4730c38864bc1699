import { path, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { cappedCount, humanise, pluralise } from "../lib/format.js";
import { pauseButton, replayAllButton, testWebhookButton } from "../ui/commands.js";
import { button } from "../ui/controls.js";
import { eventProduct } from "../ui/events.js";
import { card, empty, figure, figures, heading, timeElement, twoLines } from "../ui/parts.js";
import { Pager, table } from "../ui/table.js";

/** @import { Page, Status, StoredEvent } from "../types.js" */
/** @import { Column } from "../ui/table.js" */

/** @param {Status} status */
function destination({ deliveries: { hasDestination, downSince, lastError, waiting }, deliveryPaused }) {
  if (!hasDestination) return figure("Destination", "None", "Set CRAWLER_WEBHOOK_URL and CRAWLER_WEBHOOK_SECRET");
  if (downSince)
    return figure("Destination", h("span", { class: "alarm" }, "Down"), "Went down ", timeElement(downSince));
  if (deliveryPaused) return figure("Destination", "Paused");
  if (lastError) return figure("Destination", h("span", { class: "alarm" }, "Refusing"), waiting > 0 && "Trying again");
  return figure("Destination", "Ready", "No refusal since the last success");
}

/** @param {StoredEvent} event */
function replayButton({ id, data }) {
  return button("Replay", async () => {
    await post(path("events", id, "replay"));
    return `Replaying version ${data.version} of ${data.product.itemNo}.`;
  });
}

/** @type {Column<StoredEvent>[]} */
const COLUMNS = [
  ["Product", eventProduct, "wide"],
  [
    "Event",
    ({ type, data, timestamp }) => twoLines(humanise(type), [`Version ${data.version} · `, timeElement(timestamp)]),
  ],
  [
    "Last error",
    ({ lastError, retryCount }) => twoLines(lastError ?? "None", pluralise(retryCount, "failed attempt")),
    "wide",
  ],
];

/** @type {Page} */
export function deliveriesPage() {
  /** @type {Pager<StoredEvent>} */
  const failedPager = new Pager("events", { status: "FAILED", limit: 20 });
  /** @type {Pager<StoredEvent>} */
  const waitingPager = new Pager("events", { status: "WAITING", limit: 10 });
  /** @param {StoredEvent} event */
  const keyOf = (event) => event.id;
  return async (status) => {
    const { hasDestination, lastError, waiting: waitingCount, failed: failedCount } = status.deliveries;
    const [failed, waiting] = await Promise.all([failedPager.read(), waitingPager.read()]);
    return [
      heading(
        "Deliveries",
        "Events on their way to your receiver. A replay keeps the event's id and version.",
        hasDestination && testWebhookButton(),
        pauseButton("delivery", status),
      ),
      lastError &&
        h("p", { class: "notice bad" }, h("span", {}, h("strong", {}, "The last delivery failed: "), lastError)),
      figures(
        destination(status),
        figure("Waiting", cappedCount(waitingCount)),
        figure("Failed", cappedCount(failedCount)),
      ),
      card(
        {
          title: "Failed",
          detail: "These are sent again only if you ask.",
          actions: failed.items.length > 0 && replayAllButton("FAILED"),
        },
        table(failed.items, keyOf, [...COLUMNS, ["Actions", replayButton, "buttons"]], empty("No failed deliveries")),
        failed.controls,
      ),
      card(
        { title: "Waiting", actions: hasDestination && waiting.items.length > 0 && replayAllButton("WAITING") },
        table(
          waiting.items,
          keyOf,
          [...COLUMNS, ["Due", (event) => timeElement(event.nextAttemptAt), "number"]],
          empty("Nothing is waiting"),
        ),
        waiting.controls,
      ),
    ];
  };
}
