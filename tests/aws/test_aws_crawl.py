"""The four binaries, deployed from the template, crawling the simulator."""

import base64
import hmac
import json
import re
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from botocore.exceptions import ClientError
from roles import grants_of

from rig.checks import wait_for
from rig.client import call as request
from rig.redis import Redis
from rig.template import FUNCTIONS, sample_event


def payload_of(target, fired_at):
    """What EventBridge would send to the target for a firing at this time."""
    event = sample_event("outbox-relay") | {"time": f"{fired_at:%FT%TZ}"}
    text = target["InputTransformer"]["InputTemplate"]
    for name, path in target["InputTransformer"]["InputPathsMap"].items():
        text = text.replace(f"<{name}>", event[path.removeprefix("$.")])
    return json.loads(text)


def test_a_seller_from_registration_to_deactivation(stack, market, receiver, calls):
    events = stack.client("events")
    items = market.add("shop", 6)
    assert request("GET", f"{stack.url}/v1/sellers")[0] == 401

    stack.register("shop", schedule=True)
    name = stack.parameters["RulePrefix"] + "shop"
    [first] = stack.runs("shop")
    assert stack.finish(first["executionId"])["status"] == "COMPLETED"
    stack.tick_until("the first events", lambda: len(receiver.events()) >= 6)
    created = sorted((event["type"], event["data"]["product"]["itemNo"]) for event in receiver.events())
    assert created == [("PRODUCT_CREATED", item) for item in sorted(items)]

    rule = events.describe_rule(Name=name)
    [target] = events.list_targets_by_rule(Rule=name)["Targets"]
    assert (rule["ScheduleExpression"], rule["State"]) == ("rate(1 day)", "ENABLED")
    assert target["Arn"] == stack.configuration("schedule-trigger")["FunctionArn"]
    assert stack.may_invoke("schedule-trigger", "events.amazonaws.com", rule["Arn"])

    market.edit(items[0], price=912_300)
    firing = payload_of(target, datetime.now(UTC) + timedelta(days=1))
    started = stack.invoke("schedule-trigger", firing)
    assert started["outcome"] == "started"
    run = stack.finish(started["executionId"])
    assert (run["status"], run["completedTasks"], run["failedTasks"], run["warnings"]) == ("COMPLETED", 13, 0, [])
    stack.tick_until("the change", lambda: len(receiver.events()) > 6)
    [update] = receiver.events()[6:]
    assert (update["type"], update["data"]["product"]["price"]) == ("PRODUCT_UPDATED", 912_300)
    made = {(call.function, call.action) for call in calls}
    assert made >= {("outbox-relay", "sqs:SendMessage"), ("task-worker", "s3:PutObject")}
    assert made >= {
        ("task-worker", "dynamodb:ConditionCheckItem"),
        ("schedule-trigger", "dynamodb:PutItem"),
        ("admin-api", "dynamodb:PutItem"),
    }
    wait_for("the queue to empty", lambda: stack.messages_in("TaskQueue") == 0)
    assert stack.messages_in("DeadLetterQueue") == 0
    assert stack.client("s3").list_objects_v2(Bucket=stack.ids["Archive"], Prefix="changes/")["KeyCount"] > 0

    assert stack.invoke("schedule-trigger", firing) == {"outcome": "repeated", "executionId": None}
    assert len(stack.runs("shop")) == 2

    stack.ok("PATCH", "/v1/sellers/shop", {"intervalDays": 3})
    assert stack.tick() == []
    assert events.describe_rule(Name=name)["ScheduleExpression"] == "rate(3 days)"
    assert events.list_targets_by_rule(Rule=name)["Targets"] == [target]

    stack.ok("PATCH", "/v1/sellers/shop/schedule", {"status": "INACTIVE"})
    assert stack.tick() == []
    with pytest.raises(ClientError, match="ResourceNotFoundException"):
        events.describe_rule(Name=name)
    # The emulator would delete a rule that still has targets, and AWS would not.
    on_rules = [call.action for call in calls if call.action.startswith("events:")]
    assert on_rules[-2:] == ["events:RemoveTargets", "events:DeleteRule"]
    late = payload_of(target, datetime.now(UTC) + timedelta(days=2))
    assert stack.invoke("schedule-trigger", late)["outcome"] == "ignored"


