import { Fragment } from "preact";
import { readDestinations, readSellers } from "../api/lists";
import type { Destination } from "../api/types";
import { cappedCount, diagnostic } from "../language/format";
import { t } from "../language/language";
import { nameIn } from "../language/names";
import { CompletedDeliveries, FailedDeliveries, WaitingDeliveries } from "../parts/deliveries";
import { DESTINATION_TYPES, ReplayButton } from "../parts/destination-forms";
import {
  DEFAULT_DESTINATION,
  deliveriesHref,
  destinationState,
  PauseDestinationButton,
  TestButton,
} from "../parts/destinations";
import { type PageProps, hrefOf } from "../state/address";
import { useLive, useOnce } from "../state/live";
import { SelectField } from "../ui/fields";
import { FilterForm } from "../ui/filters";
import { Card, Empty, Figure, Figures, Heading, Notice } from "../ui/layout";
import { LinkButton } from "../ui/text";

function DeliveryFigures({ destination }: { destination: Destination }) {
  const { tone, label, detail } = destinationState(destination);
  const { waiting, failed, unfiltered } = destination.lag;
  return (
    <Figures>
      <Figure label={t("common.state")} value={<span class={tone === "bad" ? "alarm" : undefined}>{label}</span>}>
        {detail}
      </Figure>
      <Figure label={t("common.waiting")} value={cappedCount(waiting)}>
        {unfiltered > 0 && t("deliveries.countNotYet", { count: unfiltered })}
      </Figure>
      <Figure label={t("common.failed")} value={cappedCount(failed)} />
    </Figures>
  );
}

/** A destination that is in trouble is shown whichever one is chosen. */
function OtherDestination({ destination }: { destination: Destination }) {
  const { name, health, lag } = destination;
  return (
    <>
      {health.lastError && (
        <Notice tone="bad" title={t("deliveries.lastDeliveryName", { name })} detail={diagnostic(health.lastError)}>
          <LinkButton href={deliveriesHref(name)} label={t("common.seeDeliveries")} />
        </Notice>
      )}
      {lag.failed > 0 && <FailedDeliveries destination={destination} title={t("deliveries.failedForName", { name })} />}
    </>
  );
}

function NoDestination({ name, waiting }: { name?: string; waiting: number }) {
  const see = <a href={hrefOf("destinations")}>{t("deliveries.seeDestinations")}</a>;
  if (name && name !== DEFAULT_DESTINATION) return <Empty title={t("deliveries.noSuchDestination")}>{see}</Empty>;
  return (
    <Empty title={t("common.noDestinationSet")}>
      {waiting > 0 && t("deliveries.eventsKeptFor", { count: cappedCount(waiting) })} {see}
    </Empty>
  );
}

export function DeliveriesPage({ query, status }: PageProps) {
  const sellers = useOnce("sellers", readSellers);
  const destinations = useLive("destinations", readDestinations);
  if (!sellers || !destinations) return null;
  const chosen = query.get("destination") ?? destinations[0]?.name;
  const destination = destinations.find(({ name }) => name === chosen);
  const heading = { title: t("common.deliveries"), detail: t("deliveries.eventsOnTheir") };
  if (!destination)
    return (
      <>
        <Heading {...heading} />
        <Card>
          <NoDestination name={chosen} waiting={status.deliveries.waiting} />
        </Card>
      </>
    );
  const { name, type, paused, health } = destination;
  return (
    <>
      <Heading {...heading}>
        <TestButton name={name} label={t("common.testName", { name: nameIn(DESTINATION_TYPES, type).toLowerCase() })} />
        <ReplayButton name={name} sellers={sellers} />
        <PauseDestinationButton
          name={name}
          isPaused={paused}
          label={paused ? t("common.resumeDelivery") : t("common.pauseDelivery")}
        />
      </Heading>
      {destinations
        .filter((other) => other !== destination)
        .map((other) => (
          <OtherDestination key={other.name} destination={other} />
        ))}
      <FilterForm defaults={{ destination: name }}>
        <SelectField
          label={t("deliveries.destination")}
          name="destination"
          choices={destinations.map((one) => [one.name, one.name])}
        />
      </FilterForm>
      {health.lastError && (
        <Notice tone="bad" title={t("deliveries.lastDeliveryFailed")} detail={diagnostic(health.lastError)} />
      )}
      <DeliveryFigures destination={destination} />
      <Fragment key={name}>
        <FailedDeliveries destination={destination} title={t("common.failed")} />
        <WaitingDeliveries destination={destination} />
        <CompletedDeliveries destination={destination} />
      </Fragment>
    </>
  );
}
