"""The one-minute rule, the relay's metrics, and the alarms and dashboard that read them."""

import json
import time

from rig.checks import wait_for

NAMESPACE = "MustitCrawler"


def emitted(line):
    """The metrics that CloudWatch would take from a line in the embedded format, each with its dimensions."""
    assert abs(line["_aws"]["Timestamp"] / 1000 - time.time()) < 600
    assert isinstance(line["_aws"]["Timestamp"], int)
    metrics = set()
    for directive in line["_aws"]["CloudWatchMetrics"]:
        assert 0 < len(directive["Metrics"]) <= 100
        for names in directive["Dimensions"]:
            assert all(isinstance(line[name], str) and line[name] for name in names)
            dimensions = [word for name in names for word in (name, line[name])]
            for metric in directive["Metrics"]:
                assert type(line[metric["Name"]]) in (int, float)
                assert metric["Unit"] == "Count"
                metrics.add((directive["Namespace"], metric["Name"], *dimensions))
    return metrics


def published_by_aws(stack):
    queues = [stack.ids[queue].rsplit("/", 1)[1] for queue in ["TaskQueue", "DeadLetterQueue"]]
    functions = [stack.ids[name] for name in ["ScheduleTrigger", "TaskWorker", "OutboxRelay", "AdminApi"]]
    of_queues = {("AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", queue) for queue in queues}
    names = ["Errors", "Throttles", "Duration"]
    return of_queues | {("AWS/Lambda", name, "FunctionName", function) for name in names for function in functions}


def alarms_of(stack):
    names = {physical: logical for logical, physical in stack.ids.items() if logical.endswith("Alarm")}
    alarms = stack.client("cloudwatch").describe_alarms(AlarmNames=list(names))["MetricAlarms"]
    return {names[alarm["AlarmName"]].removesuffix("Alarm"): alarm for alarm in alarms}


def metric_of(alarm):
    dimensions = [word for dimension in alarm["Dimensions"] for word in (dimension["Name"], dimension["Value"])]
    return (alarm["Namespace"], alarm["MetricName"], *dimensions)


def breached(stack):
    """The alarms whose threshold the relay's last line crosses."""
    line = stack.metrics()[-1]
    crosses = {"GreaterThanOrEqualToThreshold": float.__ge__, "LessThanThreshold": float.__lt__}
    return {
        name
        for name, alarm in alarms_of(stack).items()
        if alarm["Namespace"] == NAMESPACE
        and crosses[alarm["ComparisonOperator"]](float(line[alarm["MetricName"]]), alarm["Threshold"])
    }


def test_alarms_and_the_dashboard_read_only_metrics_that_exist(stack):
    assert stack.tick() == []
    [line] = stack.metrics()
    alarms = alarms_of(stack)
    dashboard = stack.client("cloudwatch").get_dashboard(DashboardName=stack.outputs["DashboardName"])
    widgets = json.loads(dashboard["DashboardBody"])["widgets"]
    shown = {tuple(metric) for widget in widgets for metric in widget["properties"]["metrics"]}

    assert shown == emitted(line) | published_by_aws(stack)
    assert {metric_of(alarm) for alarm in alarms.values()} <= shown
    wanted = {"DeadLetters", "LongPause", "FailedRuns", "StaleSellers", "HeldRemovals", "FailingDeliveries"}
    assert set(alarms) >= wanted | {"HeldPrices", "SilentRelay"}
    assert all(alarm["AlarmActions"] == [stack.outputs["AlarmTopicArn"]] for alarm in alarms.values())
    assert metric_of(alarms["DeadLetters"])[-1] == stack.ids["DeadLetterQueue"].rsplit("/", 1)[1]
    assert alarms["SilentRelay"]["TreatMissingData"] == "breaching"
    assert breached(stack) == set()


def test_a_failed_run_crosses_its_alarm_and_no_other(stack, market):
    market.add("shop", 1)
    stack.register("shop")
    # A seller that has never been listed would find the search by itself.
    assert stack.crawl("shop")["status"] == "COMPLETED"
    market.set_quirks(minishopPath="/moved")
    assert stack.crawl("shop")["status"] == "FAILED"
    assert breached(stack) == {"FailedRuns"}


def test_held_prices_cross_their_alarm_and_no_other(stack, market):
    items = market.add("shop", 2)
    stack.register("shop", priceGuard={"dropPercent": 50, "allowedPerListing": 1})
    stack.crawl("shop")
    market.slash_prices(items)
    stack.crawl("shop")
    assert breached(stack) == {"HeldPrices"}


def test_the_one_minute_rule_runs_the_relay(deploy):
    stack = deploy(ticking=True)
    rule = stack.client("events").describe_rule(Name=stack.ids["RelayTick"])
    assert rule["ScheduleExpression"] == "rate(1 minute)"
    assert stack.may_invoke("outbox-relay", "events.amazonaws.com", rule["Arn"])
    [line] = wait_for("the first tick", lambda: stack.metrics() or time.sleep(1), 100)
    assert (line["RelayTicks"], line["RelayErrors"]) == (1, 0)
