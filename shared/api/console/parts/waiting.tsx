// Why work is not moving, when it is tried next, and what to do meanwhile.

import type { Run, Waiting } from "../api/types";
import { dateTime, diagnostic, fromNow, moment, NONE } from "../language/format";
import { t } from "../language/language";
import { PROBLEM_WORDS } from "../language/problems";
import { Badge, Figure, type Tone } from "../ui/layout";

const REASONS: Record<Waiting["reason"], { tone: Tone; title: string; advice: string }> = {
  PAUSED: { tone: "warn", title: t("waiting.crawlingPaused"), advice: t("common.nothingReadUntil") },
  MARKETPLACE: {
    tone: "warn",
    title: t("waiting.waitingForMarketplace"),
    advice: PROBLEM_WORDS.MARKETPLACE_DOWN.advice,
  },
  AGENTS: { tone: "warn", title: t("waiting.waitingForAgent"), advice: t("waiting.everyAgentSuspended") },
  RETRY: { tone: "warn", title: t("waiting.waitingTryAgain"), advice: t("waiting.triedAgainBy") },
  BUDGET: { tone: "info", title: t("waiting.waitingForRequest"), advice: t("waiting.shareHourRequests") },
};

export const WaitingBadge = ({ waiting: { reason } }: { waiting: Waiting }) => (
  <Badge tone={REASONS[reason].tone}>{REASONS[reason].title}</Badge>
);

function nextTry(time: string) {
  const wait = Date.parse(time) - Date.now();
  return wait < 1_000 ? t("waiting.nextTryDue") : t("waiting.nextTryAt", { time: moment(time), wait: fromNow(wait) });
}

/** Nothing for an admin's pause, which every page announces already. */
export function WaitingNotice({ waiting }: { waiting: Waiting | null | undefined }) {
  if (!waiting || waiting.reason === "PAUSED") return null;
  const { tone, title, advice } = REASONS[waiting.reason];
  return (
    <section class={`notice waiting ${tone}`} aria-label={t("common.waiting")}>
      <div>
        <p>
          <strong>{title}.</strong> {waiting.cause && diagnostic(waiting.cause)}{" "}
          {waiting.nextTryAt && nextTry(waiting.nextTryAt)}
        </p>
        <p>{advice}</p>
      </div>
    </section>
  );
}

type Work = Pick<Run, "expectedEnd" | "waiting">;

/** Nothing while requests fail, since any time would assume that the next try works. */
export const knownEnd = ({ expectedEnd, waiting }: Work) =>
  !waiting || waiting.reason === "BUDGET" ? expectedEnd : null;

/** `otherwise` says why there is none. */
export function ExpectedEnd({ work, otherwise }: { work: Work; otherwise: string }) {
  const [label, end] = [t("waiting.expectedEnd"), knownEnd(work)];
  if (end)
    return (
      <Figure label={label} value={fromNow(Math.max(Date.parse(end) - Date.now(), 1_000))}>
        {dateTime(end)}
      </Figure>
    );
  if (work.waiting)
    return (
      <Figure label={label} value={t("common.unknown")}>
        {REASONS[work.waiting.reason].title}
      </Figure>
    );
  return (
    <Figure label={label} value={NONE}>
      {otherwise}
    </Figure>
  );
}
