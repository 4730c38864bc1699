"""The payloads in `events/` that go stale, brought up to date."""

import sys
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from rig.client import Json
from rig.local.resources import Resources
from rig.template import batch_size, sample_event


def next_firing(_resources: Resources) -> Json:
    """Dated tomorrow, since a firing just after its schedule was made is ignored."""
    return sample_event("schedule-trigger") | {"time": f"{datetime.now(UTC) + timedelta(days=1):%FT%TZ}"}


def next_messages(resources: Resources) -> Json:
    [sample] = sample_event("task-worker")["Records"]
    messages = resources.take_messages(batch_size())
    print(f"Messages taken from the queue: {len(messages)}. Left: {resources.queue_length()}.", file=sys.stderr)
    return {"Records": [sample | {"messageId": message["MessageId"], "body": message["Body"]} for message in messages]}


PAYLOADS: dict[str, Callable[[Resources], Json]] = {"ScheduleTrigger": next_firing, "TaskWorker": next_messages}
