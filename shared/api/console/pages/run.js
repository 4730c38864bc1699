import { get, path, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { NONE, dateTime, humanise, number, pluralise, sentence, inOwnWords } from "../lib/format.js";
import { cancelButton, refreshButton, unlessHeldUp } from "../ui/commands.js";
import { button } from "../ui/controls.js";
import { bar, card, empty, figure, figures, heading, link, linkButton, notice, sellerLink } from "../ui/parts.js";
import { runDuration, stateBadge } from "../ui/runs.js";
import { Pager, table } from "../ui/table.js";
import { expectedEndFigure, waitingNotice } from "../ui/waiting.js";

/** @import { Page, Run, Status, Task } from "../types.js" */

/** @param {Run} run */
const openRun = ({ executionId }) => location.assign(`#/${path("runs", executionId)}`);

/**
 * A task can be retried only while its run is open; after that its product can be refreshed.
 * @param {Run} run @param {Task} task
 */
function retryButton(run, { taskId, itemNo, cancelled }) {
  // Its product may never have been read, and the next run takes it up.
  if (cancelled) return null;
  if (run.completedAt) return itemNo !== null && refreshButton(itemNo, openRun);
  return button("Retry", async () => {
    await post(path("tasks", taskId, "retry"));
    return unlessHeldUp("The task is waiting again");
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
    !run.completedAt && expectedEndFigure(run, "It cannot be told yet"),
  );
}

/** @param {Run} run */
function warningsCard({ warnings, warningCount }) {
  const detail = warningCount > warnings.length && `The first ${warnings.length} of ${number(warningCount)}`;
  const list = h(
    "ul",
    { class: "lines" },
    warnings.map((warning) => h("li", {}, inOwnWords(warning))),
  );
  return card({ title: "Warnings", detail }, warnings.length ? list : empty("No warnings"));
}

/** The API lists both kinds under the status `FAILED`. @param {Run} run */
function tasksTitle({ failedTasks, cancelledTasks }) {
  if (!cancelledTasks) return "Failed tasks";
  return failedTasks ? "Failed and cancelled tasks" : "Cancelled tasks";
}

/** Why the run ended early, with the server's advice while that is still a problem. @param {Run} run @param {Status} status */
function endingNotice({ errorMessage, cancelled, sellerId, kind }, { problems }) {
  if (!errorMessage) return null;
  if (cancelled) return h("p", { class: "notice plain" }, sentence(errorMessage));
  const problem =
    kind !== "REFRESH" && problems.find((found) => found.kind === "FAILED_RUN" && found.sellerId === sellerId);
  return notice(
    "bad",
    sentence(errorMessage),
    problem && problem.advice,
    problem && linkButton(path("sellers", sellerId), "Open the seller"),
  );
}

/** @type {Page} */
export function runPage({ id }) {
  /** @type {Pager<Task>} */
  const pager = new Pager(path("runs", id, "tasks"), { status: "FAILED", limit: 20 });
  return async (status) => {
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
        ["Last error", ({ lastError }) => lastError && inOwnWords(lastError), "wide"],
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
      waitingNotice(run.waiting),
      endingNotice(run, status),
      summary(run),
      card({ title: tasksTitle(run) }, tasks, controls),
      warningsCard(run),
    ];
  };
}
