import { api, reply } from "../api/client";
import { readAll, readDestinations, readSellers } from "../api/lists";
import type { Destination, DestinationFilter, Schemas, Seller } from "../api/types";
import { cappedCount, dateTime, diagnostic, moment } from "../language/format";
import { t } from "../language/language";
import { nameIn } from "../language/names";
import { TOPICS } from "../parts/destination-filter";
import {
  AddDestinationButton,
  CHAT_LANGUAGES,
  DeleteDestinationButton,
  DESTINATION_TYPES,
  EditDestinationButton,
  RotateSecretButton,
} from "../parts/destination-forms";
import {
  askedWaitEnd,
  DEFAULT_DESTINATION,
  deliveriesHref,
  destinationState,
  PauseDestinationButton,
  TestButton,
} from "../parts/destinations";
import { useLive, useOnce } from "../state/live";
import { ActionButton } from "../ui/buttons";
import { CopyDialog, DialogButton, FormDialog, openDialog } from "../ui/dialogs";
import { Badge, Card, Empty, Fact, Facts, Heading, TwoLines } from "../ui/layout";
import { actionsColumn, Table, type Column } from "../ui/table";
import { Time } from "../ui/text";

type FeedReader = Schemas["FeedReader"];

function topicsText({ on, minDropPercent }: DestinationFilter) {
  const label = (topic: string) =>
    topic === "priceDrop" && minDropPercent
      ? t("destinations.priceDropsShare", { share: minDropPercent })
      : nameIn(TOPICS, topic);
  return on ? on.map(label).join(" · ") : t("common.everyProductEvent");
}

function DestinationCard({ destination, sellers }: { destination: Destination; sellers: Seller[] }) {
  const { name, type, url, bus, filter, lag, health, paused, previousSecretUntil } = destination;
  const isAdded = name !== DEFAULT_DESTINATION;
  const state = destinationState(destination);
  const actions = (
    <>
      <TestButton name={name} label={t("destinations.test")} />
      {askedWaitEnd(destination) && <PauseDestinationButton name={name} isPaused />}
      <PauseDestinationButton name={name} isPaused={paused} />
      {isAdded && <EditDestinationButton destination={destination} sellers={sellers} />}
      {isAdded && type === "webhook" && <RotateSecretButton destination={destination} />}
      {isAdded && <DeleteDestinationButton destination={destination} />}
    </>
  );
  return (
    <Card title={name} detail={nameIn(DESTINATION_TYPES, type)} actions={actions}>
      <Facts>
        <Fact label={t("common.state")}>
          <Badge tone={state.tone}>{state.label}</Badge> {state.detail}
        </Fact>
        {health.lastError && <Fact label={t("common.lastError")}>{diagnostic(health.lastError)}</Fact>}
        <Fact label={t("common.deliveries")}>
          <a href={deliveriesHref(name)}>
            {t("destinations.waitingWaitingFailed", {
              waiting: cappedCount(lag.waiting),
              failed: cappedCount(lag.failed),
            })}
          </a>
        </Fact>
        <Fact label={t("common.address")}>
          {url ?? bus ?? (isAdded ? t("destinations.notShownSince") : t("destinations.inCrawlerSettings"))}
        </Fact>
        {destination.language && (
          <Fact label={t("common.language")}>{nameIn(CHAT_LANGUAGES, destination.language)}</Fact>
        )}
        <Fact label={t("common.sellers")}>{filter.sellers?.join(", ") ?? t("common.everySeller")}</Fact>
        <Fact label={t("common.events")}>{topicsText(filter)}</Fact>
        {previousSecretUntil && (
          <Fact label={t("destinations.oldSecret")}>
            {t("destinations.signsTooUntil", { time: dateTime(previousSecretUntil) })}
          </Fact>
        )}
      </Facts>
    </Card>
  );
}

function DeleteReaderButton({ name }: { name: string }) {
  async function remove() {
    await api.DELETE("/v1/readers/{name}", { params: { path: { name } } });
    return t("common.deletedName", { name });
  }
  return (
    <DialogButton label={t("common.delete")} class="danger" aria-label={t("destinations.deleteReaderName", { name })}>
      <FormDialog
        title={t("common.deleteName", { name })}
        submitLabel={t("destinations.deleteReader")}
        isDestructive
        onSubmit={remove}
      >
        <p>{t("destinations.nobodyToldAny")}</p>
      </FormDialog>
    </DialogButton>
  );
}

function readerState({ unreadSince, silent }: FeedReader) {
  if (!unreadSince) return <Badge tone="good">{t("common.upDate")}</Badge>;
  return (
    <TwoLines second={t("destinations.eventsUnreadSince", { time: moment(unreadSince) })}>
      {silent ? (
        <Badge tone="bad">{t("destinations.silent")}</Badge>
      ) : (
        <Badge tone="info">{t("common.catchingUp")}</Badge>
      )}
    </TwoLines>
  );
}

async function showCursor() {
  const { cursor } = await reply(api.GET("/v1/feed", { params: { query: { after: "now" } } }));
  openDialog(
    <CopyDialog
      title={t("destinations.feedCursor")}
      label={t("destinations.cursor")}
      value={cursor}
      advice={t("destinations.giveAsAfter")}
    />,
  );
}

function FeedCard({ readers }: { readers: FeedReader[] }) {
  const columns: Column<FeedReader>[] = [
    [t("destinations.reader"), ({ name }) => <strong>{name}</strong>, "wide"],
    [t("common.state"), readerState],
    [t("common.lastRead"), ({ lastReadAt }) => <Time at={lastReadAt} />, "number"],
    actionsColumn(({ name }) => <DeleteReaderButton name={name} />),
  ];
  const detail = t("destinations.programSuchAs");
  return (
    <Card
      title={t("destinations.feed")}
      detail={detail}
      actions={<ActionButton label={t("destinations.getCursor")} needs="read" action={showCursor} />}
    >
      <Table rows={readers} keyOf={({ name }) => name} columns={columns} />
    </Card>
  );
}

export function DestinationsPage() {
  const sellers = useOnce("sellers", readSellers);
  const destinations = useLive("destinations", readDestinations);
  const readers = useLive("readers", () => readAll((options) => api.GET("/v1/readers", options)));
  if (!sellers || !destinations || !readers) return null;
  return (
    <>
      <Heading title={t("common.destinations")} detail={t("destinations.whereEventsSent")}>
        <AddDestinationButton sellers={sellers} />
      </Heading>
      {destinations.map((destination) => (
        <DestinationCard key={destination.name} destination={destination} sellers={sellers} />
      ))}
      {!destinations.length && (
        <Card>
          <Empty title={t("destinations.noDestinationsYet")}>{t("destinations.eventsRecordedAll")}</Empty>
        </Card>
      )}
      <FeedCard readers={readers} />
    </>
  );
}
