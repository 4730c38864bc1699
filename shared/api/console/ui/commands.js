// The crawling commands that more than one page offers.

import { change, get, path, post, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { moment, pluralise } from "../lib/format.js";
import { button, warning } from "./controls.js";
import { dialogButton } from "./dialogs.js";

/** @import { Job, Outcome, Run, Status } from "../types.js" */

/** @param {string} verb @param {Job} job @param {string} noun */
export function jobOutcome(verb, { count, done }, noun) {
  return `${verb} ${pluralise(count, noun)}${done ? "." : " so far; the rest goes on in the background."}`;
}

/** @param {Status} status */
export const activePoolPause = ({ poolPause }) =>
  poolPause && Date.parse(poolPause.until) > Date.now() ? poolPause : null;

/** Why no request would leave now, if there is a reason. @param {Status} status */
function obstacle(status) {
  const pause = activePoolPause(status);
  if (status.crawlPaused) return "crawling is paused: nothing will be read until it is resumed";
  if (pause)
    return `the crawler is backing off from the marketplace: nothing will be read before ${moment(pause.until)}`;
  if (status.budget.perHour === 0) return "every agent is suspended or blocked: nothing will be read until one returns";
  return status.waiting?.reason === "BUDGET" && "this hour's request budget is spent, so it may have to wait";
}

/**
 * The outcome of a command that asks for reads, which says so if they cannot start.
 * @param {string} done What was done, without a full stop. @param {Outcome} otherwise @returns {Promise<Outcome>}
 */
export async function unlessHeldUp(done, otherwise = `${done}.`) {
  // The command has worked, whatever becomes of this question.
  const reason = await get("status").then(obstacle, () => false);
  return reason ? warning(`${done}, but ${reason}.`) : otherwise;
}

/**
 * Pausing loses nothing and may be urgent, so it needs no confirmation.
 * @param {"crawl" | "delivery"} target @param {Status} status
 */
export function pauseButton(target, status) {
  const isPaused = status[`${target}Paused`];
  const action = async () => {
    await change("status", { [`${target}Paused`]: !isPaused });
  };
  const label = `${isPaused ? "Resume" : "Pause"} ${target === "crawl" ? "crawling" : "delivery"}`;
  return button(label, action, { class: isPaused ? "primary" : "danger" });
}

/** @param {string} sellerId @param {"full" | "listing"} kind @param {string} underWay */
async function startRun(sellerId, kind, underWay) {
  const { status } = await send("POST", path("sellers", sellerId, "runs"), { kind });
  if (status === 200) return warning(`No run was started, since one of ${sellerId} is open already.`);
  return unlessHeldUp(`The run of ${sellerId} is queued`, underWay);
}

/** @param {string} sellerId */
export const crawlButton = (sellerId) => button("Crawl now", () => startRun(sellerId, "full", `Crawling ${sellerId}.`));

/** @param {string} sellerId */
export function listingButton(sellerId) {
  const action = () => startRun(sellerId, "listing", `Reading the listing of ${sellerId}, for prices and presence.`);
  return button("Read listing only", action, { title: "Prices and presence, for a few requests. Stock is not read." });
}

/** @param {number} itemNo @param {(run: Run) => void} follow Shows how the refresh goes. */
export function refreshButton(itemNo, follow) {
  const action = async () => {
    follow(await post(path("products", itemNo, "refresh")));
    return unlessHeldUp("The refresh is queued", {
      tone: "info",
      text: `The detail and stock of ${itemNo} will be read next.`,
    });
  };
  return button("Refresh", action, { needs: "shop" });
}

/** @param {Run} run */
export function cancelButton({ executionId, sellerId }) {
  const submit = async () => {
    await post(path("runs", executionId, "cancel"));
    return `Cancelled the run of ${sellerId}.`;
  };
  const body = () => h("p", {}, "Its unfinished tasks send no request. What it has read so far is kept.");
  const form = {
    title: `Cancel the run of ${sellerId}?`,
    body,
    submitLabel: "Cancel run",
    isDestructive: true,
    submit,
  };
  return dialogButton("Cancel run", form, { class: "danger" });
}

/** @param {string} label @param {string} sellerId @param {"ACTIVE" | "INACTIVE"} status */
export function scheduleStatusButton(label, sellerId, status) {
  return button(label, async () => {
    await change(path("sellers", sellerId, "schedule"), { status });
    return status === "ACTIVE"
      ? unlessHeldUp(`The schedule of ${sellerId} is on`)
      : `The schedule of ${sellerId} is off.`;
  });
}
