// The forms that add, change and remove a destination, rotate its secret and replay its events.

import { change, get, path, post, remove } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { cappedCount, dateTime } from "../lib/format.js";
import { replay } from "./destinations.js";
import { dialogButton, showToCopy } from "./dialogs.js";
import { checkbox, field, fieldGrid, handleInput, numberInput, select, shownWhen, textInput } from "./fields.js";

/** @import { Child, Destination, Seller } from "../types.js" */

/** @type {Record<string, string>} */
export const TOPICS = {
  created: "New products",
  removed: "Removals",
  price: "Any price change",
  priceDrop: "Price drops",
  stock: "Any stock change",
  soldOut: "Sold out",
  restocked: "Back in stock",
  content: "Other details",
  problem: "Problems",
};
/** @type {Record<string, string>} */
export const TYPES = { webhook: "Webhook", slack: "Slack", bus: "EventBridge bus" };

/** @type {Record<"start" | "sellers" | "topics" | "status", [string, string][]>} */
const CHOICES = {
  start: [
    ["now", "Events from now on"],
    ["catalogue", "The whole catalogue, then events"],
  ],
  sellers: [
    ["", "Every seller"],
    ["some", "Only those chosen"],
  ],
  topics: [
    ["", "Every product event"],
    ["some", "Only those chosen"],
  ],
  status: [
    ["", "Any"],
    ["FAILED", "Failed"],
    ["COMPLETED", "Delivered"],
    ["WAITING", "Waiting"],
  ],
};

/** @param {string} title @param {string} name @param {[string, string][]} choices @param {string[] | null | undefined} chosen */
function checkboxes(title, name, choices, chosen) {
  const boxes = choices.map(([value, label]) => field(label, checkbox(name, Boolean(chosen?.includes(value)), value)));
  return h("div", { class: "choices", role: "group", "aria-label": title }, boxes);
}

/** @param {Seller[]} sellers @param {Destination["filter"]} [filter] */
function filterFields(sellers, filter) {
  // A filter may name a seller that is not registered, and saving must not drop it.
  const ids = new Set([...sellers.map(({ sellerId }) => sellerId), ...(filter?.sellers ?? [])]);
  const smallestDrop = numberInput("minDropPercent", 0, 99, { placeholder: "Any", value: filter?.minDropPercent });
  return [
    field("Sellers", select("sellers", CHOICES.sellers, filter?.sellers ? "some" : "")),
    shownWhen(
      (data) => Boolean(data.get("sellers")),
      checkboxes(
        "Chosen sellers",
        "seller",
        [...ids].map((id) => [id, id]),
        filter?.sellers,
      ),
    ),
    field("Events", select("on", CHOICES.topics, filter?.on ? "some" : "")),
    shownWhen(
      (data) => Boolean(data.get("on")),
      checkboxes("Chosen events", "topic", Object.entries(TOPICS), filter?.on),
    ),
    shownWhen((data) => data.getAll("topic").includes("priceDrop"), field("Smallest drop, in percent", smallestDrop)),
  ];
}

/** @param {FormData} data */
function filterOf(data) {
  /** @param {string} switchName @param {string} name */
  const chosen = (switchName, name) => {
    if (!data.get(switchName)) return undefined;
    // Worded as the API words a refusal, so that the form finds the field.
    if (!data.has(name)) throw new Error(`${switchName} must have at least one ticked`);
    return data.getAll(name).map(String);
  };
  const drop = data.get("minDropPercent");
  return {
    sellers: chosen("sellers", "seller"),
    on: chosen("on", "topic"),
    minDropPercent: drop ? Number(drop) : undefined,
  };
}

/** @typedef {Partial<Destination["filter"]>} Filter */
/** @typedef {Filter["on"]} Choices Nothing stands for all. */

/** @param {Choices} one @param {Choices} other */
const areSame = (one, other) =>
  one && other ? one.length === other.length && one.every((choice) => other.includes(choice)) : !one && !other;

/** `current`, with the boxes that were ticked or unticked since `shown`. @param {Choices} shown @param {Choices} entered @param {Choices} current */
function mergedChoices(shown, entered, current) {
  if (areSame(shown, entered)) return current;
  if (!shown || !entered || !current) return entered;
  const kept = current.filter((choice) => entered.includes(choice) || !shown.includes(choice));
  const merged = new Set([...kept, ...entered.filter((choice) => !shown.includes(choice))]);
  return merged.size ? [...merged] : entered;
}

/**
 * Nothing if it was left alone. The API replaces a filter whole, so what was changed is laid over the one that it has now.
 * @param {Destination} destination As the form showed it. @param {Filter} entered
 */
async function changedFilter({ name, filter: shown }, entered) {
  const isDropChanged = (shown.minDropPercent ?? null) !== (entered.minDropPercent ?? null);
  if (!isDropChanged && areSame(shown.sellers, entered.sellers) && areSame(shown.on, entered.on)) return undefined;
  /** @type {Destination} */
  const { filter: current } = await get(path("destinations", name));
  const on = mergedChoices(shown.on, entered.on, current.on);
  // The API refuses a smallest drop without that topic.
  const keptDrop = on?.includes("priceDrop") ? current.minDropPercent : undefined;
  return {
    sellers: mergedChoices(shown.sellers, entered.sellers, current.sellers),
    on,
    minDropPercent: isDropChanged ? entered.minDropPercent : keptDrop,
  };
}

/** @param {boolean} required @param {string | null} [value] */
function urlInput(required, value) {
  const rule = "must be a web address that starts with https:// or http://";
  return textInput("url", "[Hh][Tt][Tt][Pp][Ss]?://\\S+", rule, { required, value, inputmode: "url" });
}

