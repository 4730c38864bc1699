import { api, reply } from "../api/client";
import { readSeller } from "../api/lists";
import type { Problem, Run, Seller, Status } from "../api/types";
import { NONE, countingDayStart, dateTime, diagnostic, duration, moment, whole } from "../language/format";
import { t } from "../language/language";
import { LISTINGS, MODES, RUN_KINDS, nameIn } from "../language/names";
import { ListingButton, ScheduleButton } from "../parts/crawling";
import { ExportButtons } from "../parts/export";
import { HoldCards } from "../parts/holds";
import { ProblemsCard } from "../parts/problems";
import { ProductsTable } from "../parts/products";
import { CrawlOrCancel, RunState, intervalText, runDuration } from "../parts/runs";
import { DeleteSellerButton, ResyncButton, RetireButton } from "../parts/seller-commands";
import { EditSellerButton } from "../parts/seller-forms";
import { WaitingNotice, knownEnd } from "../parts/waiting";
import { hrefOf, type PageProps } from "../state/address";
import { useLive } from "../state/live";
import { usePaged } from "../state/paging";
import { may } from "../state/session";
import { Card, Empty, Figure, Figures, Heading, Notice, StatusBadge, TwoLines } from "../ui/layout";
import { Pager, Table, type Column } from "../ui/table";
import { Byline, Time, legibleName } from "../ui/text";

interface SellerProps {
  seller: Seller;
}

/** These have cards of their own here. */
const HOLDS: Problem["kind"][] = ["HELD_PRICES", "HELD_REMOVALS"];

/** A failed schedule is reactivated with the button on the problems card. */
function ScheduleSwitch({ seller: { sellerId, schedule, status } }: SellerProps) {
  if (schedule && schedule.status !== "INACTIVE")
    return <ScheduleButton label={t("seller.turnScheduleOff")} seller={sellerId} status="INACTIVE" />;
  return status === "ACTIVE" ? (
    <ScheduleButton label={t("seller.turnScheduleOn")} seller={sellerId} status={schedule ? "ACTIVE" : undefined} />
  ) : null;
}

function SellerHeading({ seller }: SellerProps) {
  const { sellerId, schedule, latestRun } = seller;
  const parts = [
    sellerId,
    t("seller.modeMode", { mode: nameIn(MODES, seller.mode).toLowerCase() }),
    t("seller.listingListing", { listing: nameIn(LISTINGS, seller.listing).toLowerCase() }),
    schedule?.status === "ACTIVE"
      ? t("seller.scheduledInterval", { interval: intervalText(seller) })
      : t("common.notScheduled"),
    !seller.priceGuard && t("seller.noPriceGuard"),
  ];
  return (
    <Heading
      title={legibleName(seller.name, sellerId)}
      isForeign
      detail={
        <>
          <StatusBadge status={seller.status} /> <Byline parts={parts} />
        </>
      }
    >
      <CrawlOrCancel seller={seller} />
      {seller.status === "ACTIVE" && (!latestRun || latestRun.completedAt) && <ListingButton seller={sellerId} />}
      <ScheduleSwitch seller={seller} />
      <EditSellerButton seller={seller} />
    </Heading>
  );
}

/** Settings that look as if something were being read, while nothing is. */
function IdleNotice({
  seller: { status, mode, schedule, totalProductCount },
  hasRules,
}: SellerProps & { hasRules: boolean }) {
  if (status !== "ACTIVE" && totalProductCount > 0) {
    const detail = hasRules ? t("seller.nothingReadOffers") : t("seller.nothingReadYet");
    return <Notice tone="warn" title={t("seller.sellerInactive")} detail={detail} />;
  }
  if (status !== "ACTIVE" || mode !== "adaptive" || schedule?.status === "ACTIVE") return null;
  return <Notice tone="warn" title={t("seller.adaptiveModeDoing")} detail={t("seller.watchesSellerOnly")} />;
}

function SellerFigures({
  seller: { sellerId, mode, schedule, totalProductCount, unreadProductCount, freshness, requests },
}: SellerProps) {
  const sweep = schedule?.status === "ACTIVE" && requests.sweepEveryMinutes;
  const unread = unreadProductCount > 0 && <small> {t("seller.countNotYet", { count: unreadProductCount })}</small>;
  return (
    <Figures>
      <Figure
        label={t("common.products")}
        value={
          <>
            {whole(totalProductCount)}
            {unread}
          </>
        }
      >
        <a href={hrefOf("changes", { seller: sellerId })}>{t("seller.seeTheirChanges")}</a>
      </Figure>
      <Figure label={t("seller.pricesRead")} value={<Time at={freshness.pricesCheckedAt} />}>
        {sweep ? t("seller.sweptEveryInterval", { interval: duration(sweep * 60_000) }) : t("seller.withEachRun")}
      </Figure>
      <Figure label={t("seller.stockReadMean")} value={<Time at={freshness.meanStockCheckedAt} />}>
        {freshness.oldestStockCheckedAt && (
          <>
            {t("seller.oldest")} <Time at={freshness.oldestStockCheckedAt} />
          </>
        )}
      </Figure>
      <Figure
        label={t("common.requestsToday")}
        value={whole(requests.today)}
        of={mode === "adaptive" ? requests.dailyAllowance : undefined}
      >
        {t("seller.sinceTimeCount", { time: countingDayStart(), count: requests.yesterday })}
      </Figure>
    </Figures>
  );
}

