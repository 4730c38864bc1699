"""Each `Network`, and a Redis of the user's own. The emulator makes no cache, so these read the template."""

import json
import re
from pathlib import Path

import pytest
from resolved import Resolved
from stack import listed

from rig.template import FUNCTIONS, document

PRIVATE, PUBLIC = Resolved(), Resolved(Network="public")
OWN_REDIS = {"RedisUrl": "rediss://redis.example"}
OWN_NETWORK = {"SubnetIds": "subnet-0a,subnet-0b", "SecurityGroupIds": "sg-0c"}
WITH_A_LIMITER = ["TaskWorker", "OutboxRelay", "AdminApi"]
# What stacks that are already deployed have, with the default parameters.
RELEASED = json.loads(Path(__file__).with_name("released.json").read_text())


def services_allowed(stack, function):
    return {action.split(":")[0] for statement in stack.statements(function) for action in listed(statement["Action"])}


def test_an_upgrade_with_no_new_parameter_adds_removes_and_replaces_nothing():
    assert {name: resource["Type"] for name, resource in PRIVATE.resources.items()} == RELEASED["resources"]
    assert PRIVATE.properties("Cache") == RELEASED["cache"]
    assert set(PRIVATE.outputs) >= set(RELEASED["outputs"])
    assert PRIVATE.parameters.items() >= RELEASED["parameters"].items()
    dashboard = PRIVATE.properties("Dashboard")["DashboardBody"]["Sub"]
    assert set(re.findall(r'"MustitCrawler", "(\w+)"', dashboard)) >= set(RELEASED["metrics"])


@pytest.mark.parametrize(
    "stack",
    [
        PRIVATE,
        PUBLIC,
        Resolved(**OWN_REDIS),
        Resolved(**OWN_REDIS, **OWN_NETWORK),
        Resolved(**OWN_REDIS, Network="public"),
    ],
)
def test_nothing_refers_to_a_resource_that_is_not_made(stack):
    text = json.dumps([stack.resources, stack.outputs, stack.shared_variables])
    named = set(re.findall(r'(?:"(?:Ref|GetAtt|DependsOn)": "|\$\{)(\w+)', text))
    assert named & set(document()["Resources"]) <= set(stack.resources)


def test_public_has_no_vpc_and_differs_in_nothing_else():
    assert set(PRIVATE.resources) - set(PUBLIC.resources) == PRIVATE.of_type("AWS::EC2::") | {"Cache", "VpcPolicy"}
    assert set(PUBLIC.resources) - set(PRIVATE.resources) == {"PublicCache", "PublicCachePolicy"}
    assert set(PRIVATE.outputs) ^ set(PUBLIC.outputs) == {"OutboundAddress"}
    for function in FUNCTIONS.values():
        assert "VpcConfig" not in PUBLIC.properties(function)
        assert "ec2" not in services_allowed(PUBLIC, function)


def test_the_public_cache_is_valkey_9_with_the_iam_user_group():
    cache = PUBLIC.properties("PublicCache")
    wanted = {"Engine": "valkey", "MajorEngineVersion": "9", "ConnectionType": "public"}
    assert cache.items() >= (wanted | {"UserGroupId": "default.iam-user-group"}).items()
    assert not {"SubnetIds", "SecurityGroupIds"} & set(cache)


def test_both_caches_can_exist_during_a_switch():
    caches = [PRIVATE.properties("Cache"), PUBLIC.properties("PublicCache")]
    names = {cache["ServerlessCacheName"]["Sub"][0].replace("${Id}", "0" * 36) for cache in caches}
    assert len(names) == 2
    assert all(re.fullmatch("[a-z][a-z0-9-]{0,39}", name) for name in names)


