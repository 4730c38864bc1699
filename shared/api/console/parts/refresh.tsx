// Follows the refresh of one product to its end, whatever that is.

import { api, hasStatus, reply } from "../api/client";
import { readRun } from "../api/lists";
import type { Run } from "../api/types";
import { diagnostic, moment } from "../language/format";
import { t } from "../language/language";
import { hrefOf } from "../state/address";
import { Notice, type Tone } from "../ui/layout";
import { LinkButton } from "../ui/text";
import { WaitingNotice } from "./waiting";

interface RefreshState {
  run: Run;
  /** What the marketplace answered to the requests that have brought nothing so far. */
  errors: string;
}

/** Nothing, if the run is no longer kept. */
export async function readRefresh(id: string): Promise<RefreshState | undefined> {
  try {
    const run = await readRun(id);
    const { items } = await reply(api.GET("/v1/runs/{id}/tasks", { params: { path: { id } } }));
    const errors = [
      ...items.flatMap(({ status, lastError }) => (status !== "COMPLETED" && lastError) || []),
      ...run.warnings,
    ];
    return { run, errors: [...new Set(errors)].map(diagnostic).join(" ") };
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
  }
}

function progressOf({ run, errors }: RefreshState): { tone: Tone; title: string; detail?: string } {
  if (!run.completedAt) {
    if (run.waiting) return { tone: "warn", title: t("refresh.refreshWaiting"), detail: t("common.nothingReadUntil") };
    if (errors) return { tone: "warn", title: t("refresh.refreshBeingTried"), detail: errors };
    return {
      tone: "info",
      title: t("refresh.refreshing"),
      detail: run.expectedEnd ? t("refresh.shouldEndBy", { time: moment(run.expectedEnd) }) : undefined,
    };
  }
  if (run.cancelled) return { tone: "plain", title: t("refresh.refreshWasCancelled") };
  if (run.status === "FAILED" || run.failedTasks > 0)
    return { tone: "bad", title: t("refresh.refreshFailed"), detail: `${errors} ${t("refresh.whatCouldNot")}` };
  if (run.warnings.length) return { tone: "warn", title: t("refresh.refreshEndedWith"), detail: errors };
  return {
    tone: "good",
    title: t("refresh.refreshedAtTime", { time: moment(run.completedAt) }),
    detail: t("refresh.priceComesFrom"),
  };
}

export function RefreshNotice({ state }: { state: RefreshState }) {
  const { completedAt, waiting, executionId } = state.run;
  if (!completedAt && waiting && waiting.reason !== "PAUSED") return <WaitingNotice waiting={waiting} />;
  const progress = progressOf(state);
  return (
    <Notice {...progress}>
      {progress.tone !== "good" && <LinkButton href={hrefOf(`runs/${executionId}`)} label={t("common.openRun")} />}
    </Notice>
  );
}
