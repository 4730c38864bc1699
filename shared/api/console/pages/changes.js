import { get, getAll, pages, withQuery } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { pluralise } from "../lib/format.js";
import { button, field, select } from "../ui/controls.js";
import { changesTable } from "../ui/events.js";
import { card, empty, heading } from "../ui/parts.js";

/** @import { List, Page, Seller, StoredEvent } from "../types.js" */
/** @import { Query } from "../lib/api.js" */
/** @typedef {(event: StoredEvent) => boolean} Test */

const ROWS_PER_LOAD = 30;
/** The API cannot filter by kind, so the console does, and stops after this many events until more are requested. */
const MAX_SEARCHED_PER_LOAD = 1_000;

/** @param {string} field */
const isPrice = (field) => /^(price|sellingPrice|originalPrice|discountRate)$/.test(field);

/** @param {string} field */
const isStock = (field) => /^(soldOut$|totalStock$|options\.)/.test(field);

/** @param {(field: string) => boolean} isWanted @returns {Test} */
const changesField = (isWanted) => (event) => event.data.changes.some((change) => isWanted(change.field));

/** @type {[value: string, label: string, test: Test][]} */
const KINDS = [
  ["", "Everything", () => true],
  ["price", "Price", changesField(isPrice)],
  ["stock", "Stock and options", changesField(isStock)],
  ["details", "Other details", changesField((field) => !isPrice(field) && !isStock(field))],
  ["new", "New products", (event) => event.type === "PRODUCT_CREATED"],
  ["removed", "Removed products", (event) => event.type === "PRODUCT_REMOVED"],
];

/** The matching events read so far. Events never change, so they are read once. */
class Feed {
  /** @type {StoredEvent[]} */
  events = [];
  /** @type {string | null} */
  cursor = null;
  /** @type {string | undefined} */
  newestId;
  searched = 0;

  /** @param {Query} query @param {Test} matches */
  constructor(query, matches) {
    this.query = query;
    this.matches = matches;
  }

  async loadMore() {
    const [targetRows, searchLimit] = [this.events.length + ROWS_PER_LOAD, this.searched + MAX_SEARCHED_PER_LOAD];
    /** @type {AsyncGenerator<List<StoredEvent>>} */
    const older = pages("events", { ...this.query, limit: 50, cursor: this.cursor });
    for await (const { items, nextCursor } of older) {
      this.newestId ??= items[0]?.id;
      this.events.push(...items.filter(this.matches));
      this.searched += items.length;
      this.cursor = nextCursor;
      if (this.events.length >= targetRows || this.searched >= searchLimit) break;
    }
    return this;
  }

  async hasNewer() {
    /** @type {List<StoredEvent>} */
    const { items } = await get("events", { ...this.query, limit: 1 });
    return items.some((event) => event.id !== this.newestId);
  }
}

/** Converts a local date and time to UTC. @param {string | null} day @param {string} time */
const toTimestamp = (day, time) => (day ? new Date(`${day}T${time}`).toJSON() : null);

/** @param {URLSearchParams} query @param {Seller[]} sellers */
function filters(query, sellers) {
  /** The URL holds the filters, so that a view can be shared. @param {Event} event */
  const onchange = (event) => {
    const chosen = [...new FormData(/** @type {HTMLFormElement} */ (event.currentTarget))];
    location.replace(
      `#/${withQuery("changes", Object.fromEntries(chosen.map(([name, value]) => [name, String(value)])))}`,
    );
  };
  /** @param {string} name */
  const day = (name) => h("input", { name, type: "date", max: "9999-12-31", value: query.get(name) });
  /** @type {[string, string][]} */
  const names = sellers.map(({ sellerId, name }) => [sellerId, name]);
  return h(
    "form",
    { class: "filters", "aria-label": "Filters", onchange, onsubmit: (event) => event.preventDefault() },
    field("Seller", select("seller", [["", "All sellers"], ...names], query.get("seller"))),
    field(
      "Kind of change",
      select(
        "kind",
        KINDS.map(([value, label]) => [value, label]),
        query.get("kind"),
      ),
    ),
    field("From", day("from")),
    field("To", day("to")),
  );
}

/** An edited input ignores its `value` attribute, so set the property. @param {URLSearchParams} query */
function syncFiltersWithUrl(query) {
  for (const control of document.querySelectorAll(".filters [name]")) {
    const filter = /** @type {HTMLInputElement | HTMLSelectElement} */ (control);
    const value = query.get(filter.name) ?? "";
    if (filter.value !== value) filter.value = value;
  }
}

/** @type {Page} */
export function changesPage({ query }) {
  const matches = KINDS.find(([value]) => value === query.get("kind"))?.[2] ?? (() => true);
  const [from, to] = [toTimestamp(query.get("from"), "00:00:00"), toTimestamp(query.get("to"), "23:59:59.999")];
  // A half-typed date can reverse the range, and an API error page would remove the field being edited.
  const isRangeReversed = Boolean(from && to && from > to);
  const read = () => new Feed({ sellerId: query.get("seller"), from, to }, matches).loadMore();
  /** @type {Feed | undefined} */
  let feed;
  /** @type {Seller[] | undefined} */
  let sellers;
  syncFiltersWithUrl(query);

  async function results() {
    let hasNewer = await feed?.hasNewer();
    // Load newer events only on request, so that rows do not move while the user reads them.
    if (!feed || (hasNewer && !feed.events.length && !feed.cursor)) [feed, hasNewer] = [await read(), false];
    const shown = feed;
    const advice = shown.cursor ? "Older events may match." : "Crawl a seller, or widen the filters.";
    return [
      hasNewer &&
        h(
          "div",
          { class: "newer" },
          button("Show newer changes", async () => void (feed = await read())),
        ),
      changesTable(shown.events, empty("No changes found", advice)),
      shown.cursor &&
        h(
          "div",
          { class: "pager" },
          h("span", { class: "detail" }, `Looked through the latest ${pluralise(shown.searched, "event")}`),
          button("Show older", async () => void (await shown.loadMore())),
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
