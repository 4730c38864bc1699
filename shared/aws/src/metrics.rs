//! The relay's figures in CloudWatch's embedded metric format. The template's alarms and dashboard read them.

use crawler_contract::{ProblemKind, Status};
use crawler_domain::Time;
use serde_json::{Value, json};

const NAMESPACE: &str = "MustitCrawler";
const PROBLEMS: [&str; 7] =
    ["LongPause", "FailedRuns", "StaleSellers", "HeldRemovals", "HeldPrices", "FailingDeliveries", "OtherProblems"];

/// One log line for one tick. Without a status, it still says that the relay ran.
pub fn relay_metrics(stack: &str, status: Option<&Status>, errors: usize, now: Time) -> Value {
    let mut metrics = vec![("RelayTicks", 1), ("RelayErrors", errors as u64)];
    if let Some(status) = status {
        metrics.extend([
            ("BacklogTasks", status.backlog.tasks.unsigned_abs()),
            ("OpenRuns", status.backlog.open_runs as u64),
            ("RequestsLastHour", status.budget.used_last_hour),
            ("HourlyBudget", status.budget.per_hour),
            ("WaitingEvents", status.deliveries.waiting as u64),
            ("FailedEvents", status.deliveries.failed as u64),
        ]);
        let count = |name| status.problems.iter().filter(|problem| metric_of(problem.kind) == name).count() as u64;
        metrics.extend(PROBLEMS.map(|name| (name, count(name))));
    }
    let definitions: Vec<_> = metrics.iter().map(|(name, _)| json!({"Name": name, "Unit": "Count"})).collect();
    let directive = json!({"Namespace": NAMESPACE, "Dimensions": [["Stack"]], "Metrics": definitions});
    let mut line =
        json!({"_aws": {"Timestamp": now.timestamp_millis(), "CloudWatchMetrics": [directive]}, "Stack": stack});
    for (name, value) in metrics {
        line[name] = value.into();
    }
    line
}

fn metric_of(kind: ProblemKind) -> &'static str {
    match kind {
        ProblemKind::LongPause => "LongPause",
        ProblemKind::FailedRun => "FailedRuns",
        ProblemKind::StaleSeller => "StaleSellers",
        ProblemKind::HeldRemovals => "HeldRemovals",
        ProblemKind::HeldPrices => "HeldPrices",
        ProblemKind::FailingDeliveries => "FailingDeliveries",
        _ => "OtherProblems",
    }
}
