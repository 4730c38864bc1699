import { api, reply } from "../api/client";
import { readRun } from "../api/lists";
import type { Run, Status, Task } from "../api/types";
import { NONE, dateTime, decimal, diagnostic, whole } from "../language/format";
import { t } from "../language/language";
import { RUN_KINDS, nameIn } from "../language/names";
import { PROBLEM_WORDS } from "../language/problems";
import { CancelRunButton, RefreshButton, unlessHeldUp } from "../parts/crawling";
import { WorkBadge, runDuration } from "../parts/runs";
import { ExpectedEnd, WaitingNotice } from "../parts/waiting";
import { hrefOf, type PageProps } from "../state/address";
import { useLive } from "../state/live";
import { usePaged } from "../state/paging";
import { disarmed } from "../text/marks";
import { ActionButton } from "../ui/buttons";
import { Bar, Card, Empty, Figure, Figures, Heading, Notice } from "../ui/layout";
import { Pager, Table, actionsColumn, type Column } from "../ui/table";
import { Byline, LinkButton, SellerLink } from "../ui/text";

const TASK_TYPES = {
  MINISHOP: t("common.listing"),
  SEARCH: t("run.searchListing"),
  PRODUCT_DETAIL: t("run.productDetail"),
  PRODUCT_OPTION: t("run.productOptions"),
};

/** A task can be retried only while its run is open; after that its product can be refreshed. */
function RetryButton({ run, task: { taskId: id, itemNo, cancelled } }: { run: Run; task: Task }) {
  // Its product may never have been read, and the next run takes it up.
  if (cancelled) return null;
  if (run.completedAt)
    return itemNo ? (
      <RefreshButton itemNo={itemNo} onStart={({ executionId }) => location.assign(hrefOf(`runs/${executionId}`))} />
    ) : null;
  async function retry() {
    await api.POST("/v1/tasks/{id}/retry", { params: { path: { id } } });
    return unlessHeldUp(t("run.taskWaitingAgain"));
  }
  return <ActionButton label={t("run.retry")} action={retry} />;
}

function RunFigures({ run }: { run: Run }) {
  const { completedTasks: done, totalTasksCreated: total, failedTasks, cancelledTasks } = run;
  return (
    <Figures>
      <Figure label={t("run.tasksEnded")} value={whole(done)} of={total}>
        <Bar label={t("run.progress")} value={done} max={total} />
      </Figure>
      <Figure label={t("run.successRate")} value={done ? `${decimal(Math.floor(run.successRate * 10) / 10)}%` : NONE}>
        {t("common.taskFailed", { count: failedTasks })}
        {cancelledTasks > 0 && `, ${t("run.countCancelled", { count: cancelledTasks })}`}
      </Figure>
      <Figure label={t("common.requests")} value={whole(run.requests)} />
      <Figure label={t("common.duration")} value={runDuration(run)}>
        {run.completedAt ? t("run.endedTime", { time: dateTime(run.completedAt) }) : t("run.far")}
      </Figure>
      {!run.completedAt && <ExpectedEnd work={run} otherwise={t("common.cannotToldYet")} />}
    </Figures>
  );
}

/** Why the run ended early, with advice while that is still a problem. */
function EndingNotice({ run: { errorMessage, cancelled, sellerId, kind }, status }: { run: Run; status: Status }) {
  if (!errorMessage) return null;
  if (cancelled) return <Notice tone="plain" title={t("run.runWasCancelled")} />;
  const isProblem =
    kind !== "REFRESH" &&
    status.problems.some((problem) => problem.kind === "FAILED_RUN" && problem.sellerId === sellerId);
  return (
    <Notice
      tone="bad"
      title={t("run.runFailed")}
      detail={`${diagnostic(errorMessage)} ${isProblem ? PROBLEM_WORDS.FAILED_RUN.advice : ""}`}
    >
      {isProblem && <LinkButton href={hrefOf(`sellers/${sellerId}`)} label={t("common.openSeller")} />}
    </Notice>
  );
}

/** The API lists both kinds under the status `FAILED`. */
function UnfinishedTasks({ run }: { run: Run }) {
  const { executionId: id, failedTasks, cancelledTasks } = run;
  const paged = usePaged("tasks", (cursor) =>
    reply(api.GET("/v1/runs/{id}/tasks", { params: { path: { id }, query: { status: "FAILED", limit: 20, cursor } } })),
  );
  if (!paged) return null;
  const withCancelled = failedTasks ? t("run.failedCancelledTasks") : t("run.cancelledTasks");
  const columns: Column<Task>[] = [
    [t("run.task"), (task) => nameIn(TASK_TYPES, task.type)],
    [t("run.item"), ({ itemNo }) => (itemNo ? <a href={hrefOf(`products/${itemNo}`)}>{itemNo}</a> : NONE)],
    [t("common.state"), (task) => <WorkBadge work={task} />],
    [t("common.lastError"), ({ lastError, cancelled }) => !cancelled && lastError && diagnostic(lastError), "wide"],
    actionsColumn((task) => <RetryButton run={run} task={task} />),
  ];
  const empty = <Empty title={failedTasks + cancelledTasks > 0 ? t("run.endedTasksKept") : t("run.noFailedTasks")} />;
  return (
    <Card title={cancelledTasks ? withCancelled : t("run.failedTasks")}>
      <Table rows={paged.page.items} keyOf={(task) => task.taskId} columns={columns} empty={empty} />
      <Pager of={paged} />
    </Card>
  );
}

function Warnings({ run: { warnings, warningCount } }: { run: Run }) {
  return (
    <Card
      title={t("run.warnings")}
      detail={
        warningCount > warnings.length && t("run.firstShownTotal", { shown: warnings.length, total: warningCount })
      }
    >
      {warnings.length ? (
        <ul class="lines">
          {warnings.map((text) => (
            <li>{disarmed(text)}</li>
          ))}
        </ul>
      ) : (
        <Empty title={t("run.noWarnings")} />
      )}
    </Card>
  );
}

export function RunPage({ id, status }: PageProps) {
  const run = useLive(id, () => readRun(id));
  if (!run) return null;
  const parts = [
    <SellerLink id={run.sellerId} />,
    t("run.startedTime", { time: dateTime(run.startedAt) }),
    run.executionId,
  ];
  return (
    <>
      <Heading
        title={t("run.kindRun", { kind: nameIn(RUN_KINDS, run.kind) })}
        detail={
          <>
            <WorkBadge work={run} /> <Byline parts={parts} />
          </>
        }
      >
        {!run.completedAt && <CancelRunButton run={run} />}
      </Heading>
      <WaitingNotice waiting={run.waiting} />
      <EndingNotice run={run} status={status} />
      <RunFigures run={run} />
      <UnfinishedTasks run={run} />
      <Warnings run={run} />
    </>
  );
}