def test_functions_log_in_to_the_public_cache_with_iam_over_tls_in_cluster_mode():
    user = "arn:${AWS::Partition}:elasticache:${AWS::Region}:${AWS::AccountId}:user:default.iam-user"
    connect = {
        "Effect": "Allow",
        "Action": "elasticache:Connect",
        "Resource": [{"GetAtt": "PublicCache.ARN"}, {"Sub": user}],
    }
    for function in WITH_A_LIMITER:
        variables = PUBLIC.variables(function)
        assert variables["CRAWLER_REDIS_URL"] == {
            "Sub": "rediss://${PublicCache.Endpoint.Address}:${PublicCache.Endpoint.Port}"
        }
        assert (variables["CRAWLER_REDIS_IAM_CACHE"], variables["CRAWLER_REDIS_CLUSTER"]) == (
            {"Ref": "PublicCache"},
            "true",
        )
        assert connect in PUBLIC.statements(function)
        assert PRIVATE.variables(function)["CRAWLER_REDIS_IAM_CACHE"] == ""
        assert "elasticache" not in services_allowed(PRIVATE, function)
    assert "elasticache" not in services_allowed(PUBLIC, "ScheduleTrigger")


def test_functions_in_the_vpc_reach_the_internet_and_both_gateway_endpoints():
    def related(kind, **wanted):
        of_kind = [PRIVATE.properties(name) for name in PRIVATE.of_type(f"AWS::EC2::{kind}")]
        return [found for found in of_kind if wanted.items() <= found.items()]

    def way_out(subnet):
        [association] = related("SubnetRouteTableAssociation", SubnetId=subnet)
        [route] = related("Route", RouteTableId=association["RouteTableId"], DestinationCidrBlock="0.0.0.0/0")
        return route

    for function in WITH_A_LIMITER:
        subnets = PRIVATE.properties(function)["VpcConfig"]["SubnetIds"]
        assert len(subnets) == 2
        for route in map(way_out, subnets):
            assert "GatewayId" in way_out(PRIVATE.properties(route["NatGatewayId"]["Ref"])["SubnetId"])
            endpoints = related("VPCEndpoint", VpcEndpointType="Gateway", RouteTableIds=[route["RouteTableId"]])
            assert {endpoint["ServiceName"]["Sub"].rsplit(".", 1)[1] for endpoint in endpoints} == {"dynamodb", "s3"}
        assert {"Ref": "VpcPolicy"} in PRIVATE.properties(f"{function}Role")["ManagedPolicyArns"]


def test_the_private_cache_is_reached_over_tls_in_cluster_mode_on_both_ports():
    [group] = PRIVATE.properties("Cache")["SecurityGroupIds"]
    [ingress] = PRIVATE.properties(group["Ref"])["SecurityGroupIngress"]
    assert (ingress["FromPort"], ingress["ToPort"]) == (6379, 6380)
    for function in WITH_A_LIMITER:
        assert PRIVATE.properties(function)["VpcConfig"]["SecurityGroupIds"] == [ingress["SourceSecurityGroupId"]]
        assert PRIVATE.variables(function)["CRAWLER_REDIS_URL"] == {"Sub": "rediss://${Cache.Endpoint.Address}:6379"}
        assert PRIVATE.variables(function)["CRAWLER_REDIS_CLUSTER"] == "true"


@pytest.mark.parametrize("network", ["private", "public"])
def test_with_the_users_own_redis_the_stack_makes_no_cache_and_no_network(network):
    stack = Resolved(**OWN_REDIS, Network=network)
    assert stack.of_type(("AWS::EC2::", "AWS::ElastiCache::")) == set()
    for function in WITH_A_LIMITER:
        assert "VpcConfig" not in stack.properties(function)
        own = {
            "CRAWLER_REDIS_URL": OWN_REDIS["RedisUrl"],
            "CRAWLER_REDIS_IAM_CACHE": "",
            "CRAWLER_REDIS_CLUSTER": "false",
        }
        assert stack.variables(function).items() >= own.items()


def test_functions_join_the_users_own_network():
    stack = Resolved(**OWN_REDIS, **OWN_NETWORK)
    for function in WITH_A_LIMITER:
        assert stack.properties(function)["VpcConfig"] == {
            name: {"Split": [",", ids]} for name, ids in OWN_NETWORK.items()
        }
