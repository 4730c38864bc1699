// Problems that need an operator, each with the server's advice, the command that fixes it and, where possible, an equivalent button.

import { change, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { humanise, number, inOwnWords } from "../lib/format.js";
import { crawlButton, pauseButton, scheduleStatusButton } from "./commands.js";
import { button } from "./controls.js";
import {
  DEFAULT_DESTINATION,
  deliveriesPath,
  pauseDestinationButton,
  replayFailedButton,
  sendWaitingButton,
  testButton,
} from "./destinations.js";
import { badge, card, linkButton } from "./parts.js";
import { resyncButton } from "./seller-commands.js";

/** @import { Child, Problem, Status } from "../types.js" */

/** The page of the run or product that the command names, or else the seller's. @param {Problem} problem */
function subjectLink({ sellerId, action }, shownSeller = "") {
  const [, section, id] = /^crawlctl (runs|products) (?:show|tasks|refresh) (\S+)/.exec(action) ?? [];
  if (section && id) return linkButton(path(section, id), section === "runs" ? "Open the run" : "Open the product");
  return sellerId && sellerId !== shownSeller && linkButton(path("sellers", sellerId), "Open the seller");
}

/** A test, and the button for what the problem's command does. @param {Problem} problem @param {Status} status */
function deliveryActions({ destination, action }, status) {
  if (action === "crawlctl resume --delivery") return pauseButton("delivery", status);
  const name = destination ?? DEFAULT_DESTINATION;
  const isDefault = name === DEFAULT_DESTINATION;
  const mustResume = action.startsWith("crawlctl destinations resume ");
  const hasFailed = isDefault ? status.deliveries.failed > 0 : action.startsWith("crawlctl destinations replay ");
  return [
    testButton(name, isDefault ? "Test webhook" : `Test ${name}`),
    mustResume && pauseDestinationButton({ name, paused: true }, `Resume ${name}`),
    !mustResume && (hasFailed ? replayFailedButton(name) : sendWaitingButton(name)),
    linkButton(deliveriesPath(name), "See deliveries"),
  ];
}

/** @param {Problem} problem @param {Status} status @param {string} [shownSeller] @returns {Child} */
function problemActions(problem, status, shownSeller) {
  const { kind, sellerId, action } = problem;
  const seller = sellerId ?? "";
  // The smallest allowance is available only as the command's last argument.
  const argument = action.split(" ").at(-1) ?? "";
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
      return linkButton("sellers", "See the latest runs");
    case "FAILED_SCHEDULE":
      return scheduleStatusButton("Activate schedule", seller, "ACTIVE");
    case "ALLOWANCE_TOO_SMALL":
      return button(`Allow ${number(Number(argument))} a day`, async () => {
        await change(path("sellers", seller), { dailyRequests: Number(argument) });
        return `Raised the allowance of ${seller}.`;
      });
    case "FAILING_DELIVERIES":
      return deliveryActions(problem, status);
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

/** @param {Problem} problem */
function description(problem) {
  const severity = badge(isCritical(problem) ? "bad" : "warn", humanise(problem.severity));
  return h(
    "div",
    {},
    h("h3", {}, humanise(problem.kind), " ", severity),
    h("p", {}, inOwnWords(problem.message)),
    h("p", { class: "detail" }, inOwnWords(problem.advice)),
    h("code", {}, problem.action),
  );
}

/** @param {Problem[]} problems @param {Status} status @param {string} [shownSeller] The seller whose page this is. */
export function problemsCard(problems, status, shownSeller) {
  const worstFirst = [...problems].sort((one, other) => Number(isCritical(other)) - Number(isCritical(one)));
  const items = worstFirst.map((problem) =>
    h(
      "li",
      { "data-key": `${problem.kind} ${problem.sellerId} ${problem.destination}` },
      description(problem),
      h("div", { class: "actions" }, problemActions(problem, status, shownSeller)),
    ),
  );
  const tone = problems.some(isCritical) ? "bad" : "warn";
  return items.length > 0 && card({ title: "Needs attention", tone }, h("ul", { class: "problems" }, items));
}
