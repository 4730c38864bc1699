// Problems that need a person, each with advice, the command that mends it and, where possible, a button that does.

import { api } from "../api/client";
import type { Destination, Problem, Status } from "../api/types";
import { t } from "../language/language";
import { PROBLEM_WORDS, problemMessage } from "../language/problems";
import { hrefOf } from "../state/address";
import { ActionButton } from "../ui/buttons";
import { Badge, Card } from "../ui/layout";
import { LinkButton } from "../ui/text";
import { CrawlButton, PauseButton, ScheduleButton } from "./crawling";
import {
  askedWaitEnd,
  DEFAULT_DESTINATION,
  deliveriesHref,
  PauseDestinationButton,
  ReplayFailedButton,
  SendWaitingButton,
  TestButton,
} from "./destinations";
import { ResyncButton } from "./seller-commands";

interface Surroundings {
  status: Status;
  /** The seller whose page this is. */
  shownSeller?: string;
  destinations?: Destination[];
}

type ProblemProps = Surroundings & { problem: Problem };

const isCritical = ({ severity }: Problem) => severity === "CRITICAL";

const linkTo = (path: string, label: string) => <LinkButton href={hrefOf(path)} label={label} />;

/** The page of the run or product that it is about, or else the seller's. */
function subjectLink({ problem: { sellerId, details }, shownSeller }: ProblemProps) {
  if (details && "executionId" in details && details.executionId)
    return linkTo(`runs/${details.executionId}`, t("common.openRun"));
  if (details?.reason === "failingProducts") return linkTo(`products/${details.itemNos[0]}`, t("problems.openProduct"));
  return sellerId && sellerId !== shownSeller ? linkTo(`sellers/${sellerId}`, t("common.openSeller")) : null;
}

/** A test, and the button that gets its events moving. */
function DeliveryActions({ problem: { destination, details }, status, destinations = [] }: ProblemProps) {
  const reason = details?.reason;
  if (reason === "deliveriesPaused") return <PauseButton target="delivery" status={status} />;
  const name = destination ?? DEFAULT_DESTINATION;
  const known = destinations.find((one) => one.name === name);
  const mustResume = (known && askedWaitEnd(known)) || reason === "destinationGone" || reason === "destinationPaused";
  const hasFailed = reason === "failedEvents" || Boolean(known?.lag.failed);
  return (
    <>
      <TestButton
        name={name}
        label={name === DEFAULT_DESTINATION ? t("problems.testWebhook") : t("common.testName", { name })}
      />
      {mustResume && <PauseDestinationButton name={name} isPaused label={t("problems.resumeName", { name })} />}
      {!mustResume && (hasFailed ? <ReplayFailedButton name={name} /> : <SendWaitingButton name={name} />)}
      <LinkButton href={deliveriesHref(name)} label={t("common.seeDeliveries")} />
    </>
  );
}

function AllowButton({ seller, dailyRequests }: { seller: string; dailyRequests: number }) {
  async function action() {
    await api.PATCH("/v1/sellers/{id}", { params: { path: { id: seller } }, body: { dailyRequests } });
    return t("problems.raisedAllowanceSeller", { seller });
  }
  return <ActionButton label={t("problems.allowCountDay", { count: dailyRequests })} action={action} />;
}

function ProblemActions(props: ProblemProps) {
  const { kind, sellerId, details } = props.problem;
  const seller = sellerId ?? "";
  switch (kind) {
    case "ORDER_AT_RISK":
      return linkTo("purchases", t("common.seePurchaseList"));
    case "SILENT_READER":
      return linkTo("destinations", t("problems.seeReaders"));
    case "FAILED_RUN":
    case "STALE_SELLER":
    case "SELLER_AWAY":
      return <CrawlButton seller={seller} />;
    case "HELD_REMOVALS":
      return linkTo(`sellers/${seller}`, t("problems.reviewRemovals"));
    case "HELD_PRICES":
      return linkTo(`sellers/${seller}`, t("problems.reviewPrices"));
    case "UNREADABLE_DATA":
    case "FAILING_PRODUCTS":
    case "EMPTY_SELLER":
      return subjectLink(props) ?? <CrawlButton seller={seller} />;
    case "UNWATCHED_PRODUCTS":
      return subjectLink(props);
    case "RESTORED":
      return <ResyncButton seller={seller} />;
    case "STORAGE_TROUBLE":
    case "MARKETPLACE_DOWN":
      return linkTo("sellers", t("problems.seeLatestRuns"));
    case "FAILED_SCHEDULE":
      return <ScheduleButton label={t("problems.activateSchedule")} seller={seller} status="ACTIVE" />;
    case "ALLOWANCE_TOO_SMALL":
      return details?.reason === "allowanceTooSmall" ? (
        <AllowButton seller={seller} dailyRequests={details.smallest} />
      ) : null;
    case "FAILING_DELIVERIES":
      return <DeliveryActions {...props} />;
    case "OVERCOMMITTED":
      return linkTo("sellers", t("problems.seeAllowances"));
    case "LONG_PAUSE":
    case "NO_AGENTS":
      return linkTo("agents", t("problems.seeAgents"));
    case "LIMITER_UNREACHABLE":
    case "SILENT_RELAY":
      return null;
  }
}

function ProblemRow(props: ProblemProps) {
  const { problem } = props;
  const { title, advice } = PROBLEM_WORDS[problem.kind];
  return (
    <li>
      <div>
        <h3>
          {title}{" "}
          {isCritical(problem) ? (
            <Badge tone="bad">{t("problems.critical")}</Badge>
          ) : (
            <Badge tone="warn">{t("problems.warning")}</Badge>
          )}
        </h3>
        <p>{problemMessage(problem)}</p>
        <p class="detail">{advice}</p>
        <code>{problem.action}</code>
      </div>
      <div class="actions">
        <ProblemActions {...props} />
      </div>
    </li>
  );
}

export function ProblemsCard({ problems, ...surroundings }: Surroundings & { problems: Problem[] }) {
  if (!problems.length) return null;
  const worstFirst = problems.toSorted((one, other) => Number(isCritical(other)) - Number(isCritical(one)));
  const keyOf = ({ kind, sellerId, destination, details }: Problem) =>
    [kind, sellerId, destination, details?.reason === "silentReader" && details.reader].join();
  return (
    <Card title={t("problems.needsAttention")} tone={problems.some(isCritical) ? "bad" : "warn"}>
      <ul class="problems">
        {worstFirst.map((problem) => (
          <ProblemRow key={keyOf(problem)} problem={problem} {...surroundings} />
        ))}
      </ul>
    </Card>
  );
}
