// The commands that more than one page offers.

import { change, path, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { pluralise } from "../lib/format.js";
import { button, dialogButton } from "./controls.js";

/** @import { Job, Run, SampleOutcome, Status } from "../types.js" */

/** @param {string} verb @param {Job} job @param {string} noun */
export function jobOutcome(verb, { count, done }, noun) {
  return `${verb} ${pluralise(count, noun)}${done ? "." : " so far; the rest goes on in the background."}`;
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

/** @param {string} sellerId */
export function crawlButton(sellerId) {
  return button("Crawl now", async () => {
    await post(path("sellers", sellerId, "runs"));
    return `Crawling ${sellerId}.`;
  });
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
    return `The schedule of ${sellerId} is ${status === "ACTIVE" ? "on" : "off"}.`;
  });
}

/** @param {string} [destination] Without it, the one in the settings. */
export function testWebhookButton(destination) {
  return button(destination ? `Test ${destination}` : "Test webhook", async () => {
    /** @type {SampleOutcome} */
    const { delivered, answer } = await post(destination ? path("destinations", destination, "test") : "webhook/test");
    if (!delivered) throw new Error(`The sample was not delivered: ${answer}`);
    return `The sample was delivered: ${answer}`;
  });
}

/** @param {"FAILED" | "WAITING"} status */
export function replayAllButton(status) {
  const action = async () => jobOutcome("Replaying", await post("events/replay", { status }), "event");
  return button(status === "FAILED" ? "Replay all failed" : "Send waiting now", action);
}