function runNotes(run: Run) {
  const { executionId, errorMessage, cancelled, failedTasks, cancelledTasks, warningCount } = run;
  const end = knownEnd(run);
  const counts = [
    failedTasks && t("seller.failedTask", { count: failedTasks }),
    cancelledTasks && t("seller.cancelledTask", { count: cancelledTasks }),
    warningCount && t("seller.warning", { count: warningCount }),
  ]
    .filter(Boolean)
    .join(", ");
  const second =
    errorMessage && !cancelled ? diagnostic(errorMessage) : end && t("seller.expectedEndAt", { time: moment(end) });
  return counts || second ? (
    <TwoLines second={second}>{counts && <a href={hrefOf(`runs/${executionId}`)}>{counts}</a>}</TwoLines>
  ) : (
    NONE
  );
}

function runStart({ executionId, startedAt, kind, scheduleId }: Run) {
  const second = `${nameIn(RUN_KINDS, kind)}, ${scheduleId ? t("seller.scheduled") : t("seller.manual")}`;
  return (
    <TwoLines second={second}>
      <a href={hrefOf(`runs/${executionId}`)}>{dateTime(startedAt)}</a>
    </TwoLines>
  );
}

const RUN_COLUMNS: Column<Run>[] = [
  [t("seller.started"), runStart],
  [t("common.state"), (run) => <RunState run={run} />],
  [t("common.requests"), (run) => whole(run.requests), "number"],
  [t("common.duration"), runDuration, "number"],
  [t("seller.notes"), runNotes, "wide"],
];

function SellerProducts({ id }: { id: string }) {
  const paged = usePaged("products", (cursor) =>
    reply(api.GET("/v1/sellers/{id}/products", { params: { path: { id }, query: { limit: 20, cursor } } })),
  );
  if (!paged) return null;
  const links = [
    <a href={hrefOf("products", { seller: id })}>{t("seller.searchFilter")}</a>,
    <a href={hrefOf("demand", { seller: id })}>{t("seller.demandWeights")}</a>,
  ];
  const empty = <Empty title={t("seller.noProducts")}>{t("seller.productAppearsOnce")}</Empty>;
  return (
    <Card
      title={t("common.products")}
      detail={<Byline parts={links} />}
      actions={<ExportButtons name={`${id}-products`} filters={{ sellerId: id }} />}
    >
      <ProductsTable products={paged.page.items} empty={empty} />
      <Pager of={paged} />
    </Card>
  );
}

function SellerDetails({ seller, status }: SellerProps & { status: Status }) {
  const id = seller.sellerId;
  const runs = usePaged("runs", (cursor) =>
    reply(api.GET("/v1/sellers/{id}/runs", { params: { path: { id }, query: { limit: 5, cursor } } })),
  );
  const problems = status.problems.filter(({ sellerId, kind }) => sellerId === id && !HOLDS.includes(kind));
  const noRuns = <Empty title={t("seller.noRunsYet")}>{t("seller.crawlNowTurn")}</Empty>;
  return (
    <>
      <SellerHeading seller={seller} />
      <WaitingNotice waiting={[seller.latestRun, ...(runs?.page.items ?? [])].find((run) => run?.waiting)?.waiting} />
      <IdleNotice seller={seller} hasRules={status.selling.hasRules} />
      <ProblemsCard problems={problems} status={status} shownSeller={id} />
      <SellerFigures seller={seller} />
      <HoldCards seller={seller} />
      {runs && (
        <Card title={t("seller.runs")}>
          <Table rows={runs.page.items} keyOf={(run) => run.executionId} columns={RUN_COLUMNS} empty={noRuns} />
          <Pager of={runs} />
        </Card>
      )}
      <SellerProducts id={id} />
      {may("admin") && (
        <Card
          title={t("seller.wholeSeller")}
          actions={
            <>
              <ResyncButton seller={id} />
              <RetireButton seller={seller} />
              <DeleteSellerButton seller={seller} />
            </>
          }
          detail={t("seller.resyncAnnouncesEvery")}
        />
      )}
    </>
  );
}

export function SellerPage({ id, status }: PageProps) {
  const seller = useLive(id, () => readSeller(id));
  return seller && <SellerDetails seller={seller} status={status} />;
}
