// What an event says, and the table of events.

import type { ComponentChildren } from "preact";
import { readReturn } from "../api/history";
import type { StoredEvent } from "../api/types";
import { won } from "../language/format";
import { t } from "../language/language";
import { useLookup } from "../state/lookups";
import { Badge, TwoLines } from "../ui/layout";
import { Table, type Column } from "../ui/table";
import { Byline, ProductLink, SellerLink, Time } from "../ui/text";
import { DifferenceList } from "./differences";

const ANNOUNCED_AGAIN = <Badge tone="plain">{t("common.announcedAgain")}</Badge>;

function ReturnSummary({ event: { id, data } }: { event: StoredEvent }) {
  const { product, previousPrice } = data;
  const past = useLookup(id, () => readReturn(data));
  // An event stored in format 1 says `returned` for a resync too.
  const kind = past && !past.wasRemoved ? ANNOUNCED_AGAIN : <Badge tone="info">{t("events.returned")}</Badge>;
  // The removal may no longer be kept, but the event itself knows the price.
  const priceMove =
    previousPrice && previousPrice !== product.price
      ? [{ field: "price", from: previousPrice, to: product.price }]
      : [];
  const changes = past?.changes ?? priceMove;
  if (!changes.length)
    return (
      <>
        {kind} {t("events.atPrice", { price: won(product.price) })}
      </>
    );
  return (
    <>
      <div>{kind}</div>
      <DifferenceList changes={changes} product={product} />
    </>
  );
}

export function EventSummary({ event }: { event: StoredEvent }) {
  const { changes, product, reason } = event.data;
  const [isRemoval, price] = [event.type === "PRODUCT_REMOVED", won(product.price)];
  if (reason === "resync")
    return (
      <>
        {ANNOUNCED_AGAIN} {isRemoval ? t("events.asRemovedEarlier") : t("events.atPrice", { price })}
      </>
    );
  if (isRemoval)
    return (
      <>
        <Badge tone="bad">{t("common.removed")}</Badge> {reason === "retired" && t("events.becauseSellerWas")}
      </>
    );
  if (reason === "returned") return <ReturnSummary event={event} />;
  if (event.type === "PRODUCT_CREATED")
    return (
      <>
        <Badge tone="info">{t("events.new")}</Badge> {t("events.priceOption", { price, count: product.options.length })}
      </>
    );
  return changes.length ? <DifferenceList changes={changes} product={product} /> : ANNOUNCED_AGAIN;
}

export function ChangesTable({ events, empty }: { events: StoredEvent[]; empty: ComponentChildren }) {
  const name = ({ data: { product } }: StoredEvent) => (
    <TwoLines second={<Byline brand={product.brand} parts={[<SellerLink id={product.sellerId} />]} />}>
      <ProductLink itemNo={product.itemNo} name={product.name} />
    </TwoLines>
  );
  const columns: Column<StoredEvent>[] = [
    [t("common.product"), name, "wide"],
    [t("common.whatChanged"), (event) => <EventSummary event={event} />, "wide"],
    [t("common.when"), (event) => <Time at={event.timestamp} />, "number"],
  ];
  return <Table rows={events} keyOf={(event) => event.id} columns={columns} empty={empty} />;
}
