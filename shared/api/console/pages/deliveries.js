import { get, getAll, path, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { cappedCount, humanise, moment, number, pluralise, sentence } from "../lib/format.js";
import { deliverySubjects } from "../lib/lookups.js";
import { button } from "../ui/controls.js";
import { replayButton } from "../ui/destination-forms.js";
import * as commands from "../ui/destinations.js";
import { pageField, select } from "../ui/fields.js";
import { filterForm, syncFilters } from "../ui/filters.js";
import * as ui from "../ui/parts.js";
import { Pager, table } from "../ui/table.js";

/** @import { Delivery, Destination, List, Page, Paged, Seller, Status } from "../types.js" */
/** @import { Column } from "../ui/table.js" */

const { DEFAULT_DESTINATION } = commands;

/** @param {Delivery["attempts"][number]} attempt */
function attemptLine({ at, status, delivered, durationMs }) {
  const answer = status ? `HTTP ${status}` : delivered ? "accepted" : "no answer";
  return h(
    "li",
    {},
    `${moment(at)} · `,
    h("span", { class: !delivered && "alarm" }, answer),
    ` · ${number(durationMs)} ms`,
  );
}

/** @param {Delivery} delivery */
function attempts({ attempts, lastError, status }) {
  if (!attempts.length)
    return lastError
      ? sentence(lastError)
      : h("span", { class: "detail" }, status === "COMPLETED" ? "Not recorded" : "None has ended");
  const list = h("ul", { class: "detail" }, attempts.map(attemptLine));
  return [
    status !== "COMPLETED" && lastError && h("div", {}, sentence(lastError)),
    attempts.length > 1 ? h("details", {}, h("summary", {}, pluralise(attempts.length, "attempt")), list) : list,
  ];
}

/** @param {Delivery} delivery @param {Destination} destination */
function due({ status, nextAttemptAt }, { paused, health }) {
  if (status === "SENDING") return ui.badge("info", "Awaiting an answer");
  if (paused || health.status === "PAUSED") return "Once resumed";
  if (health.waitingUntil) return `After ${moment(health.waitingUntil)}`;
  if (health.status === "DOWN") return "Once it is up";
  return nextAttemptAt && Date.parse(nextAttemptAt) > Date.now() + 5_000 ? ui.timeElement(nextAttemptAt) : "Now";
}

/** Only the default destination can be sent a single event again. @param {Delivery} delivery */
function replayOneButton({ eventId, version, itemNo }) {
  return button("Replay", async () => {
    await post(path("events", eventId, "replay"));
    return commands.unlessPaused(DEFAULT_DESTINATION, `Replaying version ${version} of ${itemNo}.`);
  });
}

/**
 * The counts and the lists are read at different moments, and must not contradict each other.
 * @param {Destination} destination @param {Delivery[]} open @param {Delivery[]} failed @returns {Destination}
 */
function agreeingWith(destination, open, failed) {
  const { lag } = destination;
  return {
    ...destination,
    lag: { ...lag, waiting: Math.max(lag.waiting, open.length), failed: Math.max(lag.failed, failed.length) },
  };
}

/** @param {Destination} destination */
function summary(destination) {
  const { tone, label, detail } = commands.destinationState(destination);
  const { waiting, failed, unfiltered } = destination.lag;
  return ui.figures(
    ui.figure("State", h("span", { class: tone === "bad" && "alarm" }, label), detail),
    ui.figure(
      "Waiting",
      cappedCount(waiting),
      unfiltered > 0 && `And ${number(unfiltered)} not yet put through its filter`,
    ),
    ui.figure("Failed", cappedCount(failed)),
  );
}

/** Returns the function that reads and draws one destination's deliveries. @param {string} name */
function deliveryLists(name) {
  const route = path("destinations", name, "deliveries");
  /** @type {Record<"failed" | "waiting" | "delivered", Pager<Delivery>>} */
  const pagers = {
    failed: new Pager(route, { status: "FAILED", limit: 20 }),
    waiting: new Pager(route, { status: "WAITING", limit: 10 }),
    // These are picked out of all events, of which thousands may be waiting.
    delivered: new Pager(route, { status: "COMPLETED", limit: 10 }, { showsEmptyPages: true }),
  };
  const subjects = deliverySubjects();
  /** @param {Delivery} row */
  const eventOf = (row) => {
    const type = subjects.of(row)?.type;
    return ui.byline(null, type && humanise(type), `Version ${row.version}`, ui.timeElement(row.createdAt));
  };
  /** @param {Paged<Delivery>} page @param {Column<Delivery>[]} more @param {string} whenEmpty */
  const list = ({ items, controls }, more, whenEmpty) => [
    table(
      items,
      (row) => row.eventId,
      [
        [
          "Event",
          (row) =>
            ui.twoLines(ui.productLink({ itemNo: row.itemNo, name: subjects.of(row)?.name ?? null }), eventOf(row)),
          "wide",
        ],
        ["Attempts", attempts, "wide"],
        ...more,
      ],
      ui.empty(whenEmpty),
    ),
    controls,
  ];

  /** @param {Destination} counted */
  return async (counted) => {
    const [failed, waiting, delivered] = await Promise.all([
      pagers.failed.read(),
      pagers.waiting.read(),
      pagers.delivered.read(),
    ]);
    // The API counts an event that is in flight as waiting, but lists it apart.
    /** @type {List<Delivery>} */
    const sending = await get(route, { status: "SENDING", limit: 20 });
    const open = [...new Map([...sending.items, ...waiting.items].map((row) => [row.eventId, row])).values()];
    await subjects.load([...failed.items, ...open, ...delivered.items]);
    const destination = agreeingWith(counted, open, failed.items);
    const { lag, health, paused } = destination;
    const hurry = commands.askedWaitEnd(destination)
      ? commands.resumeButton(name)
      : lag.waiting > 0 && !paused && health.status !== "PAUSED" && commands.sendWaitingButton(name);
    /** @type {Column<Delivery>[]} */
    const replayColumn = name === DEFAULT_DESTINATION ? [["Actions", replayOneButton, "buttons"]] : [];
    return [
      health.lastError && ui.notice("bad", "The last delivery failed.", sentence(health.lastError)),
      summary(destination),
      ui.card(
        {
          title: "Failed",
          detail: "These are sent again only if you ask.",
          actions: failed.items.length > 0 && commands.replayFailedButton(name),
        },
        list(
          failed,
          replayColumn,
          lag.failed ? `${pluralise(lag.failed, "event")} failed a moment ago` : "No failed deliveries",
        ),
      ),
      ui.card(
        { title: "Waiting", actions: hurry },
        list(
          { ...waiting, items: open },
          [["Due", (row) => due(row, destination), "number"]],
          lag.waiting ? `${pluralise(lag.waiting, "event")} on the way` : "Nothing is waiting",
        ),
      ),
      ui.card(
        { title: "Delivered" },
        list(
          delivered,
          [["Sent", (row) => ui.timeElement(row.sentAt), "number"]],
          delivered.controls ? "None of the events on this page has been delivered" : "Nothing has been delivered",
        ),
      ),
    ];
  };
}

/** @param {string | null} name @param {Status} status */
function noDestination(name, { deliveries }) {
  const see = ui.link("destinations", "See the destinations");
  if (name && name !== DEFAULT_DESTINATION) return ui.empty("No such destination", see);
  const kept =
    deliveries.waiting > 0 && `Events kept for a webhook in the settings: ${cappedCount(deliveries.waiting)}. `;
  return ui.empty("No destination is set", [kept, see]);
}

/** @type {Page} */
export function deliveriesPage({ query }) {
  let name = query.get("destination");
  /** @type {ReturnType<typeof deliveryLists> | undefined} */
  let lists;
  /** @type {Seller[] | undefined} */
  let sellers;
  syncFilters(query);
  return async (status) => {
    sellers ??= /** @type {Seller[]} */ (await getAll("sellers"));
    /** @type {Destination[]} */
    const destinations = await getAll("destinations");
    name ??= destinations[0]?.name ?? null;
    const destination = destinations.find((candidate) => candidate.name === name);
    const detail = "Events on their way to a destination. A replay keeps the event's id and version.";
    if (!destination) return [ui.heading("Deliveries", detail), ui.card({}, noDestination(name, status))];
    lists ??= deliveryLists(destination.name);
    const choice = select(
      "destination",
      destinations.map(({ name }) => [name, name]),
      name,
    );
    return [
      ui.heading(
        "Deliveries",
        detail,
        commands.testButton(destination.name, `Test ${destination.type}`),
        replayButton(destination.name, sellers),
        commands.pauseDestinationButton(destination, destination.paused ? "Resume delivery" : "Pause delivery"),
      ),
      filterForm("deliveries", pageField("Destination", choice)),
      await lists(destination),
    ];
  };
}
