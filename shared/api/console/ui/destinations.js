// A destination's state in words, and the commands that get its events moving.

import { change, get, path, post, withQuery } from "../lib/api.js";
import { cappedCount, moment, pluralise } from "../lib/format.js";
import { jobOutcome } from "./commands.js";
import { button, warning } from "./controls.js";
import { timeElement } from "./parts.js";

/** @import { Child, Destination, Job, Outcome, SampleOutcome, Tone } from "../types.js" */

/** The one in the settings. */
export const DEFAULT_DESTINATION = "default";

/** @param {string} name */
export const deliveriesPath = (name) => withQuery("deliveries", { destination: name });

/** The end of a wait that the receiver asked for, unless a pause holds its events anyway. @param {Destination} destination */
export const askedWaitEnd = ({ health: { status, waitingUntil } }) =>
  status === "GONE" || status === "PAUSED" ? null : waitingUntil;

/**
 * The API's `UP` only means that no outage is known, so good news is given only when nothing is left to send.
 * @param {Destination} destination @returns {{tone: Tone, label: string, detail: Child}}
 */
export function destinationState({ health: { status, downSince, lastError, waitingUntil }, lag }) {
  if (status === "GONE") return { tone: "bad", label: "Gone", detail: "It answered 410, and is paused" };
  if (status === "PAUSED") return { tone: "warn", label: "Paused", detail: "Its events are kept" };
  if (waitingUntil)
    return {
      tone: status === "DOWN" ? "bad" : "warn",
      label: "Waiting",
      detail: `It asked to be sent nothing until ${moment(waitingUntil)}`,
    };
  if (status === "DOWN") return { tone: "bad", label: "Down", detail: ["Went down ", timeElement(downSince)] };
  if (lastError) return { tone: "bad", label: "Failing", detail: lag.waiting > 0 && "Trying again" };
  if (lag.waiting > 0)
    return {
      tone: "info",
      label: "Sending",
      detail: ["Not yet accepted", lag.waitingSince && ["; one is from ", timeElement(lag.waitingSince)]],
    };
  if (lag.isReadingCatalogue) return { tone: "info", label: "Starting", detail: "Lining up the catalogue" };
  if (lag.failed > 0) return { tone: "warn", label: "Missing events", detail: "Failed ones need a replay" };
  if (lag.unfiltered > 0)
    return { tone: "info", label: "Catching up", detail: `${pluralise(lag.unfiltered, "event")} to filter` };
  return { tone: "good", label: "Up to date", detail: "Nothing is left to send" };
}

/** @param {string} name @param {string} label */
export function testButton(name, label) {
  const action = async () => {
    /** @type {SampleOutcome} */
    const { delivered, answer } = await post(path("destinations", name, "test"));
    if (!delivered) throw new Error(`The sample was not delivered: ${answer}`);
    return `The sample was delivered: ${answer}`;
  };
  return button(label, action);
}

/** @param {{name: string, paused: boolean}} destination */
export function pauseDestinationButton({ name, paused }, label = paused ? "Resume" : "Pause") {
  const action = async () => {
    await change(path("destinations", name), { paused: !paused });
    return paused ? `Resumed ${name}.` : `Paused ${name}. Its events are kept.`;
  };
  return button(label, action, { class: paused ? "primary" : null });
}

/** Ends a pause, or a wait that the receiver asked for. @param {string} name @param {string} [label] */
export const resumeButton = (name, label) => pauseDestinationButton({ name, paused: true }, label);

/** Why nothing would go out now, if there is a reason. @param {Destination} destination */
function obstacle({ paused, health }) {
  if (paused || health.status === "PAUSED") return "is paused: nothing goes out until it is resumed";
  const until = health.waitingUntil;
  return until && `has asked for time: nothing goes out until ${moment(until)}, unless it is resumed`;
}

/** @param {string} name @param {string} text What was lined up. @returns {Promise<Outcome>} */
export async function unlessPaused(name, text) {
  const reason = await get(path("destinations", name)).then(obstacle, () => null);
  // Whether the receiver takes them is not known yet, so this is no good news.
  return reason ? warning(`${text} But ${name} ${reason}.`) : { tone: "info", text };
}

/** @param {string} name @param {object} filter */
export async function replay(name, filter) {
  /** @type {Job} */
  const job = await post(path("destinations", name, "replay"), filter);
  if (job.done && !job.count)
    return warning("No event was lined up again: none matches, or those that do are on their way already.");
  return unlessPaused(name, jobOutcome("Replaying", job, "event"));
}

/** @param {string} name */
export const replayFailedButton = (name) => button("Replay all failed", () => replay(name, { status: "FAILED" }));

/** @param {string} name */
export function sendWaitingButton(name) {
  return button("Send waiting now", async () => {
    // The replay's own count may leave out events that are in flight, which the Waiting figure includes.
    /** @type {Destination} */
    const { lag } = await get(path("destinations", name));
    await post(path("destinations", name, "replay"), { status: "WAITING" });
    if (!lag.waiting) return { tone: "info", text: "Nothing was waiting." };
    return unlessPaused(name, `Sending ${cappedCount(lag.waiting)} waiting event${lag.waiting === 1 ? "" : "s"}.`);
  });
}
