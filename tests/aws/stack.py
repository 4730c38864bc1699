"""`template.yaml` deployed on the emulator.

with LambdaEmulator(folder) as emulator, Redis(folder) as redis:
    stack = Stack(emulator, MarketplaceUrl=market.url, RedisUrl=redis.url, **QUICK)
    stack.register("shop")
    stack.crawl("shop")
"""

import fnmatch
import itertools
import json
import platform
import re
import time
from contextlib import contextmanager
from datetime import UTC, datetime

from lambda_emulator import CODE_BUCKET

from rig.admin import AdminClient
from rig.checks import wait_for
from rig.emulator import count_messages
from rig.template import FUNCTIONS, TEMPLATE, sample_event

CODE_URI = re.compile(r"(?P<before>Binary: (?P<binary>[\w-]+).*?CodeUri: )\.", re.DOTALL)
QUICK = {
    "AgentPerHour": 1_000_000,
    "AgentPerSecond": 1000,
    "PoolPerSecond": 1000,
    "RequestTimeoutSeconds": 3,
    "TaskBackoffSeconds": 0.1,
    "DeliveryBackoffSeconds": 0.1,
}
NUMBERS = itertools.count(1)


def listed(value):
    return value if isinstance(value, list) else [value]


class Stack(AdminClient):
    """The only edit to the template is the one that `sam deploy` makes: each `CodeUri` points at a zip.

    Functions are named as their binaries are. The one-minute rule is disabled unless `ticking`; `tick` stands in.
    """

    def __init__(self, emulator, ticking=False, **parameters):
        self.emulator, self.client = emulator, emulator.client
        self.name = f"crawler{next(NUMBERS)}"
        architecture = "x86_64" if platform.machine() == "x86_64" else "arm64"
        parameters = {"Architecture": architecture, "RulePrefix": f"{self.name}-"} | parameters
        self.parameters = {name: str(value) for name, value in parameters.items()}
        body = CODE_URI.sub(rf"\g<before>s3://{CODE_BUCKET}/\g<binary>.zip", TEMPLATE.read_text())
        formation = self.client("cloudformation")
        formation.create_stack(
            StackName=self.name,
            TemplateBody=body,
            Parameters=[{"ParameterKey": name, "ParameterValue": value} for name, value in self.parameters.items()],
            Capabilities=["CAPABILITY_IAM", "CAPABILITY_AUTO_EXPAND"],
        )
        described = wait_for("the stack", self._settled)
        assert described["StackStatus"] == "CREATE_COMPLETE", described.get("StackStatusReason")
        self.stack_id = described["StackId"]
        self.outputs = {output["OutputKey"]: output["OutputValue"] for output in described["Outputs"]}
        resources = formation.describe_stack_resources(StackName=self.name)["StackResources"]
        self.ids = {resource["LogicalResourceId"]: resource["PhysicalResourceId"] for resource in resources}
        self.url = f"{emulator.url}/_aws/execute-api/{self.ids['HttpApi']}/$default"
        self.key = self.secret("ApiKeySecret")
        if not ticking:
            self.client("events").disable_rule(Name=self.ids["RelayTick"])

    def _settled(self, name=None):
        [described] = self.client("cloudformation").describe_stacks(StackName=name or self.name)["Stacks"]
        return not described["StackStatus"].endswith("IN_PROGRESS") and described

    def delete(self):
        self.client("cloudformation").delete_stack(StackName=self.name)
        assert wait_for("the stack to go", lambda: self._settled(self.stack_id))["StackStatus"] == "DELETE_COMPLETE"

    def api_key(self):
        return self.key

    def secret(self, resource):
        return self.client("secretsmanager").get_secret_value(SecretId=self.ids[resource])["SecretString"]

    # The functions

    def configuration(self, function):
        return self.client("lambda").get_function_configuration(FunctionName=self.ids[FUNCTIONS[function]])

    def environment(self, function):
        return self.configuration(function)["Environment"]["Variables"]

    def invoke(self, function, event):
        reply = self.client("lambda").invoke(FunctionName=self.ids[FUNCTIONS[function]], Payload=json.dumps(event))
        payload = json.load(reply["Payload"])
        assert "FunctionError" not in reply, payload
        return payload

    def log_lines(self, function):
        """What the function has printed in its ended invocations, less Lambda's own lines."""
        pages = self.client("logs").get_paginator("filter_log_events")
        events = pages.paginate(logGroupName=self.ids[f"{FUNCTIONS[function]}Logs"]).search("events[].message")
        return [line for line in events if not re.match(r"(START|END|REPORT) RequestId", line)]

    def logs(self, function):
        return [json.loads(line) for line in self.log_lines(function)]

    def metrics(self):
        """The relay's lines in the embedded metric format, oldest first."""
        lines = [line for line in self.logs("outbox-relay") if "_aws" in line]
        return sorted(lines, key=lambda line: line["_aws"]["Timestamp"])

    def may_invoke(self, function, service, source):
        policy = json.loads(self.client("lambda").get_policy(FunctionName=self.ids[FUNCTIONS[function]])["Policy"])
        return any(
            (statement["Effect"], statement["Action"]) == ("Allow", "lambda:InvokeFunction")
            and statement["Principal"] == {"Service": service}
            and fnmatch.fnmatchcase(source, statement["Condition"]["ArnLike"]["AWS:SourceArn"])
            for statement in policy["Statement"]
        )

    # The relay

    def tick(self):
        """Invokes the relay as its rule does, and returns what failed."""
        event = sample_event("outbox-relay") | {"time": f"{datetime.now(UTC):%FT%TZ}"}
        return self.invoke("outbox-relay", event)["errors"]

    def tick_until(self, what, ready, seconds=60):
        def after_a_tick():
            assert self.tick() == []
            return ready() or time.sleep(0.3)

        return wait_for(what, after_a_tick, seconds)

    def finish(self, run_id, seconds=60):
        return self.tick_until("the run to end", lambda: self.ended_run(run_id), seconds)

    def crawl(self, seller, seconds=60):
        return self.finish(self.start_run(seller), seconds)

    def tasks(self, run_id):
        return self.get(f"/v1/runs/{run_id}/tasks?limit=100")["items"]

    @contextmanager
    def holding_messages(self):
        """No worker takes a message inside the block."""
        functions = self.client("lambda")
        [mapping] = functions.list_event_source_mappings(FunctionName=self.ids["TaskWorker"])["EventSourceMappings"]
        functions.update_event_source_mapping(UUID=mapping["UUID"], Enabled=False)
        wait_for("the workers to return", lambda: self.messages_in("TaskQueue") == 0)
        yield
        functions.update_event_source_mapping(UUID=mapping["UUID"], Enabled=True)

    def list_products(self, seller):
        """Starts a run and stops after its listing, so that the next tick releases the product tasks."""
        run = self.start_run(seller)
        assert self.tick() == []
        wait_for("the listing", lambda: self.get(f"/v1/runs/{run}")["completedTasks"] == 1)
        return run

    def messages_in(self, queue):
        attributes = self.client("sqs").get_queue_attributes(QueueUrl=self.ids[queue], AttributeNames=["All"])
        return count_messages(attributes["Attributes"])
