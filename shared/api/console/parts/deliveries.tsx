// One destination's deliveries: failed, waiting and delivered.

import { api, hasStatus, reply } from "../api/client";
import { readProduct } from "../api/lists";
import type { Delivery, Destination } from "../api/types";
import { diagnostic, moment } from "../language/format";
import { t } from "../language/language";
import { nameIn } from "../language/names";
import { useLookup } from "../state/lookups";
import { usePaged } from "../state/paging";
import { ActionButton } from "../ui/buttons";
import { Badge, Card, Empty, TwoLines } from "../ui/layout";
import { actionsColumn, Pager, Table, type Column } from "../ui/table";
import { Byline, ProductLink, Time } from "../ui/text";
import {
  askedWaitEnd,
  DEFAULT_DESTINATION,
  PauseDestinationButton,
  ReplayFailedButton,
  SendWaitingButton,
  unlessPaused,
} from "./destinations";

interface DestinationProps {
  destination: Destination;
}

const EVENT_TYPES = {
  PRODUCT_CREATED: t("deliveries.productCreated"),
  PRODUCT_UPDATED: t("deliveries.productUpdated"),
  PRODUCT_REMOVED: t("deliveries.productRemoved"),
};

function readDeliveries(name: string, status: string, limit: number, cursor?: string) {
  return reply(
    api.GET("/v1/destinations/{name}/deliveries", { params: { path: { name }, query: { status, limit, cursor } } }),
  );
}

async function readSubject({ eventId: id, itemNo }: Delivery) {
  try {
    const { type, data } = await reply(api.GET("/v1/events/{id}", { params: { path: { id } } }));
    return { name: data.product.name, type };
  } catch (error) {
    // What a destination gets when it starts with the catalogue is in no history.
    if (!hasStatus(error, 404)) throw error;
    return { name: (await readProduct(itemNo)).name, type: "PRODUCT_CREATED" };
  }
}

function Subject({ delivery }: { delivery: Delivery }) {
  const subject = useLookup(delivery.eventId, () => readSubject(delivery));
  const parts = [
    subject && nameIn(EVENT_TYPES, subject.type),
    t("deliveries.versionVersion", { version: delivery.version }),
    <Time at={delivery.createdAt} />,
  ];
  return (
    <TwoLines second={<Byline parts={parts} />}>
      <ProductLink itemNo={delivery.itemNo} name={subject?.name} />
    </TwoLines>
  );
}

function attemptLine({ at, status, delivered, durationMs }: Delivery["attempts"][number]) {
  const answer = status ? `HTTP ${status}` : delivered ? t("deliveries.accepted") : t("deliveries.noAnswer");
  return (
    <li>
      <Byline
        parts={[
          moment(at),
          <span class={delivered ? undefined : "alarm"}>{answer}</span>,
          t("deliveries.countMs", { count: durationMs }),
        ]}
      />
    </li>
  );
}

function attemptsOf({ attempts, lastError, status }: Delivery) {
  const error = status !== "COMPLETED" && lastError && <div>{diagnostic(lastError)}</div>;
  if (!attempts.length)
    return (
      error || (
        <span class="detail">
          {status === "COMPLETED" ? t("deliveries.notRecorded") : t("deliveries.noneHasEnded")}
        </span>
      )
    );
  const list = <ul class="detail">{attempts.map(attemptLine)}</ul>;
  return (
    <>
      {error}
      {attempts.length > 1 ? (
        <details>
          <summary>{t("deliveries.attempt", { count: attempts.length })}</summary>
          {list}
        </details>
      ) : (
        list
      )}
    </>
  );
}

function DeliveryTable({ rows, last, empty }: { rows: Delivery[]; last?: Column<Delivery>; empty: string }) {
  const columns: Column<Delivery>[] = [
    [t("deliveries.event"), (row) => <Subject delivery={row} />, "wide"],
    [t("deliveries.attempts"), attemptsOf, "wide"],
    ...(last ? [last] : []),
  ];
  return <Table rows={rows} keyOf={(row) => row.eventId} columns={columns} empty={<Empty title={empty} />} />;
}

