import { api, reply } from "../api/client";
import { readAll } from "../api/lists";
import type { Agent } from "../api/types";
import { countingDayStart, relativeTime, whole } from "../language/format";
import { t } from "../language/language";
import { STATUS_NAMES } from "../language/names";
import { useLive } from "../state/live";
import { ActionButton } from "../ui/buttons";
import { Bar, Card, Figure, Figures, Heading, StatusBadge, TwoLines } from "../ui/layout";
import { Table, actionsColumn, type Column } from "../ui/table";
import { Time } from "../ui/text";

function BlockButton({ agent: { userAgentId: id, status } }: { agent: Agent }) {
  const isBlocked = status === "BLOCKED";
  async function action() {
    await api.PATCH("/v1/agents/{id}", {
      params: { path: { id } },
      body: { status: isBlocked ? "ACTIVE" : "BLOCKED" },
    });
    return isBlocked ? t("agents.unblockedAgentId", { id }) : t("agents.blockedAgentId", { id });
  }
  const words = isBlocked
    ? { label: t("agents.unblock"), "aria-label": t("agents.unblockAgentId", { id }) }
    : { label: t("agents.block"), "aria-label": t("agents.blockAgentId", { id }) };
  return <ActionButton {...words} action={action} />;
}

function agentName({ userAgentId: id, userAgent }: Agent) {
  return (
    <TwoLines
      second={
        <span class="clipped" title={userAgent}>
          {userAgent}
        </span>
      }
    >
      <strong>{t("agents.agentId", { id })}</strong>
    </TwoLines>
  );
}

function agentState({ status, suspendedUntil }: Agent) {
  const returns =
    status === "SUSPENDED" && suspendedUntil && t("agents.returnsWhen", { when: relativeTime(suspendedUntil) });
  return (
    <TwoLines second={returns}>
      <StatusBadge status={status} />
    </TwoLines>
  );
}

function agentHealth({ userAgentId: id, healthScore: score }: Agent) {
  const poor = score < 30 ? "bad" : "warn";
  return (
    <div class="gauge">
      <Bar label={t("agents.healthAgentId", { id })} value={score} max={100} tone={score < 70 ? poor : "good"} />
      {score}
    </div>
  );
}

const readAgents = () =>
  Promise.all([readAll((options) => api.GET("/v1/agents", options)), reply(api.GET("/v1/agents/stats"))]);

export function AgentsPage() {
  const data = useLive("agents", readAgents);
  if (!data) return null;
  const [agents, stats] = data;
  const columns: Column<Agent>[] = [
    [t("agents.agent"), agentName, "wide"],
    [t("common.status"), agentState],
    [t("agents.health"), agentHealth],
    [t("agents.lastHour"), (agent) => whole(agent.requestsLastHour), "number"],
    [t("agents.sinceTime", { time: countingDayStart() }), (agent) => whole(agent.requestsPerDay), "number"],
    [t("agents.lastUsed"), (agent) => <Time at={agent.lastUsedAt} />, "number"],
    actionsColumn((agent) => <BlockButton agent={agent} />),
  ];
  return (
    <>
      <Heading title={t("common.agents")} detail={t("agents.eachHasOwn")} />
      <Figures>
        <Figure label={t("agents.available")} value={whole(stats.availableAgents)} of={stats.totalAgents} />
        <Figure label={STATUS_NAMES.SUSPENDED} value={whole(stats.suspendedAgents)}>
          {t("agents.theyReturnBy")}
        </Figure>
        <Figure label={STATUS_NAMES.BLOCKED} value={whole(stats.blockedAgents)}>
          {t("agents.untilYouUnblock")}
        </Figure>
        <Figure label={t("agents.averageHealth")} value={whole(stats.avgHealthScore)}>
          {t("agents.lowestScore", { score: stats.minHealthScore })}
        </Figure>
      </Figures>
      <Card>
        <Table rows={agents} keyOf={(agent) => agent.userAgentId} columns={columns} />
      </Card>
    </>
  );
}