def test_a_receiver_can_verify_with_the_generated_secret(stack, receiver):
    handler, posts = receiver.server.RequestHandlerClass, []

    class Witness(handler):
        def do_POST(self):
            posts.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    receiver.server.RequestHandlerClass = Witness
    stack.ok("POST", "/v1/webhook/test")
    [(headers, body)] = posts
    key = base64.b64decode(stack.secret("WebhookSecret"), validate=True)
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    assert headers["webhook-signature"] == "v1," + base64.b64encode(hmac.digest(key, signed, "sha256")).decode()


def test_without_redis_no_request_leaves_and_the_run_outlasts_its_loss(stack, market, receiver, redis):
    market.add("shop", 4)
    stack.register("shop")
    run = stack.list_products("shop")

    # Workers get the product tasks only once Redis has gone.
    with stack.holding_messages():
        assert stack.tick() == []
        assert Counter(task["status"] for task in stack.tasks(run)) == {"COMPLETED": 1, "PUBLISHED": 8}
        assert stack.messages_in("TaskQueue") == 1
        redis.stop()
        requests = len(market.log())
    wait_for("the workers to hand the tasks back", lambda: stack.messages_in("TaskQueue") == 0)
    assert any("Redis" in error for error in stack.tick())
    assert len(market.log()) == requests
    assert stack.messages_in("TaskQueue") == stack.messages_in("DeadLetterQueue") == 0
    assert "LIMITER_UNREACHABLE" in [problem["kind"] for problem in stack.get("/v1/status")["problems"]]
    assert stack.metrics()[-1]["OtherProblems"] == 1
    assert stack.metrics()[-1]["RelayErrors"] > 0

    redis.start()
    ended = stack.finish(run)
    assert (ended["status"], ended["completedTasks"], ended["failedTasks"]) == ("COMPLETED", 9, 0)
    stack.tick_until("the events", lambda: len(receiver.events()) == 4)


def test_a_malformed_message_ends_in_the_dead_letter_queue_and_blocks_nothing(stack, market):
    sqs, queue = stack.client("sqs"), stack.ids["TaskQueue"]
    # Five receives would otherwise take an hour.
    sqs.set_queue_attributes(QueueUrl=queue, Attributes={"VisibilityTimeout": "2"})
    market.add("shop", 2)
    stack.register("shop")
    message = sqs.send_message(QueueUrl=queue, MessageBody='{"not": "a task"}')["MessageId"]

    run = stack.crawl("shop")
    assert (run["status"], run["completedTasks"], run["failedTasks"]) == ("COMPLETED", 5, 0)
    wait_for("the queue to empty", lambda: stack.messages_in("TaskQueue") == 0)
    dead = sqs.receive_message(QueueUrl=stack.ids["DeadLetterQueue"], MaxNumberOfMessages=10)["Messages"]
    assert [letter["Body"] for letter in dead] == ['{"not": "a task"}']
    assert [line["level"] for line in stack.logs("task-worker") if line.get("messageId") == message] == ["ERROR"] * 5


def test_only_the_malformed_messages_of_a_batch_are_reported(stack):
    [unknown_task] = sample_event("task-worker")["Records"]
    batch = [unknown_task | {"messageId": "bad", "body": "?"}, unknown_task]
    assert stack.invoke("task-worker", {"Records": batch}) == {"batchItemFailures": [{"itemIdentifier": "bad"}]}