/** @param {string | null} [value] */
const busField = (value) =>
  field("Bus name", h("input", { name: "bus", required: true, autocomplete: "off", value }), "Works only on AWS.");

/** @param {Destination} destination @param {string} advice */
function showSecret({ name, secret }, advice) {
  if (secret) showToCopy(`The secret of ${name}`, "Signing secret", secret, `It is shown only this once. ${advice}`);
}

/** @param {Seller[]} sellers */
export function addDestinationButton(sellers) {
  const body = () => [
    fieldGrid(field("Name", handleInput("name", 64)), field("Type", select("type", Object.entries(TYPES)))),
    shownWhen((data) => data.get("type") !== "bus", field("URL", urlInput(true))),
    shownWhen((data) => data.get("type") === "bus", busField()),
    filterFields(sellers),
    field("Start with", select("start", CHOICES.start)),
  ];
  /** @param {Record<string, string>} values @param {FormData} data */
  const submit = async ({ name, type, url, bus, start }, data) => {
    const added = await post("destinations", { name, type, url, bus, start, filter: filterOf(data) });
    showSecret(added, "Your receiver verifies each request with it.");
    return `Added ${name}.`;
  };
  const form = { title: "Add a destination", body, submitLabel: "Add destination", submit };
  return dialogButton("Add destination", form, { class: "primary" });
}

/** @param {Destination} destination @returns {Child} */
function addressField({ type, url, bus }) {
  if (type === "bus") return busField(bus);
  if (type === "slack") return field("URL", urlInput(false), "It is never shown. Leave this empty to keep it.");
  return field("URL", urlInput(true, url), "A password in it is not shown, and is kept unless you change the URL.");
}

/** @param {Destination} destination @param {Seller[]} sellers */
export function editDestinationButton(destination, sellers) {
  const { name } = destination;
  /** @param {Record<string, string>} values @param {FormData} data */
  const submit = async ({ url, bus }, data) => {
    const filter = await changedFilter(destination, filterOf(data));
    await change(path("destinations", name), {
      url: url && url !== destination.url ? url : undefined,
      bus: bus !== destination.bus ? bus : undefined,
      filter,
    });
    return filter ? `Saved ${name}. The filter applies to later events.` : `Saved ${name}.`;
  };
  const body = () => [addressField(destination), filterFields(sellers, destination.filter)];
  return dialogButton("Edit", { title: `Edit ${name}`, body, submitLabel: "Save", submit });
}

/** @param {Destination} destination */
export function rotateSecretButton({ name, previousSecretUntil }) {
  const body = () => [
    h(
      "p",
      {},
      "Requests are signed with both secrets for a while, so that the receiver can change over without a gap.",
    ),
    previousSecretUntil &&
      h("p", {}, "Earlier secrets go on signing until their own overlap ends, or this one if that is sooner."),
    field(
      "Hours of overlap",
      numberInput("overlapHours", 0, 720, { required: true, value: 24 }),
      "With 0, every earlier secret stops at once.",
    ),
  ];
  /** @param {Record<string, string>} values */
  const submit = async ({ overlapHours }) => {
    /** @type {Destination} */
    const rotated = await post(path("destinations", name, "rotate-secret"), { overlapHours: Number(overlapHours) });
    const until = rotated.previousSecretUntil;
    showSecret(rotated, until ? `The old one signs too until ${dateTime(until)}.` : "The old one no longer signs.");
  };
  const form = {
    title: `Rotate the secret of ${name}?`,
    body,
    submitLabel: "Rotate secret",
    isDestructive: true,
    submit,
  };
  return dialogButton("Rotate secret", form);
}

/** @param {Destination} destination */
export function deleteDestinationButton({ name, lag }) {
  const submit = async () => {
    await remove(path("destinations", name));
    return `Deleted ${name}.`;
  };
  const body = () =>
    h(
      "p",
      {},
      `It gets nothing more, not even what is waiting for it (${cappedCount(lag.waiting)} now). To stop it for a while, pause it instead.`,
    );
  const form = { title: `Delete ${name}?`, body, submitLabel: "Delete destination", isDestructive: true, submit };
  return dialogButton("Delete", form, { class: "danger" });
}

/** @param {string} name @param {Seller[]} sellers */
export function replayButton(name, sellers) {
  /** @param {string} name */
  const time = (name) =>
    h("input", { name, type: "datetime-local", max: "9999-12-31T23:59", "data-rule": "must be a whole date and time" });
  /** @type {[string, string][]} */
  const ids = sellers.map(({ sellerId }) => [sellerId, sellerId]);
  const body = () => [
    h("p", {}, "Events that match all of these are sent again, with the same ids and versions."),
    fieldGrid(
      field("Status", select("status", CHOICES.status)),
      field("Seller", select("sellerId", [["", "Any"], ...ids])),
      field("From", time("from")),
      field("To", time("to")),
    ),
  ];
  /** @param {Record<string, string>} values */
  const submit = ({ status, sellerId, from, to }) => {
    if (!(status || sellerId || from || to))
      throw new Error("Choose a status, a seller or a time, so that no slip replays everything.");
    if (from && to && from > to) throw new Error("from must not be later than To");
    return replay(name, {
      status: status || undefined,
      sellerId: sellerId || undefined,
      from: from ? new Date(from).toJSON() : undefined,
      to: to ? new Date(`${to}:59.999`).toJSON() : undefined,
    });
  };
  return dialogButton("Replay events", { title: `Replay events to ${name}`, body, submitLabel: "Replay", submit });
}
