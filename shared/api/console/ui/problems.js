// Problems that need an operator, each with the command that fixes it and, where possible, an equivalent button.

import { change, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { humanise, number } from "../lib/format.js";
import { crawlButton, replayAllButton, scheduleStatusButton, testWebhookButton } from "./commands.js";
import { button } from "./controls.js";
import { card, linkButton } from "./parts.js";

/** @import { Child, Problem, Status } from "../types.js" */

/** @param {Problem} problem @param {Status} status @returns {Child} */
function problemActions({ kind, sellerId, action }, { deliveries }) {
  const seller = sellerId ?? "";
  // The run's id and the smallest allowance are available only as the command's last argument.
  const argument = action.split(" ").at(-1) ?? "";
  switch (kind) {
    case "FAILED_RUN":
    case "STALE_SELLER":
      return crawlButton(seller);
    case "HELD_REMOVALS":
      return linkButton(path("sellers", seller), "Review removals");
    case "UNREADABLE_DATA":
      return linkButton(path("runs", argument), "Open the run");
    case "FAILED_SCHEDULE":
      return scheduleStatusButton("Activate schedule", seller, "ACTIVE");
    case "ALLOWANCE_TOO_SMALL":
      return button(`Allow ${number(Number(argument))} a day`, async () => {
        await change(path("sellers", seller), { dailyRequests: Number(argument) });
        return `Raised the allowance of ${seller}.`;
      });
    case "FAILING_DELIVERIES":
      return [testWebhookButton(), replayAllButton(deliveries.failed ? "FAILED" : "WAITING")];
    case "LONG_PAUSE":
    case "NO_AGENTS":
      return linkButton("agents", "See the agents");
    default:
      return null;
  }
}

/** @param {Problem[]} problems @param {Status} status */
export function problemsCard(problems, status) {
  const items = problems.map((problem) =>
    h(
      "li",
      { "data-key": `${problem.kind} ${problem.sellerId}` },
      h("div", {}, h("h3", {}, humanise(problem.kind)), h("p", {}, problem.message), h("code", {}, problem.action)),
      h("div", { class: "actions" }, problemActions(problem, status)),
    ),
  );
  return items.length > 0 && card({ title: "Needs attention", tone: "bad" }, h("ul", { class: "problems" }, items));
}