/** Only the default destination can be sent a single event again. */
function ReplayOneButton({ delivery: { eventId: id, version, itemNo } }: { delivery: Delivery }) {
  async function action() {
    await api.POST("/v1/events/{id}/replay", { params: { path: { id } } });
    return unlessPaused(DEFAULT_DESTINATION, t("deliveries.replayingVersionVersion", { version, itemNo }));
  }
  return <ActionButton label={t("common.replay")} action={action} />;
}

export function FailedDeliveries({ destination: { name, lag }, title }: DestinationProps & { title: string }) {
  const paged = usePaged(`failed ${name}`, (cursor) => readDeliveries(name, "FAILED", 20, cursor));
  if (!paged) return null;
  const last =
    name === DEFAULT_DESTINATION ? actionsColumn((row: Delivery) => <ReplayOneButton delivery={row} />) : undefined;
  const empty = lag.failed
    ? t("deliveries.eventFailedMoment", { count: lag.failed })
    : t("deliveries.noFailedDeliveries");
  return (
    <Card
      title={title}
      detail={t("deliveries.theseSentAgain")}
      actions={paged.page.items.length > 0 && <ReplayFailedButton name={name} />}
    >
      <DeliveryTable rows={paged.page.items} last={last} empty={empty} />
      <Pager of={paged} />
    </Card>
  );
}

function dueText({ status, nextAttemptAt }: Delivery, { paused, health }: Destination) {
  if (status === "SENDING") return <Badge tone="info">{t("deliveries.awaitingAnswer")}</Badge>;
  if (paused || health.status === "PAUSED") return t("deliveries.onceResumed");
  if (health.waitingUntil) return t("deliveries.afterTime", { time: moment(health.waitingUntil) });
  if (health.status === "DOWN") return t("deliveries.onceUp");
  return nextAttemptAt && Date.parse(nextAttemptAt) > Date.now() + 5_000 ? (
    <Time at={nextAttemptAt} />
  ) : (
    t("deliveries.now")
  );
}

/** The API counts an event that is in flight as waiting, but lists it apart. */
async function readOpen(name: string, cursor?: string) {
  const waiting = await readDeliveries(name, "WAITING", 10, cursor);
  const sending = cursor ? [] : (await readDeliveries(name, "SENDING", 20)).items;
  return { ...waiting, items: [...new Map([...sending, ...waiting.items].map((row) => [row.eventId, row])).values()] };
}

export function WaitingDeliveries({ destination }: DestinationProps) {
  const { name, lag, paused, health } = destination;
  const paged = usePaged(`waiting ${name}`, (cursor) => readOpen(name, cursor));
  if (!paged) return null;
  const maySend = lag.waiting > 0 && !paused && health.status !== "PAUSED";
  const hurry = askedWaitEnd(destination) ? (
    <PauseDestinationButton name={name} isPaused />
  ) : (
    maySend && <SendWaitingButton name={name} />
  );
  const empty = lag.waiting ? t("deliveries.eventOnWay", { count: lag.waiting }) : t("common.nothingWaiting");
  return (
    <Card title={t("common.waiting")} actions={hurry}>
      <DeliveryTable
        rows={paged.page.items}
        last={[t("deliveries.due"), (row) => dueText(row, destination), "number"]}
        empty={empty}
      />
      <Pager of={paged} />
    </Card>
  );
}

export function CompletedDeliveries({ destination: { name } }: DestinationProps) {
  // These are picked out of all events, of which thousands may be waiting.
  const paged = usePaged(`delivered ${name}`, (cursor) => readDeliveries(name, "COMPLETED", 10, cursor), {
    showsEmptyPages: true,
  });
  if (!paged) return null;
  const hasOtherPages = paged.page.nextCursor || paged.cursors.length;
  const empty = hasOtherPages ? t("deliveries.noneEventsOn") : t("deliveries.nothingHasBeen");
  return (
    <Card title={t("common.delivered")}>
      <DeliveryTable
        rows={paged.page.items}
        last={[t("deliveries.sent"), (row) => <Time at={row.sentAt} />, "number"]}
        empty={empty}
      />
      <Pager of={paged} />
    </Card>
  );
}
