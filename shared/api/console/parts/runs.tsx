// A run's progress, and the table of sellers that shows it.

import type { Run, Seller, Task } from "../api/types";
import { duration, whole } from "../language/format";
import { t } from "../language/language";
import { Badge, Bar, Empty, StatusBadge, TwoLines, type WithChildren } from "../ui/layout";
import { Table, actionsColumn, type Column } from "../ui/table";
import { Byline, NamedLink, Time, legibleName } from "../ui/text";
import { CancelRunButton, CrawlButton } from "./crawling";
import { WaitingBadge } from "./waiting";

/** What was cancelled has the status `FAILED`, but should not look like an error. */
export const WorkBadge = ({ work }: { work: Run | Task }) => (
  <StatusBadge status={work.cancelled ? "CANCELLED" : work.status} />
);

export const runDuration = ({ startedAt, completedAt }: Run) =>
  duration((completedAt ? Date.parse(completedAt) : Date.now()) - Date.parse(startedAt));

export function RunState({ run }: { run: Run }) {
  const { completedTasks: done, totalTasksCreated: total, failedTasks: failed } = run;
  if (run.completedAt) {
    const parts = [<Time at={run.completedAt} />, failed > 0 && t("common.taskFailed", { count: failed })];
    return (
      <TwoLines second={<Byline parts={parts} />}>
        <WorkBadge work={run} />
      </TwoLines>
    );
  }
  const progress = t("runs.shareDoneTask", { share: Math.floor(run.progressRate), done, total });
  return (
    <TwoLines
      second={
        <>
          {progress}
          {run.waiting && (
            <div>
              <WaitingBadge waiting={run.waiting} />
            </div>
          )}
        </>
      }
    >
      <Bar label={t("runs.runSeller", { seller: run.sellerId })} value={done} max={total} />
    </TwoLines>
  );
}

export function CrawlOrCancel({ seller: { sellerId, status, latestRun } }: { seller: Seller }) {
  if (latestRun && !latestRun.completedAt) return <CancelRunButton run={latestRun} />;
  return status === "ACTIVE" ? <CrawlButton seller={sellerId} /> : null;
}

export const intervalText = ({ intervalDays: days }: Seller) =>
  days === 1 ? t("runs.daily") : t("runs.everyDaysDays", { days });

function scheduleSummary(seller: Seller) {
  const isAdaptive = seller.mode === "adaptive";
  if (seller.status !== "ACTIVE") return <StatusBadge status={seller.status} />;
  if (seller.schedule?.status === "FAILED") return <Badge tone="bad">{t("runs.scheduleFailed")}</Badge>;
  if (seller.schedule?.status === "ACTIVE") return isAdaptive ? t("runs.adaptive") : intervalText(seller);
  return isAdaptive ? <Badge tone="warn">{t("runs.adaptiveButNot")}</Badge> : t("common.notScheduled");
}

function sellerName(seller: Seller) {
  const { sellerId, name } = seller;
  return (
    <TwoLines second={<Byline parts={[sellerId, scheduleSummary(seller)]} />}>
      <NamedLink to={`sellers/${sellerId}`} name={legibleName(name, sellerId)} />
    </TwoLines>
  );
}

function productCount({ totalProductCount, unreadProductCount, heldRemovals, heldPrices }: Seller) {
  return (
    <>
      <div>{whole(totalProductCount)}</div>
      {unreadProductCount > 0 && <div class="detail">{t("runs.countNotYet", { count: unreadProductCount })}</div>}
      {heldRemovals > 0 && (
        <div>
          <Badge tone="warn">{t("runs.removalHeld", { count: heldRemovals })}</Badge>
        </div>
      )}
      {heldPrices > 0 && (
        <div>
          <Badge tone="warn">{t("runs.priceHeld", { count: heldPrices })}</Badge>
        </div>
      )}
    </>
  );
}

/** The allowance applies only in adaptive mode. */
function requestUse({ mode, requests }: Seller) {
  const second =
    mode === "adaptive"
      ? t("common.total", { total: requests.dailyAllowance })
      : t("runs.countYesterday", { count: requests.yesterday });
  return <TwoLines second={second}>{whole(requests.today)}</TwoLines>;
}

function dataAge({ freshness }: Seller) {
  if (!freshness.pricesCheckedAt) return <span class="detail">{t("runs.notReadYet")}</span>;
  return (
    <TwoLines
      second={
        <>
          {t("common.stock")} <Time at={freshness.meanStockCheckedAt} fallback={t("runs.notReadYetInline")} />
        </>
      }
    >
      {t("runs.prices")} <Time at={freshness.pricesCheckedAt} />
    </TwoLines>
  );
}

/** Its children are the advice for when there are none. */
export function SellersTable({ sellers, children }: { sellers: Seller[] } & WithChildren) {
  const columns: Column<Seller>[] = [
    [t("common.seller"), sellerName, "wide"],
    [t("common.products"), productCount, "number"],
    [t("common.requestsToday"), requestUse, "number"],
    [t("runs.dataAge"), dataAge],
    [
      t("runs.latestRun"),
      ({ latestRun }) => (latestRun ? <RunState run={latestRun} /> : <span class="detail">{t("runs.noneYet")}</span>),
    ],
    actionsColumn((seller) => <CrawlOrCancel seller={seller} />),
  ];
  return (
    <Table
      rows={sellers}
      keyOf={(seller) => seller.sellerId}
      columns={columns}
      empty={<Empty title={t("common.noSellersYet")}>{children}</Empty>}
    />
  );
}
