"""The commands of docs/deploy.md never ship binaries of one architecture to a stack of the other."""

import json
import re
import sys

import pytest
from checkout import Checkout, commands_in

from rig.paths import ROOT

MANUAL = "docs/deploy.md"
[FIRST] = [commands for commands in commands_in(MANUAL, "Deploy") if "sam deploy" in commands]
[UPGRADE] = commands_in(MANUAL, "Upgrade")
# `aws cloudformation describe-stacks`, for the stack that is its first argument.
AWS = """
import json, sys, jmespath
print(*jmespath.search(sys.argv[sys.argv.index("--query") + 1], {"Stacks": [json.loads(sys.argv[1])]}))
"""


@pytest.fixture
def checkout(tmp_path):
    checkout = Checkout(tmp_path)
    checkout.add_program("rustup", "true")
    checkout.add_program("aws", "false")
    return checkout


def deployment_by(checkout, commands):
    return json.loads(checkout.output_of(commands).splitlines()[-1])


@pytest.mark.parametrize("architecture", ["arm64", "x86_64"])
def test_the_first_deployment_is_public_and_built_for_its_stack(checkout, architecture):
    deployment = deployment_by(checkout, FIRST.replace("arch=arm64", f"arch={architecture}"))
    assert deployment["built"] == [architecture]
    assert deployment["parameters"].items() >= {"Architecture": architecture, "Network": "public"}.items()


@pytest.mark.parametrize(("architecture", "other"), [("x86_64", "arm64"), ("arm64", "x86_64")])
def test_an_upgrade_is_built_for_the_stack_whatever_was_built_or_saved_before(checkout, architecture, other):
    parameters = {"Network": "private", "Architecture": architecture}
    stack = {"Parameters": [{"ParameterKey": name, "ParameterValue": value} for name, value in parameters.items()]}
    checkout.add_program("aws", sys.executable, "-c", AWS, json.dumps(stack))
    saved = f'version = 0.1\n[default.global.parameters]\nparameter_overrides = "Architecture={other} Network=public"\n'
    (checkout.folder / "samconfig.toml").write_text(saved)

    deployment = deployment_by(checkout, f"sam build\n{UPGRADE}")
    assert deployment == {"stack": "crawler", "built": [architecture], "parameters": {"Architecture": architecture}}


def test_nothing_is_deployed_if_the_stack_cannot_be_asked_or_the_build_fails(checkout):
    checkout.add_program("sam", "sh", "-c", 'echo "$1"; exit 1', "sam")
    assert checkout.run(UPGRADE).stdout == ""
    checkout.add_program("aws", "echo")
    assert [checkout.run(commands).stdout for commands in [FIRST, UPGRADE]] == ["build\n"] * 2


def test_no_page_gives_another_way_to_deploy():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    blocks = [block for page in pages for block in re.findall(r"^```\w*\n(.*?)^```", page.read_text(), re.M | re.S)]
    assert [block for block in blocks if "sam deploy" in block] == [FIRST, UPGRADE]
