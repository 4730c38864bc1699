import { api, reply } from "../api/client";
import { readDestinations, readSellers } from "../api/lists";
import type { Destination, Status } from "../api/types";
import { cappedCount, NONE, whole } from "../language/format";
import { t } from "../language/language";
import { activePoolPause, PauseButton } from "../parts/crawling";
import { ChangesTable } from "../parts/events";
import { ProblemsCard } from "../parts/problems";
import { SellersTable } from "../parts/runs";
import { ExpectedEnd, WaitingNotice } from "../parts/waiting";
import { type PageProps, hrefOf } from "../state/address";
import { useLive } from "../state/live";
import { may } from "../state/session";
import { BudgetChart } from "../ui/charts";
import { Bar, Card, Empty, Figure, Figures, Heading, Notice } from "../ui/layout";
import { LinkButton } from "../ui/text";

function DeliveriesFigure({ destinations }: { destinations: Destination[] }) {
  const label = t("overview.deliveriesWaiting");
  if (!destinations.length)
    return (
      <Figure label={label} value={NONE}>
        <a href={hrefOf("destinations")}>{t("common.noDestinationSet")}</a>
      </Figure>
    );
  const total = (count: "waiting" | "failed") =>
    cappedCount(destinations.reduce((sum, { lag }) => sum + lag[count], 0));
  return (
    <Figure label={label} value={total("waiting")}>
      <a href={hrefOf("deliveries")}>{t("overview.countFailed", { count: total("failed") })}</a>
    </Figure>
  );
}

/** The budget is that of the agents in service, so without any there is none. */
function RequestsFigure({ budget: { usedLastHour, perHour } }: { budget: Status["budget"] }) {
  return (
    <Figure label={t("overview.requestsLastHour")} value={whole(usedLastHour)} of={perHour || undefined}>
      {perHour ? (
        <Bar label={t("overview.shareHourlyBudget")} value={usedLastHour} max={perHour} />
      ) : (
        <a href={hrefOf("agents")}>{t("common.noAgentIn")}</a>
      )}
    </Figure>
  );
}

/** It is a promise, so it is not made while anything is held up by more than the budget. */
function isAllWell(status: Status) {
  const { problems, waiting, crawlPaused, deliveryPaused } = status;
  return !(
    problems.length ||
    crawlPaused ||
    deliveryPaused ||
    activePoolPause(status) ||
    (waiting && waiting.reason !== "BUDGET")
  );
}

const readOverview = () =>
  Promise.all([readSellers(), readDestinations(), reply(api.GET("/v1/events", { params: { query: { limit: 5 } } }))]);

export function OverviewPage({ status }: PageProps) {
  const data = useLive("overview", readOverview);
  if (!data) return null;
  const [[sellers, destinations, events], { budget, backlog, waiting, selling }] = [data, status];
  const products = sellers.reduce((sum, seller) => sum + seller.totalProductCount, 0);
  const requests = budget.hours.reduce((sum, hour) => sum + hour.requests, 0);
  return (
    <>
      <Heading
        title={t("common.overview")}
        detail={t("overview.productFromSeller", { products, sellers: sellers.length })}
      >
        <PauseButton target="crawl" status={status} />
        {status.deliveries.hasDestination && <PauseButton target="delivery" status={status} />}
      </Heading>
      {isAllWell(status) && <Notice tone="good" title={t("overview.nothingNeedsAttention")} />}
      {selling.toPurchase > 0 && (
        <Notice tone="info" title={t("overview.paidOrderLine", { count: selling.toPurchase })}>
          <LinkButton href={hrefOf("purchases")} label={t("common.seePurchaseList")} />
        </Notice>
      )}
      <WaitingNotice waiting={waiting} />
      <ProblemsCard problems={status.problems} status={status} destinations={destinations} />
      <Figures>
        <RequestsFigure budget={budget} />
        <Figure label={t("overview.backlog")} value={t("overview.task", { count: backlog.tasks })}>
          {t("overview.openRun", { count: backlog.openRuns })}
        </Figure>
        <ExpectedEnd
          work={{ ...backlog, waiting }}
          otherwise={backlog.tasks ? t("common.cannotToldYet") : t("common.nothingWaiting")}
        />
        <DeliveriesFigure destinations={destinations} />
      </Figures>
      <Card title={t("overview.requestsInLast")} detail={t("overview.countInAll", { count: requests })}>
        <BudgetChart budget={budget} />
      </Card>
      <Card title={t("common.sellers")}>
        <SellersTable sellers={sellers}>
          {may("admin") && <a href={hrefOf("sellers")}>{t("overview.addFirstOne")}</a>}
        </SellersTable>
      </Card>
      <Card title={t("overview.latestChanges")} actions={<a href={hrefOf("changes")}>{t("overview.allChanges")}</a>}>
        <ChangesTable
          events={events.items}
          empty={<Empty title={t("overview.noChangesYet")}>{t("common.theyAppearOnce")}</Empty>}
        />
      </Card>
    </>
  );
}