def test_logs_are_json_with_ids_and_without_secrets(deploy, market):
    stack = deploy(LogLevel="debug")
    market.add("shop", 1)
    stack.register("shop", schedule=True)
    run = stack.finish(stack.runs("shop")[0]["executionId"])["executionId"]
    tasks = {task["taskId"] for task in stack.get(f"/v1/runs/{run}/tasks")["items"]}
    wait_for("the workers to return", lambda: stack.messages_in("TaskQueue") == 0)
    firing = {"sellerId": "shop", "time": f"{datetime.now(UTC) + timedelta(days=1):%FT%TZ}"}
    second = stack.invoke("schedule-trigger", firing)["executionId"]

    def ids(function, message, *names):
        lines = [line | line.get("span", {}) for line in stack.logs(function) if line.get("message") == message]
        return {tuple(line[name] for name in names) for line in lines}

    assert len(tasks) == 3
    assert ids("task-worker", "task ended", "sellerId", "executionId", "taskId") == {("shop", run, t) for t in tasks}
    assert ids("outbox-relay", "run ended", "sellerId", "executionId") == {("shop", run)}
    assert ids("schedule-trigger", "a rule fired", "sellerId", "executionId") == {("shop", second)}
    everything = json.dumps([stack.logs(function) for function in FUNCTIONS])
    for secret in ["ApiKeySecret", "TokenKeySecret", "WebhookSecret"]:
        is_logged = stack.secret(secret) in everything
        assert not is_logged, secret


def test_each_sample_event_is_answered_and_clients_are_built_once(stack, calls):
    for _ in range(2):
        assert stack.invoke("schedule-trigger", sample_event("schedule-trigger"))["outcome"] == "ignored"
        assert stack.invoke("task-worker", sample_event("task-worker")) == {"batchItemFailures": []}
        assert stack.invoke("outbox-relay", sample_event("outbox-relay")) == {"errors": []}
        assert stack.invoke("admin-api", sample_event("admin-api"))["statusCode"] == 401
    reads = [call for call in calls if call.action == "secretsmanager:GetSecretValue"]
    assert Counter(call.function for call in reads) == {"admin-api": 3, "outbox-relay": 2, "task-worker": 1}
    assert re.fullmatch("[0-9a-f]{64}", stack.secret("TokenKeySecret"))


def test_own_redis_with_its_url_in_a_secret(emulator, deploy, market, tmp_path):
    with Redis(tmp_path, password="hunter2hunter2") as redis:
        secret = emulator.client("secretsmanager").create_secret(Name="redis-url", SecretString=redis.url)["ARN"]
        network = {"SubnetIds": "subnet-0000000a,subnet-0000000b", "SecurityGroupIds": "sg-0000000c"}
        stack = deploy(RedisUrl="", RedisUrlSecretArn=secret, **network)
        market.add("shop", 1)
        stack.register("shop")
        assert stack.crawl("shop")["status"] == "COMPLETED"
        assert stack.invoke("schedule-trigger", sample_event("schedule-trigger"))["outcome"] == "ignored"
    for function in FUNCTIONS:
        may_join_a_vpc = ("ec2:CreateNetworkInterface", "*") in grants_of(stack, function)
        assert may_join_a_vpc == (function != "schedule-trigger")
        assert "hunter2" not in json.dumps(stack.environment(function))


def test_the_table_and_the_rules_outlive_the_stack_and_a_new_stack_takes_the_table_on(deploy, market):
    old = deploy()
    market.add("shop", 1)
    old.register("shop", schedule=True)
    old.finish(old.runs("shop")[0]["executionId"])
    wait_for("the workers to return", lambda: old.messages_in("TaskQueue") == 0)
    deploy.remove(old)

    events, name = old.client("events"), old.parameters["RulePrefix"] + "shop"
    assert events.list_rule_names_by_target(TargetArn=old.outputs["TriggerArn"])["RuleNames"] == [name]
    events.remove_targets(Rule=name, Ids=["schedule-trigger"])
    assert events.list_targets_by_rule(Rule=name)["Targets"] == []
    events.delete_rule(Name=name)

    new = deploy(ExistingTable=old.outputs["TableName"], RulePrefix=old.parameters["RulePrefix"])
    assert len(new.get("/v1/sellers/shop/products")["items"]) == 1
    for status in ["INACTIVE", "ACTIVE"]:
        new.ok("PATCH", "/v1/sellers/shop/schedule", {"status": status})
    assert new.finish(new.start_run("shop"))["status"] == "COMPLETED"
    assert events.list_rule_names_by_target(TargetArn=new.outputs["TriggerArn"])["RuleNames"] == [name]
