"""Least privilege. The `deploy` fixture checks each call of every test; these check what no test happens to call."""

import re

import pytest
from botocore import xform_name
from botocore.session import get_session
from recorder import Call, permissions_for
from roles import grants_of, refused

from rig.emulator import arn
from rig.paths import ROOT
from rig.template import FUNCTIONS

TRIGGER, WORKER, RELAY, API = FUNCTIONS
EVERY = set(FUNCTIONS)
# Each SDK operation in the source: the IAM actions that it takes, and the functions that reach each.
NEEDS = {
    "dynamodb:GetItem": {"dynamodb:GetItem": EVERY},
    "dynamodb:BatchGetItem": {"dynamodb:BatchGetItem": EVERY},
    "dynamodb:PutItem": {"dynamodb:PutItem": EVERY},
    "dynamodb:Query": {"dynamodb:Query": {WORKER, RELAY, API}},
    "dynamodb:TransactWriteItems": {
        "dynamodb:PutItem": EVERY,
        "dynamodb:ConditionCheckItem": {WORKER, RELAY, API},
        "dynamodb:UpdateItem": {WORKER, RELAY, API},
        "dynamodb:DeleteItem": {RELAY, API},
    },
    "sqs:SendMessageBatch": {"sqs:SendMessage": {RELAY}},
    "s3:PutObject": {"s3:PutObject": {WORKER, API}},
    "secretsmanager:GetSecretValue": {"secretsmanager:GetSecretValue": {WORKER, RELAY, API}},
    "events:DescribeEventBus": {"events:DescribeEventBus": {RELAY, API}},
    "events:PutEvents": {"events:PutEvents": {RELAY, API}},
    "events:DescribeRule": {"events:DescribeRule": {RELAY}},
    "events:PutRule": {"events:PutRule": {RELAY}},
    "events:DeleteRule": {"events:DeleteRule": {RELAY}},
    "events:ListTargetsByRule": {"events:ListTargetsByRule": {RELAY}},
    "events:PutTargets": {"events:PutTargets": {RELAY}},
    "events:RemoveTargets": {"events:RemoveTargets": {RELAY}},
}
# What Lambda does in a function's name.
BY_LAMBDA = {
    "logs:CreateLogStream": EVERY,
    "logs:PutLogEvents": EVERY,
    "sqs:ReceiveMessage": {WORKER},
    "sqs:DeleteMessage": {WORKER},
    "sqs:GetQueueAttributes": {WORKER},
}


def sources_that_can_call_aws():
    """The source of each crate that names an SDK client and goes into a function, with the services that it names."""
    for manifest in [*ROOT.glob("shared/*/Cargo.toml"), *ROOT.glob("functions/*/Cargo.toml")]:
        crates = re.findall(r"^aws-sdk-(\w+)", manifest.read_text().split("[dev-dependencies]")[0], re.MULTILINE)
        if crates and manifest.parent.name != "local":
            services = [{"eventbridge": "events"}.get(crate, crate) for crate in crates]
            yield "\n".join(path.read_text() for path in manifest.parent.glob("src/**/*.rs")), services


def test_each_sdk_call_in_the_source_is_accounted_for():
    found, kinds = set(), set()
    for source, services in sources_that_can_call_aws():
        # An operation's builder takes no arguments.
        methods = set(re.findall(r"\.(\w+)\(\)", source))
        for service in services:
            operations = get_session().get_service_model(service).operation_names
            found |= {f"{service}:{operation}" for operation in operations if xform_name(operation) in methods}
        kinds |= set(re.findall(r"\b(Put|Update|Delete|ConditionCheck)::builder\(\)", source))
    assert found == set(NEEDS)
    request = {"TransactItems": [{kind: {"TableName": "any"}} for kind in kinds]}
    in_transactions = {action for action, _ in permissions_for("dynamodb", "TransactWriteItems", request)}
    assert in_transactions == set(NEEDS["dynamodb:TransactWriteItems"])


@pytest.mark.parametrize("destination", ["webhook", "bus"])
def test_each_role_has_what_its_function_needs_and_nothing_else(deploy, destination):
    stack = deploy(WebhookUrl="", EventBusName="catalogue") if destination == "bus" else deploy()
    needs = [*BY_LAMBDA.items(), *(need for actions in NEEDS.values() for need in actions.items())]
    for function, resource in FUNCTIONS.items():
        wanted = {action for action, functions in needs if function in functions}
        if destination == "webhook":
            wanted -= {"events:DescribeEventBus", "events:PutEvents"}
        grants = grants_of(stack, function)
        assert {action for action, _ in grants} == wanted, function
        assert "*" not in {pattern for _, pattern in grants}
        log_group = stack.configuration(function)["LoggingConfig"]["LogGroup"]
        assert log_group == stack.ids[f"{resource}Logs"]
        assert ("logs:PutLogEvents", arn("logs", f"log-group:{log_group}:*")) in grants


def test_a_role_stops_at_its_own_resources(deploy):
    stack = deploy(DestinationBuses="shop-*")
    queue = arn("sqs", stack.ids["TaskQueue"].rsplit("/", 1)[1])
    table = arn("dynamodb", f"table/{stack.outputs['TableName']}")
    seller_rule = arn("events", f"rule/{stack.parameters['RulePrefix']}shop")
    allowed = {
        Call(RELAY, "sqs:SendMessage", queue),
        Call(WORKER, "sqs:ReceiveMessage", queue),
        Call(RELAY, "events:PutRule", seller_rule),
        Call(API, "s3:PutObject", f"arn:aws:s3:::{stack.ids['Archive']}/key"),
        *(Call(own, "dynamodb:DeleteItem", table) for own in (RELAY, API)),
        *(Call(own, "secretsmanager:GetSecretValue", stack.ids["TokenKeySecret"]) for own in EVERY - {TRIGGER}),
        *(Call(own, "events:PutEvents", arn("events", "event-bus/shop-orders")) for own in (RELAY, API)),
    }
    forbidden = {
        Call(WORKER, "sqs:SendMessage", queue),
        Call(API, "events:PutRule", seller_rule),
        Call(RELAY, "events:DeleteRule", arn("events", f"rule/{stack.ids['RelayTick']}")),
        Call(TRIGGER, "dynamodb:GetItem", arn("dynamodb", "table/another")),
        *(Call(own, "s3:PutObject", "arn:aws:s3:::another/key") for own in (WORKER, API)),
        *(Call(own, "dynamodb:DeleteItem", arn("dynamodb", "table/another")) for own in (RELAY, API)),
        *(Call(other, "dynamodb:DeleteItem", table) for other in (TRIGGER, WORKER)),
        Call(TRIGGER, "secretsmanager:GetSecretValue", stack.ids["TokenKeySecret"]),
        Call(WORKER, "events:PutEvents", arn("events", "event-bus/shop-orders")),
        Call(RELAY, "events:PutEvents", arn("events", "event-bus/another")),
        *(Call(other, "secretsmanager:GetSecretValue", stack.ids["ApiKeySecret"]) for other in EVERY - {API}),
    }
    assert refused(stack, allowed | forbidden) == forbidden
    assert not stack.may_invoke(TRIGGER, "events.amazonaws.com", arn("events", "rule/another"))
    assert stack.may_invoke(API, "apigateway.amazonaws.com", arn("execute-api", f"{stack.ids['HttpApi']}/$default/x"))
