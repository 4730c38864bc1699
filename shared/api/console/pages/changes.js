import { get, getAll, pages } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { pluralise } from "../lib/format.js";
import { loadReturns } from "../lib/history.js";
import { recall, remember } from "../lib/place.js";
import { button } from "../ui/controls.js";
import { changesTable } from "../ui/events.js";
import { pageField, select } from "../ui/fields.js";
import { filterForm, sellerFilter, syncFilters } from "../ui/filters.js";
import { card, empty, heading } from "../ui/parts.js";

/** @import { List, Page, Seller, StoredEvent } from "../types.js" */
/** @import { Query } from "../lib/api.js" */
/** @typedef {{label: string, query?: Query, reasons?: string[]}} Kind */

const ROWS_PER_LOAD = 30;
/** The API cannot filter by reason, so the console does, and stops after this many pages until more are requested. */
const MAX_PAGES_PER_LOAD = 20;

/** @type {Record<string, Kind>} */
const KINDS = {
  "": { label: "Everything" },
  price: { label: "Price", query: { on: "price" } },
  priceDrop: { label: "Price drops", query: { on: "priceDrop" } },
  stock: { label: "Stock and options", query: { on: "stock" } },
  soldOut: { label: "Sold out", query: { on: "soldOut" } },
  restocked: { label: "Back in stock", query: { on: "restocked" } },
  details: { label: "Other details", query: { on: "content" } },
  new: { label: "New products", query: { type: "PRODUCT_CREATED" }, reasons: ["new"] },
  returned: { label: "Returned products", query: { type: "PRODUCT_CREATED" }, reasons: ["returned"] },
  removed: { label: "Removed products", query: { type: "PRODUCT_REMOVED" }, reasons: ["gone", "retired"] },
  resync: { label: "Announced again", reasons: ["resync"] },
};

/** The matching events read so far. Events never change, so they are read once. */
class Feed {
  /** @type {StoredEvent[]} */
  events = [];
  /** @type {string | null} */
  cursor = null;
  /** @type {StoredEvent | undefined} */
  newest;

  /**
   * @param {Query} query @param {string[] | undefined} reasons
   * @param {string} [until] Leaves out events that have come since, to show the rows that were shown before.
   */
  constructor(query, reasons, until) {
    this.query = query;
    this.reasons = reasons;
    this.until = until;
  }

  async loadMore(rows = ROWS_PER_LOAD) {
    const targetRows = this.events.length + rows;
    let pagesLeft = MAX_PAGES_PER_LOAD * Math.ceil(rows / ROWS_PER_LOAD);
    /** @type {AsyncGenerator<List<StoredEvent>>} */
    const older = pages("events", { ...this.query, to: this.until ?? this.query.to, limit: 50, cursor: this.cursor });
    for await (const { items, nextCursor } of older) {
      this.newest ??= items[0];
      this.events.push(...items.filter((event) => this.reasons?.includes(event.data.reason) ?? true));
      this.cursor = nextCursor;
      if (this.events.length >= targetRows || --pagesLeft === 0) break;
    }
    return this;
  }

  async hasNewer() {
    /** @type {List<StoredEvent>} */
    const { items } = await get("events", { ...this.query, limit: 1 });
    return items.some((event) => event.id !== this.newest?.id);
  }
}

/** Converts a local date and time to UTC. @param {string | null} day @param {string} time */
const toTimestamp = (day, time) => (day ? new Date(`${day}T${time}`).toJSON() : null);

/** @param {URLSearchParams} query @param {Seller[]} sellers */
function filters(query, sellers) {
  /** @param {string} name */
  const day = (name) =>
    h("input", { name, type: "date", max: "9999-12-31", value: query.get(name), "data-rule": "must be a whole date" });
  const kinds = select(
    "kind",
    Object.entries(KINDS).map(([value, { label }]) => [value, label]),
    query.get("kind"),
  );
  return filterForm("changes", [
    sellerFilter(sellers, query.get("seller"), "All sellers"),
    pageField("Kind of change", kinds),
    pageField("From", day("from")),
    pageField("To", day("to")),
  ]);
}

/** @type {Page} */
export function changesPage({ query }) {
  const kind = KINDS[query.get("kind") ?? ""];
  const [from, to] = [toTimestamp(query.get("from"), "00:00:00"), toTimestamp(query.get("to"), "23:59:59.999")];
  // A half-typed date can reverse the range, and an API error page would remove the field being edited.
  const isRangeReversed = Boolean(from && to && from > to);
  /** @param {{until?: string, rows?: number}} place */
  const read = ({ until, rows } = {}) =>
    new Feed({ sellerId: query.get("seller"), from, to, ...kind?.query }, kind?.reasons, until).loadMore(
      rows || undefined,
    );
  const [address, shownBefore] = [location.hash, recall("changes")];
  /** @type {Feed | undefined} */
  let feed;
  /** @type {Seller[] | undefined} */
  let sellers;
  syncFilters(query);

  async function results() {
    feed ??= await read(shownBefore);
    let hasNewer = await feed.hasNewer();
    // Load newer events only on request, so that rows do not move while the user reads them.
    if (hasNewer && !feed.events.length && !feed.cursor) [feed, hasNewer] = [await read(), false];
    const shown = feed;
    if (location.hash === address) remember("changes", { until: shown.newest?.timestamp, rows: shown.events.length });
    await loadReturns(shown.events);
    const advice = shown.cursor ? "Older events may match." : "Crawl a seller, or widen the filters.";
    const showNewer = button("Show newer changes", async () => void (feed = await read()), { needs: "read" });
    return [
      hasNewer && h("div", { class: "newer" }, showNewer),
      changesTable(shown.events, empty("No changes found", advice)),
      shown.cursor &&
        h(
          "div",
          { class: "pager" },
          h("span", { class: "detail" }, `${pluralise(shown.events.length, "change")} shown`),
          button("Show older", async () => void (await shown.loadMore()), { needs: "read" }),
        ),
    ];
  }

  return async () => {
    sellers ??= /** @type {Seller[]} */ (await getAll("sellers"));
    return [
      heading("Changes", "What the crawler has announced, newest first."),
      filters(query, sellers),
      card({}, isRangeReversed ? empty("The first day is after the last") : await results()),
    ];
  };
}
