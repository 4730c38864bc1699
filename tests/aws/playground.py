"""`PYTHONPATH=. python tests/aws/playground.py FILE`: a stack on the emulator, for `cargo lambda watch`.

Writes the functions' settings to FILE, and runs until Ctrl-C.
"""

import contextlib
import json
import signal
import sys
from pathlib import Path

from lambda_emulator import LambdaEmulator
from stack import QUICK, Stack

from rig.emulator import offline
from rig.market import Market
from rig.paths import ROOT
from rig.processes import scratch_folder
from rig.redis import Redis
from rig.template import FUNCTIONS


def settings_for_any_function(stack):
    settings = {}
    for function in FUNCTIONS:
        settings |= stack.environment(function)
    key = json.loads((ROOT / "events" / "env.json").read_text())["AdminApi"]["CRAWLER_API_KEY"]
    settings |= offline(stack.emulator.url) | {"CRAWLER_API_KEY": key, "CRAWLER_API_KEY_SECRET_ID": ""}
    return {name: value for name, value in settings.items() if value and name != "AWS_SDK_UA_APP_ID"}


def main(file):
    with (
        scratch_folder() as folder,
        LambdaEmulator(folder, record=False) as emulator,
        Redis(folder) as redis,
        Market() as market,
        contextlib.suppress(KeyboardInterrupt),
    ):
        market.add("sampleshop", 20)
        stack = Stack(emulator, ticking=True, MarketplaceUrl=market.url, RedisUrl=redis.url, **QUICK)
        stack.register("sampleshop", schedule=True)
        file.write_text("".join(f"{name}={value}\n" for name, value in settings_for_any_function(stack).items()))
        print(f"The settings are in {file}. Ctrl-C stops everything.", flush=True)
        signal.pause()


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
