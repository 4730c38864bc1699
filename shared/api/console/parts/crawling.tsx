// The crawling commands that more than one page offers.

import { api, reply } from "../api/client";
import type { Job, Run, Status } from "../api/types";
import { moment } from "../language/format";
import { t } from "../language/language";
import { ActionButton } from "../ui/buttons";
import { DialogButton, FormDialog } from "../ui/dialogs";
import { warning, type Outcome } from "../ui/toasts";

/** `done` says how many it has changed. */
export const jobOutcome = (done: string, job: Job) => (job.done ? done : `${done} ${t("crawling.restGoesOn")}`);

export const activePoolPause = ({ poolPause }: Status) =>
  poolPause && Date.parse(poolPause.until) > Date.now() ? poolPause : null;

/** Why no request would leave now, if there is a reason. */
function whyNothingIsRead(status: Status) {
  const pause = activePoolPause(status);
  if (status.crawlPaused) return t("crawling.butCrawlingPaused");
  if (pause) return t("crawling.butCrawlerBacking", { time: moment(pause.until) });
  if (status.budget.perHour === 0) return t("crawling.butEveryAgent");
  return status.waiting?.reason === "BUDGET" && t("crawling.butHourRequest");
}

/** The outcome of a command that asks for reads, which says so if they cannot start. */
export async function unlessHeldUp(done: string, otherwise: Outcome = done): Promise<Outcome> {
  // The command has worked, whatever becomes of this question.
  const reason = await reply(api.GET("/v1/status")).then(whyNothingIsRead, () => false);
  return reason ? warning(`${done} ${reason}`) : otherwise;
}

const PAUSE_LABELS = {
  crawl: { pause: t("crawling.pauseCrawling"), resume: t("crawling.resumeCrawling") },
  delivery: { pause: t("common.pauseDelivery"), resume: t("common.resumeDelivery") },
};

/** Pausing loses nothing and may be urgent, so it needs no confirmation. */
export function PauseButton({ target, status }: { target: "crawl" | "delivery"; status: Status }) {
  const isPaused = status[`${target}Paused`];
  const action = async () => void (await api.PATCH("/v1/status", { body: { [`${target}Paused`]: !isPaused } }));
  return (
    <ActionButton
      label={PAUSE_LABELS[target][isPaused ? "resume" : "pause"]}
      class={isPaused ? "primary" : "danger"}
      action={action}
    />
  );
}

async function startRun(seller: string, kind: "full" | "listing", underWay: string) {
  const { response } = await api.POST("/v1/sellers/{id}/runs", { params: { path: { id: seller } }, body: { kind } });
  if (response.status === 200) return warning(t("crawling.noRunWas", { seller }));
  return unlessHeldUp(t("crawling.runSellerQueued", { seller }), underWay);
}

export function CrawlButton({ seller }: { seller: string }) {
  return (
    <ActionButton
      label={t("crawling.crawlNow")}
      action={() => startRun(seller, "full", t("crawling.crawlingSeller", { seller }))}
    />
  );
}

export function ListingButton({ seller }: { seller: string }) {
  const action = () => startRun(seller, "listing", t("crawling.readingListingSeller", { seller }));
  return <ActionButton label={t("crawling.readListingOnly")} title={t("crawling.pricesPresenceFor")} action={action} />;
}

export function RefreshButton({ itemNo, onStart }: { itemNo: number; onStart: (run: Run) => void }) {
  async function action() {
    onStart(await reply(api.POST("/v1/products/{itemNo}/refresh", { params: { path: { itemNo } } })));
    const text = t("crawling.detailStockItem", { itemNo });
    return unlessHeldUp(t("crawling.refreshQueued"), { tone: "info", text });
  }
  return <ActionButton label={t("common.refresh")} needs="shop" action={action} />;
}

export function CancelRunButton({ run: { executionId: id, sellerId: seller } }: { run: Run }) {
  async function cancel() {
    await api.POST("/v1/runs/{id}/cancel", { params: { path: { id } } });
    return t("crawling.cancelledRunSeller", { seller });
  }
  return (
    <DialogButton label={t("crawling.cancelRun")} class="danger">
      <FormDialog
        title={t("crawling.cancelRunSeller", { seller })}
        submitLabel={t("crawling.cancelRun")}
        isDestructive
        onSubmit={cancel}
      >
        <p>{t("crawling.unfinishedTasksSend")}</p>
      </FormDialog>
    </DialogButton>
  );
}

/** `status` is the one to give it. Without one, the seller has no schedule yet. */
export function ScheduleButton({
  label,
  seller,
  status,
}: {
  label: string;
  seller: string;
  status?: "ACTIVE" | "INACTIVE";
}) {
  async function action() {
    const params = { path: { id: seller } };
    await (status
      ? api.PATCH("/v1/sellers/{id}/schedule", { params, body: { status } })
      : api.POST("/v1/sellers/{id}/schedule", { params }));
    if (status === "INACTIVE") return t("crawling.scheduleSellerOff", { seller });
    return unlessHeldUp(t("crawling.scheduleSellerOn", { seller }));
  }
  return <ActionButton label={label} action={action} />;
}
