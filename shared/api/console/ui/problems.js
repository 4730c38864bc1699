// Problems that need an operator, each with the server's advice, the command that fixes it and, where possible, an equivalent button.

import { change, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { dateTime, humanise, inOwnWords, number } from "../lib/format.js";
import { crawlButton, pauseButton, scheduleStatusButton } from "./commands.js";
import { button } from "./controls.js";
import {
  DEFAULT_DESTINATION,
  askedWaitEnd,
  deliveriesPath,
  replayFailedButton,
  resumeButton,
  sendWaitingButton,
  testButton,
} from "./destinations.js";
import { badge, card, linkButton } from "./parts.js";
import { resyncButton } from "./seller-commands.js";

/** @import { Child, Destination, Problem, Status } from "../types.js" */
/** @typedef {{shownSeller?: string, destinations?: Destination[]}} Context `shownSeller` is the one whose page this is. */

/** The page of the run or product that it is about, or else the seller's. @param {Problem} problem */
function subjectLink({ sellerId, details }, shownSeller = "") {
  if (details && "executionId" in details && details.executionId)
    return linkButton(path("runs", details.executionId), "Open the run");
  const itemNo = details?.reason === "failingProducts" && details.itemNos[0];
  if (itemNo) return linkButton(path("products", itemNo), "Open the product");
  return sellerId && sellerId !== shownSeller && linkButton(path("sellers", sellerId), "Open the seller");
}

/**
 * A test, and the button that gets its events moving.
 * @param {Problem} problem @param {Status} status @param {Destination[]} destinations
 */
function deliveryActions({ destination, details }, status, destinations) {
  const reason = details?.reason;
  if (reason === "deliveriesPaused") return pauseButton("delivery", status);
  const name = destination ?? DEFAULT_DESTINATION;
  const isDefault = name === DEFAULT_DESTINATION;
  const hasAskedForTime = destinations.some((one) => one.name === name && askedWaitEnd(one));
  const mustResume = hasAskedForTime || reason === "destinationGone" || reason === "destinationPaused";
  const hasFailed = isDefault ? status.deliveries.failed > 0 : reason === "failedEvents";
  return [
    testButton(name, isDefault ? "Test webhook" : `Test ${name}`),
    mustResume && resumeButton(name, `Resume ${name}`),
    !mustResume && (hasFailed ? replayFailedButton(name) : sendWaitingButton(name)),
    linkButton(deliveriesPath(name), "See deliveries"),
  ];
}

/** @param {string} sellerId @param {number} dailyRequests */
function allowButton(sellerId, dailyRequests) {
  return button(`Allow ${number(dailyRequests)} a day`, async () => {
    await change(path("sellers", sellerId), { dailyRequests });
    return `Raised the allowance of ${sellerId}.`;
  });
}

/** @param {Problem} problem @param {Status} status @param {Context} context @returns {Child} */
function problemActions(problem, status, { shownSeller, destinations = [] }) {
  const { kind, sellerId, details } = problem;
  const seller = sellerId ?? "";
  switch (kind) {
    case "FAILED_RUN":
    case "STALE_SELLER":
    case "SELLER_AWAY":
      return crawlButton(seller);
    case "HELD_REMOVALS":
      return linkButton(path("sellers", seller), "Review removals");
    case "HELD_PRICES":
      return linkButton(path("sellers", seller), "Review prices");
    case "UNREADABLE_DATA":
    case "FAILING_PRODUCTS":
    case "EMPTY_SELLER":
      return subjectLink(problem, shownSeller) || crawlButton(seller);
    case "UNWATCHED_PRODUCTS":
      return subjectLink(problem, shownSeller);
    case "RESTORED":
      return resyncButton(seller);
    case "STORAGE_TROUBLE":
    case "MARKETPLACE_DOWN":
      return linkButton("sellers", "See the latest runs");
    case "FAILED_SCHEDULE":
      return scheduleStatusButton("Activate schedule", seller, "ACTIVE");
    case "ALLOWANCE_TOO_SMALL":
      return details?.reason === "allowanceTooSmall" && allowButton(seller, details.smallest);
    case "FAILING_DELIVERIES":
      return deliveryActions(problem, status, destinations);
    case "OVERCOMMITTED":
      return linkButton("sellers", "See the allowances");
    case "LONG_PAUSE":
    case "NO_AGENTS":
      return linkButton("agents", "See the agents");
    default:
      return null;
  }
}

/** @param {Problem} problem */
const isCritical = ({ severity }) => severity === "CRITICAL";

/** The server's message will do unless it holds a time, a request's error or the API's name for a field. @param {Problem} problem */
function messageOf({ details, message, sellerId, destination }) {
  const to = destination && destination !== DEFAULT_DESTINATION ? ` to ${destination}` : "";
  switch (details?.reason) {
    case "silentRelay":
      return `The relay has not run since ${dateTime(details.since)}`;
    case "marketplaceDown":
      return `The marketplace has not worked since ${dateTime(details.since)}: ${inOwnWords(details.cause)}`;
    case "longRefusal":
    case "longOutage":
      return `Requests are paused from ${dateTime(details.since)} until ${dateTime(details.until)}: ${inOwnWords(details.cause)}`;
    case "destinationPaused":
    case "deliveriesPaused":
      return `Delivery${to} is paused, and events have been waiting since ${dateTime(details.since)}`;
    case "destinationDown":
      return `No event has gone out${to} since ${dateTime(details.since)}: ${details.cause}`;
    case "restored":
      return `The data was restored at ${dateTime(details.at)}, and ${sellerId} has not been resynced since`;
    case "failedRun":
      return `The last run of ${sellerId} failed: ${inOwnWords(details.cause)}`;
    case "allowanceTooSmall":
      return `${sellerId} has outgrown its requests a day; the smallest that would do is ${number(details.smallest)}`;
    default:
      return message;
  }
}

/** @param {Problem} problem */
function description(problem) {
  const severity = badge(isCritical(problem) ? "bad" : "warn", humanise(problem.severity));
  return h(
    "div",
    {},
    h("h3", {}, humanise(problem.kind), " ", severity),
    h("p", {}, messageOf(problem)),
    h("p", { class: "detail" }, problem.advice),
    h("code", {}, problem.action),
  );
}

/** @param {Problem[]} problems @param {Status} status @param {Context} context */
export function problemsCard(problems, status, context) {
  const worstFirst = [...problems].sort((one, other) => Number(isCritical(other)) - Number(isCritical(one)));
  const items = worstFirst.map((problem) =>
    h(
      "li",
      { "data-key": `${problem.kind} ${problem.sellerId} ${problem.destination}` },
      description(problem),
      h("div", { class: "actions" }, problemActions(problem, status, context)),
    ),
  );
  const tone = problems.some(isCritical) ? "bad" : "warn";
  return items.length > 0 && card({ title: "Needs attention", tone }, h("ul", { class: "problems" }, items));
}
