// Problems that need an operator, each with the server's advice, the command that fixes it and, where possible, an equivalent button.

import { change, path, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { humanise, number } from "../lib/format.js";
import { crawlButton, jobOutcome, replayAllButton, scheduleStatusButton, testWebhookButton } from "./commands.js";
import { button } from "./controls.js";
import { badge, card, linkButton } from "./parts.js";
import { resyncButton } from "./seller-forms.js";

/** @import { Child, Problem, Status } from "../types.js" */

/** The page of the run or product that the command names, or else the seller's. @param {Problem} problem */
function subjectLink({ sellerId, action }, shownSeller = "") {
  const [, section, id] = /^crawlctl (runs|products) (?:show|tasks|refresh) (\S+)/.exec(action) ?? [];
  if (section && id) return linkButton(path(section, id), section === "runs" ? "Open the run" : "Open the product");
  return sellerId && sellerId !== shownSeller && linkButton(path("sellers", sellerId), "Open the seller");
}

/** A test, and the button for the command if that resumes or replays. @param {string} name @param {string} action */
function destinationActions(name, action) {
  const resume = async () => {
    await change(path("destinations", name), { paused: false });
    return `Resumed ${name}.`;
  };
  const replay = async () =>
    jobOutcome("Replaying", await post(path("destinations", name, "replay"), { status: "FAILED" }), "event");
  return [
    testWebhookButton(name),
    action.startsWith("crawlctl destinations resume ") && button(`Resume ${name}`, resume),
    action.startsWith("crawlctl destinations replay ") && button("Replay all failed", replay),
  ];
}

/** @param {Problem} problem @param {Status} status @param {string} [shownSeller] @returns {Child} */
function problemActions(problem, { deliveries }, shownSeller) {
  const { kind, sellerId, destination, action } = problem;
  const seller = sellerId ?? "";
  // The smallest allowance is available only as the command's last argument.
  const argument = action.split(" ").at(-1) ?? "";
  switch (kind) {
    case "FAILED_RUN":
    case "STALE_SELLER":
      return crawlButton(seller);
    case "HELD_REMOVALS":
      return linkButton(path("sellers", seller), "Review removals");
    case "HELD_PRICES":
      return linkButton(path("sellers", seller), "Review prices");
    case "UNREADABLE_DATA":
    case "FAILING_PRODUCTS":
    case "EMPTY_SELLER":
      return subjectLink(problem, shownSeller) || crawlButton(seller);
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
      if (destination && action.startsWith("crawlctl destinations ")) return destinationActions(destination, action);
      return [testWebhookButton(), replayAllButton(deliveries.failed ? "FAILED" : "WAITING")];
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
    h("p", {}, problem.message),
    h("p", { class: "detail" }, problem.advice),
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
