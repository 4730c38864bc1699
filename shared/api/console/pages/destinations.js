import { get, getAll } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { cappedCount, dateTime, sentence } from "../lib/format.js";
import { button } from "../ui/controls.js";
import * as forms from "../ui/destination-forms.js";
import {
  DEFAULT_DESTINATION,
  askedWaitEnd,
  deliveriesPath,
  destinationState,
  pauseDestinationButton,
  resumeButton,
  testButton,
} from "../ui/destinations.js";
import { showToCopy } from "../ui/dialogs.js";
import { badge, card, empty, facts, heading, link } from "../ui/parts.js";

/** @import { Destination, FeedPage, Page, Seller } from "../types.js" */

/** @param {Destination["filter"]} filter */
function topics({ on, minDropPercent }) {
  /** @param {string} topic */
  const label = (topic) =>
    (forms.TOPICS[topic] ?? topic) + (topic === "priceDrop" && minDropPercent ? ` of ${minDropPercent}% or more` : "");
  return on ? on.map(label).join(" · ") : "Every product event";
}

/** @param {Destination} destination @param {Seller[]} sellers */
function destinationCard(destination, sellers) {
  const { name, type, url, bus, filter, lag, health, previousSecretUntil } = destination;
  const isAdded = name !== DEFAULT_DESTINATION;
  const state = destinationState(destination);
  const actions = [
    testButton(name, "Test"),
    askedWaitEnd(destination) && resumeButton(name),
    pauseDestinationButton(destination),
    isAdded && forms.editDestinationButton(destination, sellers),
    isAdded && type === "webhook" && forms.rotateSecretButton(destination),
    isAdded && forms.deleteDestinationButton(destination),
  ];
  return card(
    { title: name, detail: forms.TYPES[type] ?? type, actions },
    facts({
      State: [badge(state.tone, state.label), " ", state.detail],
      ...(health.lastError && { "Last error": sentence(health.lastError) }),
      Deliveries: link(deliveriesPath(name), `${cappedCount(lag.waiting)} waiting, ${cappedCount(lag.failed)} failed`),
      Address: url ?? bus ?? (isAdded ? "Not shown, since it is a secret" : "In the crawler's settings"),
      Sellers: filter.sellers?.join(", ") ?? "Every seller",
      Events: topics(filter),
      ...(previousSecretUntil && { "Old secret": `Signs too until ${dateTime(previousSecretUntil)}` }),
    }),
  );
}

function feedCard() {
  const action = async () => {
    /** @type {FeedPage} */
    const { cursor } = await get("feed", { after: "now" });
    showToCopy("The feed's cursor", "Cursor", cursor, "Give it as “after” to read every event from this moment on.");
  };
  const use = [
    "A program can also fetch events, each once and in order, with ",
    h("code", {}, "GET /v1/feed"),
    " or ",
    h("code", {}, "crawlctl events pull"),
    ".",
  ];
  return card({ title: "The feed", detail: use, actions: button("Get a cursor", action, { needs: "read" }) });
}

/** @type {Page} */
export function destinationsPage() {
  /** @type {Seller[] | undefined} */
  let known;
  return async () => {
    const sellers = (known ??= /** @type {Seller[]} */ (await getAll("sellers")));
    /** @type {Destination[]} */
    const destinations = await getAll("destinations");
    return [
      heading(
        "Destinations",
        "Where events are sent. Each has its own filter, order and retries.",
        forms.addDestinationButton(sellers),
      ),
      destinations.map((destination) => destinationCard(destination, sellers)),
      !destinations.length && card({}, empty("No destinations yet", "Events are recorded all the same.")),
      feedCard(),
    ];
  };
}
