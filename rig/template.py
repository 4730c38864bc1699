"""Reads `template.yaml`, and the sample events of its functions."""

import functools
import json

import yaml

from rig.client import Json
from rig.paths import ROOT

TEMPLATE = ROOT / "template.yaml"
# Each function's binary, and its resource in the template.
FUNCTIONS = {
    "schedule-trigger": "ScheduleTrigger",
    "task-worker": "TaskWorker",
    "outbox-relay": "OutboxRelay",
    "admin-api": "AdminApi",
}


class Loader(yaml.SafeLoader):
    """Reads `!Ref X` as `{"Ref": "X"}`, `!If [...]` as `{"If": [...]}`, and so on."""


def construct_tag(loader: Loader, tag: str, node: yaml.ScalarNode | yaml.SequenceNode) -> Json:
    if isinstance(node, yaml.ScalarNode):
        return {tag: node.value}
    return {tag: loader.construct_sequence(node, deep=True)}


yaml.add_multi_constructor("!", construct_tag, Loader)


@functools.cache
def document() -> Json:
    return dict(yaml.load(TEMPLATE.read_text(), Loader))


def properties(resource: str) -> Json:
    return dict(document()["Resources"][resource]["Properties"])


def variables(resource: str) -> Json:
    """A function's environment, with the part that all of them share."""
    shared = document()["Globals"]["Function"]["Environment"]["Variables"]
    return dict(shared | properties(resource)["Environment"]["Variables"])


def timeout_of(function: str) -> int:
    return int(properties(FUNCTIONS[function])["Timeout"])


def batch_size() -> int:
    """How many messages the worker gets at once."""
    return int(properties("TaskWorker")["Events"]["Tasks"]["Properties"]["BatchSize"])


def sample_event(function: str) -> Json:
    return dict(json.loads((ROOT / "events" / f"{function}.json").read_text()))
