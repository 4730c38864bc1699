import { get, path, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { NONE, capitalised, dateTime, humanise, number, pluralise } from "../lib/format.js";
import { cancelButton } from "../ui/commands.js";
import { button } from "../ui/controls.js";
import { bar, card, empty, figure, figures, heading, link, sellerLink } from "../ui/parts.js";
import { runDuration, stateBadge } from "../ui/runs.js";
import { Pager, table } from "../ui/table.js";
import { refreshButton } from "./product.js";

/** @import { Page, Run, Task } from "../types.js" */

/**
 * A task can be retried only while its run is open; after that its product can be refreshed.
 * @param {Run} run @param {Task} task
 */
function retryButton(run, { taskId, itemNo, cancelled }) {
  // Its product may never have been read, and the next run takes it up.
  if (cancelled) return null;
  if (run.completedAt) return itemNo !== null && refreshButton(itemNo);
  return button("Retry", async () => {
    await post(path("tasks", taskId, "retry"));
    return "The task is waiting again.";
  });
}

/** @param {Run} run */
function summary(run) {
  const { completedTasks: done, totalTasksCreated: total } = run;
  return figures(
    figure("Tasks ended", [number(done), h("small", {}, ` of ${number(total)}`)], bar("Progress", done, total)),
    figure(
      "Success rate",
      done ? `${Math.floor(run.successRate * 10) / 10}%` : NONE,
      `${pluralise(run.failedTasks, "task")} failed`,
      run.cancelledTasks > 0 && `, ${number(run.cancelledTasks)} cancelled`,
    ),
    figure("Requests", number(run.requests)),
    figure("Duration", runDuration(run), run.completedAt ? `Ended ${dateTime(run.completedAt)}` : "So far"),
  );
}

/** @param {Run} run */
function warningsCard({ warnings, warningCount }) {
  const detail = warningCount > warnings.length && `The first ${warnings.length} of ${number(warningCount)}`;
  const list = h(
    "ul",
    { class: "lines" },
    warnings.map((warning) => h("li", {}, warning)),
  );
  return card({ title: "Warnings", detail }, warnings.length ? list : empty("No warnings"));
}

/** The API lists both kinds under the status `FAILED`. @param {Run} run */
function tasksTitle({ failedTasks, cancelledTasks }) {
  if (!cancelledTasks) return "Failed tasks";
  return failedTasks ? "Failed and cancelled tasks" : "Cancelled tasks";
}

/** @type {Page} */
export function runPage({ id }) {
  /** @type {Pager<Task>} */
  const pager = new Pager(path("runs", id, "tasks"), { status: "FAILED", limit: 20 });
  return async () => {
    /** @type {Run} */
    const run = await get(path("runs", id));
    const { items, controls } = await pager.read();
    const tasks = table(
      items,
      (task) => task.taskId,
      [
        ["Task", (task) => humanise(task.type)],
        ["Item", ({ itemNo }) => (itemNo === null ? NONE : link(path("products", itemNo), itemNo))],
        ["State", stateBadge],
        ["Last error", (task) => task.lastError, "wide"],
        ["Actions", (task) => retryButton(run, task), "buttons"],
      ],
      empty(
        `No ${tasksTitle(run).toLowerCase()}`,
        run.failedTasks + run.cancelledTasks > 0 && "Ended tasks are kept for a week.",
      ),
    );
    return [
      heading(
        `${humanise(run.kind)} run`,
        [stateBadge(run), " ", sellerLink(run.sellerId), ` · started ${dateTime(run.startedAt)} · ${run.executionId}`],
        !run.completedAt && cancelButton(run),
      ),
      run.errorMessage &&
        h("p", { class: run.cancelled ? "notice plain" : "notice bad" }, capitalised(run.errorMessage)),
      summary(run),
      card({ title: tasksTitle(run) }, tasks, controls),
      warningsCard(run),
    ];
  };
}
