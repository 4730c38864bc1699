"""The functions' settings, and the two forms in which tools take them."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from rig.emulator import arn, offline
from rig.local.resources import NAME, QUEUE_PATH
from rig.template import FUNCTIONS, variables

# The payloads in `events/` carry it.
API_KEY = "local-development-key"
START_API_URL = "http://127.0.0.1:3000"


class Addresses(NamedTuple):
    """Each service's host and port, as a function reaches it."""

    emulator: str
    redis: str
    marketplace: str
    webhook: str


def settings(addresses: Addresses) -> dict[str, str]:
    """A blank one keeps out a value from the shell, or the logical id that `sam local` makes of a `Ref`."""
    return {
        "AWS_ENDPOINT_URL": f"http://{addresses.emulator}",
        "CRAWLER_TABLE": NAME,
        "CRAWLER_BUCKET": NAME,
        "CRAWLER_QUEUE_URL": f"http://{addresses.emulator}{QUEUE_PATH}",
        "CRAWLER_TRIGGER_ARN": arn("lambda", f"function:{NAME}"),
        "CRAWLER_STACK": NAME,
        "CRAWLER_REDIS_URL": f"redis://{addresses.redis}",
        "CRAWLER_REDIS_URL_SECRET_ID": "",
        "CRAWLER_REDIS_CLUSTER": "false",
        "CRAWLER_REDIS_IAM_CACHE": "",
        "CRAWLER_MARKETPLACE_URL": f"http://{addresses.marketplace}",
        "CRAWLER_WEBHOOK_URL": f"http://{addresses.webhook}/hook",
        "CRAWLER_WEBHOOK_SECRET_ID": NAME,
        "CRAWLER_EVENT_BUS": "",
        "CRAWLER_API_URL": START_API_URL,
        "CRAWLER_API_KEY": API_KEY,
        "CRAWLER_API_KEY_SECRET_ID": "",
        "CRAWLER_TOKEN_KEY": "00" * 32,
        "CRAWLER_TOKEN_KEY_SECRET_ID": "",
        # The simulator needs no sparing.
        "CRAWLER_AGENT_PER_HOUR": "1000000",
        "CRAWLER_AGENT_PER_SECOND": "1000",
        "CRAWLER_POOL_PER_SECOND": "1000",
    }


def for_sam(values: Mapping[str, str]) -> str:
    """For `--env-vars`, which sets only the variables that the template declares for a function."""
    by_function = {
        function: {name: value for name, value in values.items() if name in variables(function)}
        for function in FUNCTIONS.values()
    }
    return json.dumps(by_function, indent=2) + "\n"


def for_a_process(values: Mapping[str, str]) -> str:
    """One `NAME=value` a line, with the credentials and the region that SAM would add."""
    return "".join(f"{name}={value}\n" for name, value in {**offline(), **values}.items())
