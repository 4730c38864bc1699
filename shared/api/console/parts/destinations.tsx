// A destination's state in words, and the commands that get its events moving.

import { api, reply } from "../api/client";
import { readDestination } from "../api/lists";
import type { Destination, Schemas } from "../api/types";
import { moment, relativeTime } from "../language/format";
import { t } from "../language/language";
import { hrefOf } from "../state/address";
import { disarmed } from "../text/marks";
import { ActionButton } from "../ui/buttons";
import type { Tone } from "../ui/layout";
import { type Outcome, warning } from "../ui/toasts";
import { jobOutcome } from "./crawling";

/** The one in the settings. */
export const DEFAULT_DESTINATION = "default";

export const deliveriesHref = (name: string) => hrefOf("deliveries", { destination: name });

/** The end of a wait that the receiver asked for, unless a pause holds its events anyway. */
export const askedWaitEnd = ({ health: { status, waitingUntil } }: Destination) =>
  status === "GONE" || status === "PAUSED" ? null : waitingUntil;

/** The API's `UP` only means that no outage is known, so good news is given only when nothing is left to send. */
export function destinationState({ health: { status, downSince, lastError, waitingUntil }, lag }: Destination): {
  tone: Tone;
  label: string;
  detail?: string;
} {
  if (status === "GONE")
    return { tone: "bad", label: t("destinations.gone"), detail: t("destinations.answered410Paused") };
  if (status === "PAUSED")
    return { tone: "warn", label: t("destinations.paused"), detail: t("destinations.eventsKept") };
  if (waitingUntil)
    return {
      tone: status === "DOWN" ? "bad" : "warn",
      label: t("common.waiting"),
      detail: t("destinations.askedSentNothing", { time: moment(waitingUntil) }),
    };
  if (status === "DOWN")
    return {
      tone: "bad",
      label: t("destinations.down"),
      detail: downSince ? t("destinations.wentDownWhen", { when: relativeTime(downSince) }) : undefined,
    };
  if (lastError)
    return {
      tone: "bad",
      label: t("destinations.failing"),
      detail: lag.waiting > 0 ? t("destinations.tryingAgain") : undefined,
    };
  if (lag.waiting > 0)
    return {
      tone: "info",
      label: t("common.sending"),
      detail: lag.waitingSince ? t("destinations.notYetAccepted", { when: relativeTime(lag.waitingSince) }) : undefined,
    };
  if (lag.isReadingCatalogue)
    return { tone: "info", label: t("destinations.starting"), detail: t("destinations.liningUpCatalogue") };
  if (lag.failed > 0)
    return { tone: "warn", label: t("destinations.missingEvents"), detail: t("destinations.failedOnesNeed") };
  if (lag.unfiltered > 0)
    return {
      tone: "info",
      label: t("common.catchingUp"),
      detail: t("destinations.eventFilter", { count: lag.unfiltered }),
    };
  return { tone: "good", label: t("common.upDate"), detail: t("destinations.nothingLeftSend") };
}

interface NamedButton {
  name: string;
  label: string;
}

export function TestButton({ name, label }: NamedButton) {
  async function action() {
    const { delivered, answer } = await reply(api.POST("/v1/destinations/{name}/test", { params: { path: { name } } }));
    if (!delivered) throw new Error(t("destinations.sampleWasNot", { answer: disarmed(answer) }));
    return t("destinations.sampleWasDelivered", { answer: disarmed(answer) });
  }
  return <ActionButton label={label} action={action} />;
}

/** Resuming also ends a wait that the receiver asked for. */
export function PauseDestinationButton({
  name,
  isPaused,
  label = isPaused ? t("destinations.resume") : t("destinations.pause"),
}: {
  name: string;
  isPaused: boolean;
  label?: string;
}) {
  async function action() {
    await api.PATCH("/v1/destinations/{name}", { params: { path: { name } }, body: { paused: !isPaused } });
    return isPaused ? t("destinations.resumedName", { name }) : t("destinations.pausedNameEvents", { name });
  }
  return <ActionButton label={label} class={isPaused ? "primary" : undefined} action={action} />;
}

function whyNothingGoes({ name, paused, health }: Destination) {
  if (paused || health.status === "PAUSED") return t("destinations.butNamePaused", { name });
  return health.waitingUntil && t("destinations.butNameHas", { name, time: moment(health.waitingUntil) });
}

/** `text` says what was lined up. */
export async function unlessPaused(name: string, text: string): Promise<Outcome> {
  const reason = await readDestination(name).then(whyNothingGoes, () => null);
  // Whether the receiver takes them is not known yet, so this is no good news.
  return reason ? warning(`${text} ${reason}`) : { tone: "info", text };
}

const startReplay = (name: string, body: Schemas["EventFilter"]) =>
  reply(api.POST("/v1/destinations/{name}/replay", { params: { path: { name } }, body }));

export async function replay(name: string, filter: Schemas["EventFilter"]) {
  const job = await startReplay(name, filter);
  if (job.done && !job.count) return warning(t("destinations.noEventWas"));
  return unlessPaused(name, jobOutcome(t("destinations.replayingEvent", { count: job.count }), job));
}

export const ReplayFailedButton = ({ name }: { name: string }) => (
  <ActionButton label={t("destinations.replayAllFailed")} action={() => replay(name, { status: "FAILED" })} />
);

export function SendWaitingButton({ name }: { name: string }) {
  async function action(): Promise<Outcome> {
    // The replay's own count may leave out events that are in flight, which the Waiting figure includes.
    const { lag } = await readDestination(name);
    await startReplay(name, { status: "WAITING" });
    if (!lag.waiting) return { tone: "info", text: t("destinations.nothingWasWaiting") };
    return unlessPaused(name, t("destinations.sendingWaitingEvent", { count: lag.waiting }));
  }
  return <ActionButton label={t("destinations.sendWaitingNow")} action={action} />;
}
