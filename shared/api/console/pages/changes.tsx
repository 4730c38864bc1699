import { useLayoutEffect, useRef } from "preact/hooks";
import type { operations } from "../../generated/openapi";
import { api, reply } from "../api/client";
import { pagesOf, readSellers } from "../api/lists";
import type { StoredEvent } from "../api/types";
import { t } from "../language/language";
import { TOPICS } from "../parts/destination-filter";
import { ChangesTable } from "../parts/events";
import type { PageProps } from "../state/address";
import { useLive, useOnce } from "../state/live";
import { recall, remember } from "../state/place";
import { ActionButton } from "../ui/buttons";
import { SelectField, TextField } from "../ui/fields";
import { FilterForm, SellerFilter } from "../ui/filters";
import { Card, Empty, Heading } from "../ui/layout";

type EventQuery = NonNullable<operations["list_events"]["parameters"]["query"]>;

interface Kind {
  label: string;
  query?: EventQuery;
  reasons?: string[];
}

/** The rows that were shown, so that Back shows the same. */
interface Extent {
  until?: string;
  rows: number;
}

const ROWS_PER_LOAD = 30;
/** The API cannot filter by reason, so the console does, and stops after this many pages until more are asked for. */
const MAX_PAGES_PER_LOAD = 20;

const KINDS: Record<string, Kind> = {
  "": { label: t("changes.everything") },
  price: { label: t("changes.price"), query: { on: "price" } },
  priceDrop: { label: TOPICS.priceDrop, query: { on: "priceDrop" } },
  stock: { label: t("changes.stockOptions"), query: { on: "stock" } },
  soldOut: { label: TOPICS.soldOut, query: { on: "soldOut" } },
  restocked: { label: TOPICS.restocked, query: { on: "restocked" } },
  details: { label: TOPICS.content, query: { on: "content" } },
  offer: { label: TOPICS.offer, query: { on: "offer" } },
  new: { label: TOPICS.created, query: { type: "PRODUCT_CREATED" }, reasons: ["new"] },
  returned: { label: t("changes.returnedProducts"), query: { type: "PRODUCT_CREATED" }, reasons: ["returned"] },
  removed: { label: t("common.removedProducts"), query: { type: "PRODUCT_REMOVED" }, reasons: ["gone", "retired"] },
  resync: { label: t("common.announcedAgain"), reasons: ["resync"] },
};

const readEvents = (query: EventQuery) => reply(api.GET("/v1/events", { params: { query } }));

/** The matching events that have been read. Events never change, so each is read once. */
interface Loaded {
  events: StoredEvent[];
  newest?: StoredEvent;
  cursor?: string | null;
  to?: string;
}

async function loadMore(
  loaded: Loaded,
  query: EventQuery,
  reasons: string[] | undefined,
  rows = ROWS_PER_LOAD,
): Promise<Loaded> {
  const more = { ...loaded, events: [...loaded.events] };
  let pagesLeft = MAX_PAGES_PER_LOAD * Math.ceil(rows / ROWS_PER_LOAD);
  const read = (cursor?: string) => readEvents({ ...query, to: loaded.to ?? query.to, limit: 50, cursor });
  for await (const { items, nextCursor } of pagesOf(read, loaded.cursor)) {
    more.newest ??= items[0];
    more.events.push(...items.filter((event) => reasons?.includes(event.data.reason) ?? true));
    more.cursor = nextCursor;
    if (more.events.length >= loaded.events.length + rows || --pagesLeft === 0) break;
  }
  return more;
}

function Results({ query, reasons }: { query: EventQuery; reasons?: string[] }) {
  const extent = recall<Extent>("changes");
  const loaded = useRef<Loaded>(null);
  async function load(from: Loaded, rows?: number) {
    loaded.current = await loadMore(from, query, reasons, rows);
    return loaded.current;
  }
  const shown = useLive("changes", async () => {
    const list = loaded.current ?? (await load({ events: [], to: extent?.until }, extent?.rows || undefined));
    const hasNewer = (await readEvents({ ...query, limit: 1 })).items.some(({ id }) => id !== list.newest?.id);
    // Newer events are loaded only on request, so that rows do not move while the user reads them.
    return hasNewer && !list.events.length && !list.cursor
      ? { list: await load({ events: [] }), hasNewer: false }
      : { list, hasNewer };
  });
  const [until, rows] = [shown?.list.newest?.timestamp, shown?.list.events.length];
  useLayoutEffect(() => {
    if (rows) remember("changes", { until, rows } satisfies Extent);
  }, [until, rows]);
  if (!shown) return null;

  const { list, hasNewer } = shown;
  const advice = list.cursor ? t("changes.olderEventsMay") : t("changes.crawlSellerWiden");
  return (
    <>
      {hasNewer && (
        <div class="newer">
          <ActionButton
            label={t("changes.showNewerChanges")}
            needs="read"
            action={async () => void (await load({ events: [] }))}
          />
        </div>
      )}
      <ChangesTable events={list.events} empty={<Empty title={t("changes.noChangesFound")}>{advice}</Empty>} />
      {list.cursor && (
        <div class="pager">
          <span class="detail">{t("changes.changeShown", { count: list.events.length })}</span>
          <ActionButton label={t("changes.showOlder")} needs="read" action={async () => void (await load(list))} />
        </div>
      )}
    </>
  );
}

/** From a local date and time. */
const timestampOf = (day: string | null, time: string) => (day ? new Date(`${day}T${time}`).toJSON() : undefined);

export function ChangesPage({ query }: PageProps) {
  const sellers = useOnce("sellers", readSellers);
  if (!sellers) return null;
  const kind = KINDS[query.get("kind") ?? ""];
  const [from, to] = [timestampOf(query.get("from"), "00:00:00"), timestampOf(query.get("to"), "23:59:59.999")];
  const rule = t("changes.mustWholeDate");
  return (
    <>
      <Heading title={t("common.changes")} detail={t("changes.whatCrawlerHas")} />
      <FilterForm>
        <SellerFilter sellers={sellers} chosen={query.get("seller")} allowsAll />
        <SelectField
          label={t("changes.kindChange")}
          name="kind"
          choices={Object.entries(KINDS).map(([value, { label }]) => [value, label])}
        />
        <TextField label={t("common.from")} name="from" type="date" rule={rule} />
        <TextField label={t("common.to")} name="to" type="date" rule={rule} />
      </FilterForm>
      <Card>
        {/* A half-typed date can reverse the range, which the API would refuse. */}
        {from && to && from > to ? (
          <Empty title={t("changes.firstDayAfter")} />
        ) : (
          <Results
            key={String(query)}
            query={{ sellerId: query.get("seller") ?? undefined, from, to, ...kind?.query }}
            reasons={kind?.reasons}
          />
        )}
      </Card>
    </>
  );
}
