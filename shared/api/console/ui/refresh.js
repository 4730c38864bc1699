// Follows the refresh of one product to its end, whatever that is.

import { get, hasStatus, path } from "../lib/api.js";
import { moment, sentence } from "../lib/format.js";
import { recall, remember } from "../lib/place.js";
import { refreshButton } from "./commands.js";
import { linkButton, notice } from "./parts.js";
import { waitingNotice } from "./waiting.js";

/** @import { List, Run, Task } from "../types.js" */

/** What the marketplace answered to the requests that have brought nothing so far. @param {Run} run */
async function readErrors({ executionId, errorMessage, warnings }) {
  /** @type {List<Task>} */
  const { items } = await get(path("runs", executionId, "tasks"));
  const errors = items.flatMap(({ status, lastError }) => (status !== "COMPLETED" && lastError) || []);
  return [...new Set(errors.length || warnings.length ? [...errors, ...warnings] : [errorMessage ?? ""])]
    .filter(Boolean)
    .map(sentence)
    .join(" ");
}

/** @param {Run} run @param {string} errors */
function progressNotice(run, errors) {
  const open = linkButton(path("runs", run.executionId), "Open the run");
  if (!run.completedAt) {
    if (run.waiting?.reason === "PAUSED")
      return notice("warn", "The refresh is waiting.", "Nothing is read until crawling is resumed.", open);
    if (run.waiting) return waitingNotice(run.waiting);
    if (errors) return notice("warn", "The refresh is being tried again.", errors, open);
    return notice("info", "Refreshing.", run.expectedEnd && `It should end by ${moment(run.expectedEnd)}.`, open);
  }
  if (run.cancelled) return notice("plain", "The refresh was cancelled.", null, open);
  if (run.status === "FAILED" || run.failedTasks > 0)
    return notice("bad", "The refresh failed.", `${errors} What could not be read keeps its stored value.`, open);
  if (run.warnings.length) return notice("warn", "The refresh ended with a warning.", errors, open);
  return notice(
    "good",
    `Refreshed at ${moment(run.completedAt)}.`,
    "The price comes from the listing, so it was not read.",
  );
}

export class Refresh {
  /** @type {string | undefined} */
  #runId = recall("refresh");
  /** @type {{run: Run, errors: string} | undefined} */
  #latest;

  /** @param {number} itemNo */
  button(itemNo) {
    return refreshButton(itemNo, ({ executionId }) => {
      this.#runId = executionId;
      if (location.hash.endsWith(`/${itemNo}`)) remember("refresh", executionId);
    });
  }

  /** Read it before the product, so that the page never says "refreshed" above the old values. */
  async notice() {
    const id = this.#runId;
    if (!id) return null;
    if (this.#latest?.run.executionId !== id || !this.#latest.run.completedAt) {
      try {
        /** @type {Run} */
        const run = await get(path("runs", id));
        this.#latest = { run, errors: await readErrors(run) };
      } catch (error) {
        if (!hasStatus(error, 404)) throw error;
        this.#runId = undefined;
        return null;
      }
    }
    return progressNotice(this.#latest.run, this.#latest.errors);
  }
}
