"""What AWS demands of the template and the emulator does not, and what the Rust demands of it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from botocore.exceptions import ClientError

from rig.emulator import offline
from rig.paths import ROOT
from rig.template import FUNCTIONS, TEMPLATE, document, properties, variables

DOCUMENT = document()
PARAMETERS, RESOURCES, GLOBALS = DOCUMENT["Parameters"], DOCUMENT["Resources"], DOCUMENT["Globals"]["Function"]


def rust(*paths):
    return "\n".join((ROOT / path).read_text() for path in paths)


def test_cfn_lint_is_clean():
    command = [Path(sys.executable).with_name("cfn-lint"), TEMPLATE, "--regions", "us-east-1", "ap-northeast-2"]
    lint = subprocess.run(command, env=offline() | {"PATH": os.environ["PATH"]}, capture_output=True, text=True)
    assert (lint.returncode, lint.stdout) == (0, ""), lint.stderr


def test_each_function_is_built_from_its_package():
    assert (GLOBALS["Runtime"], PARAMETERS["Architecture"]["Default"]) == ("provided.al2023", "arm64")
    assert {path.name for path in (ROOT / "functions").iterdir()} == set(FUNCTIONS)
    for package, function in FUNCTIONS.items():
        assert properties(function)["CodeUri"] == "."
        assert f'name = "{package}"' in rust(f"functions/{package}/Cargo.toml")
        build = {"BuildMethod": "rust-cargolambda", "BuildProperties": {"Binary": package}}
        assert RESOURCES[function]["Metadata"] == build


def test_a_guided_deployment_asks_only_for_the_marketplace():
    assert [name for name, parameter in PARAMETERS.items() if "Default" not in parameter] == ["MarketplaceUrl"]
    assert not any(parameter.get("NoEcho") for parameter in PARAMETERS.values())


def test_the_table_is_the_one_that_the_functions_use():
    source, table = re.sub(r"\s", "", rust("shared/aws/src/table.rs")), properties("Table")

    def schema(partition, sort):
        return [{"AttributeName": partition, "KeyType": "HASH"}, {"AttributeName": sort, "KeyType": "RANGE"}]

    [table_key] = set(re.findall(r'key_attributes\(action.key\(\),\["(\w+)","(\w+)"\]', source))
    [index_key] = re.findall(r'INDEX.to_owned\(\)\),"(\w+)=:partitionAND(\w+)BETWEEN', source)
    [kind] = re.findall(r"fntext\(.*?AttributeValue::(\w+)\(", source)
    [index] = re.findall(r'INDEX:&str="(\w+)"', source)
    [expiry] = re.findall(r'expires_at.map\(\|time\|\("(\w+)"', source)
    names = [*table_key, *index_key]
    assert table["KeySchema"] == schema(*table_key)
    assert table["AttributeDefinitions"] == [{"AttributeName": name, "AttributeType": kind} for name in names]
    assert table["GlobalSecondaryIndexes"] == [
        {"IndexName": index, "KeySchema": schema(*index_key), "Projection": {"ProjectionType": "KEYS_ONLY"}}
    ]
    assert table["TimeToLiveSpecification"] == {"AttributeName": expiry, "Enabled": True}


def test_data_is_kept_and_private_and_logs_expire():
    table, archive = RESOURCES["Table"], properties("Archive")
    assert (table["DeletionPolicy"], table["UpdateReplacePolicy"]) == ("RetainExceptOnCreate", "Retain")
    assert properties("Table")["PointInTimeRecoverySpecification"] == {"PointInTimeRecoveryEnabled": True}
    assert list(archive["PublicAccessBlockConfiguration"].values()) == [True] * 4
    [expiry] = archive["LifecycleConfiguration"]["Rules"]
    assert (expiry["Status"], expiry["ExpirationInDays"]) == ("Enabled", {"Ref": "ArchiveRetentionDays"})
    for function in FUNCTIONS.values():
        assert properties(f"{function}Logs")["RetentionInDays"] == {"Ref": "LogRetentionDays"}


def test_each_setting_is_a_parameter_with_the_same_default_and_range():
    [max_share] = re.findall(r"MAX_SHARE: f64 = (.*);", rust(*ROOT.glob("shared/domain/src/pool/*.rs")))
    source = rust("shared/engine/src/settings.rs").replace("Reserve::MAX_SHARE", max_share)
    ranges = dict(re.findall(r"const (\w+): RangeInclusive<f64> = (.*);", source))
    numbers = re.findall(r'(?:number|span)\(\s*"(CRAWLER_\w+)",\s*([\d._e]+),\s*([\w.=]+),?\s*\)', source)
    assert len(numbers) == len(re.findall(r'(?:number|span)\(\s*"CRAWLER_', source)) >= 12
    shared = GLOBALS["Environment"]["Variables"]
    for name, default, limits in numbers:
        parameter = PARAMETERS[shared[name]["Ref"]]
        expected = [float(number) for number in [default, *ranges.get(limits, limits).split("..=")]]
        assert [parameter["Default"], parameter["MinValue"], parameter["MaxValue"]] == expected, name
        # The functions share one limiter, so none may have limits of its own.
        assert all(variables(function)[name] == shared[name] for function in FUNCTIONS.values())


def test_the_template_sets_each_variable_that_the_functions_read_and_no_other():
    files = [*ROOT.glob("shared/engine/src/**/*.rs"), *ROOT.glob("shared/aws/src/**/*.rs")]
    source = rust(*files, *(f"functions/{package}/src/main.rs" for package in FUNCTIONS))
    read = set(re.findall(r'"(CRAWLER_[A-Z_]+)"', source)) - {"CRAWLER_WEBHOOK_SECRET"}
    by_the_sdk = {"AWS_SDK_UA_APP_ID", "AWS_ENDPOINT_URL"}
    assert {name for function in FUNCTIONS.values() for name in variables(function)} == read | by_the_sdk
    assert GLOBALS["Environment"]["Variables"]["AWS_ENDPOINT_URL"] == {"Ref": "AWS::NoValue"}


def test_the_queue_suits_the_worker():
    queue, worker = properties("TaskQueue"), properties("TaskWorker")
    source = worker["Events"]["Tasks"]["Properties"]
    assert queue["VisibilityTimeout"] >= 6 * worker["Timeout"]
    assert queue["RedrivePolicy"]["maxReceiveCount"] >= 5
    assert source["FunctionResponseTypes"] == ["ReportBatchItemFailures"]
    assert 2 <= source["ScalingConfig"]["MaximumConcurrency"] < 10


def test_the_relay_has_time_for_its_tick_and_is_not_retried():
    [longest] = re.findall(r"MAX_TICK_TIME.*seconds\((\d+)\)", rust("functions/outbox-relay/src/main.rs"))
    assert int(longest) < properties("OutboxRelay")["Timeout"] <= 60
    assert properties("OutboxRelay")["EventInvokeConfig"]["MaximumRetryAttempts"] == 0


def test_the_api_is_throttled_on_the_default_stage_and_answers_before_the_gateway_gives_up():
    stage = properties("HttpApiStage")
    assert (stage["StageName"], stage["AutoDeploy"]) == ("$default", True)
    assert set(stage["DefaultRouteSettings"]) == {"ThrottlingRateLimit", "ThrottlingBurstLimit"}
    assert properties("AdminApi")["Timeout"] < 30


def test_one_permission_covers_every_sellers_rule():
    permission = properties("SellerRulesPermission")
    assert permission["SourceArn"]["Sub"].endswith(":rule/${RulePrefix}*")
    assert f'unwrap_or("{PARAMETERS["RulePrefix"]["Default"]}")' in rust("shared/engine/src/settings.rs")


def test_cloudwatch_may_publish_to_the_alarm_topic():
    [statement] = properties("AlarmTopicPolicy")["PolicyDocument"]["Statement"]
    assert (statement["Principal"], statement["Action"]) == ({"Service": "cloudwatch.amazonaws.com"}, "sns:Publish")
    assert "KmsMasterKeyId" not in RESOURCES["AlarmTopic"].get("Properties", {})


def test_the_manual_names_each_parameter_and_alarm():
    manual = (ROOT / "docs" / "deploy.md").read_text()
    alarms = [name.removesuffix("Alarm") for name in RESOURCES if name.endswith("Alarm")]
    assert [name for name in [*PARAMETERS, *alarms] if f"`{name}`" not in manual] == []


@pytest.mark.parametrize(
    ("parameters", "complaint"),
    [
        ({"EventBusName": "catalogue"}, "WebhookUrl or EventBusName, not both"),
        ({"DestinationBuses": "shop-*-orders"}, "DestinationBuses"),
        ({"RedisUrlSecretArn": "arn:aws:secretsmanager:us-east-1:0:secret:a"}, "RedisUrlSecretArn, not both"),
        ({"SubnetIds": "subnet-0000000a"}, "SubnetIds and SecurityGroupIds together"),
        ({"Network": "none"}, "Network"),
        ({"Network": "public", "SubnetIds": "subnet-0a", "SecurityGroupIds": "sg-0c"}, "leave Network at private"),
        ({"ReserveShare": 0.6}, "ReserveShare"),
        ({"HistoryDays": 6}, "HistoryDays"),
        ({"RedisUrl": "redis://:password@127.0.0.1"}, "RedisUrl"),
        ({"MarketplaceUrl": "http://127.0.0.1/shop"}, "MarketplaceUrl"),
    ],
)
def test_parameters_that_cannot_work_are_refused(deploy, parameters, complaint):
    with pytest.raises(ClientError, match=complaint):
        deploy(**parameters)
