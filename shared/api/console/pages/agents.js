import { change, get, getAll, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { countingDayStart, number } from "../lib/format.js";
import { button } from "../ui/controls.js";
import { bar, card, figure, figures, heading, statusBadge, timeElement, twoLines } from "../ui/parts.js";
import { table } from "../ui/table.js";

/** @import { Agent, AgentStats, Page } from "../types.js" */

/** @param {Agent} agent */
function blockButton({ userAgentId: id, status }) {
  const [label, next] = status === "BLOCKED" ? ["Unblock", "ACTIVE"] : ["Block", "BLOCKED"];
  const action = async () => {
    await change(path("agents", id), { status: next });
    return `${label}ed agent ${id}.`;
  };
  return button(label, action, { "aria-label": `${label} agent ${id}` });
}

/** @param {Agent} agent */
function health({ userAgentId, healthScore: score }) {
  const poor = score < 30 ? "bad" : "warn";
  return h(
    "div",
    { class: "gauge" },
    bar(`Health of agent ${userAgentId}`, score, 100, score < 70 ? poor : "good"),
    score,
  );
}

/** @param {Agent} agent */
function state({ status, suspendedUntil }) {
  return twoLines(statusBadge(status), status === "SUSPENDED" && ["Returns ", timeElement(suspendedUntil, "later")]);
}

/** @param {Agent} agent */
function name({ userAgentId, userAgent }) {
  return twoLines(
    h("strong", {}, `Agent ${userAgentId}`),
    h("span", { class: "clipped", title: userAgent }, userAgent),
  );
}

/** @type {Page} */
export const agentsPage = () => async () => {
  /** @type {[Agent[], AgentStats]} */
  const [agents, stats] = await Promise.all([getAll("agents"), get("agents/stats")]);
  return [
    heading("Agents", "Each has its own guest token and its own share of the request budget."),
    figures(
      figure("Available", [stats.availableAgents, h("small", {}, ` of ${stats.totalAgents}`)]),
      figure("Suspended", stats.suspendedAgents, "They return by themselves"),
      figure("Blocked", stats.blockedAgents, "Until you unblock them"),
      figure("Average health", number(stats.avgHealthScore), `Lowest ${stats.minHealthScore}`),
    ),
    card(
      {},
      table(agents, (agent) => agent.userAgentId, [
        ["Agent", name, "wide"],
        ["Status", state],
        ["Health", health],
        ["Last hour", (agent) => number(agent.requestsLastHour), "number"],
        [`Since ${countingDayStart()}`, (agent) => number(agent.requestsPerDay), "number"],
        ["Last used", (agent) => timeElement(agent.lastUsedAt), "number"],
        ["Actions", blockButton, "buttons"],
      ]),
    ),
  ];
};
