"""Runs the emulator, Redis, the simulator and a webhook, and keeps the files that point to them."""

import fcntl
import json
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from rig.checks import RigError
from rig.client import Json
from rig.emulator import Emulator
from rig.local.forwarder import Forwarder
from rig.local.resources import Resources
from rig.local.settings import Addresses, for_a_process, for_sam, settings
from rig.loopback import HOST
from rig.market import Market
from rig.paths import ROOT
from rig.processes import scratch_folder
from rig.receiver import WEBHOOK_SECRET, Receiver
from rig.redis import Redis
from rig.template import sample_event

FOLDER = ROOT / "target" / "local"
SAM_FILE = FOLDER / "env.json"
PROCESS_FILE = FOLDER / "functions.env"
SAMPLE_PRODUCTS = 10
WATCH_SECONDS = 0.5


class PrintingReceiver(Receiver):
    def remember(self, event: Json) -> None:
        # One write, since deliveries come side by side.
        sys.stdout.write(json.dumps(event, ensure_ascii=False) + "\n")
        sys.stdout.flush()


def run(host: str, bridge: str | None) -> None:
    """Until it is interrupted. Containers call this machine `host`, or else reach it at the address `bridge`."""
    with ExitStack() as running:
        running.enter_context(locked())
        scratch = running.enter_context(scratch_folder())
        redis = running.enter_context(Redis(scratch))
        emulator = running.enter_context(Emulator(scratch))
        market = running.enter_context(Market())
        receiver = running.enter_context(PrintingReceiver())
        Resources(emulator.url).create(WEBHOOK_SECRET)
        seller = sample_event("schedule-trigger")["sellerId"]
        market.add(seller, SAMPLE_PRODUCTS)

        ports = [urlsplit(service.url).port or 0 for service in (emulator, redis, market, receiver)]
        if bridge:
            for_containers = [running.enter_context(Forwarder(bridge, port)).address for port in ports]
        else:
            for_containers = [f"{host}:{port}" for port in ports]
        files = {
            PROCESS_FILE: for_a_process(settings(Addresses(*(f"{HOST}:{port}" for port in ports)))),
            SAM_FILE: for_sam(settings(Addresses(*for_containers))),
        }
        running.enter_context(written(files))
        print(
            f"The emulator is at {emulator.url}, and Redis at {redis.url}.",
            f"The marketplace is at {market.url}, with {SAMPLE_PRODUCTS} products of {seller}.",
            f"The settings are in {SAM_FILE}. Delivered events follow. Ctrl-C stops everything.",
            sep="\n",
            file=sys.stderr,
        )
        while True:
            time.sleep(WATCH_SECONDS)
            for service in (emulator, redis, market):
                service.child.require_running()


def running_resources() -> Resources:
    """Those of a `run` in another process."""
    if not PROCESS_FILE.exists():
        raise RigError("it is not running; start it in another terminal, and leave it running")
    values = dict(line.split("=", 1) for line in PROCESS_FILE.read_text().splitlines())
    return Resources(values["AWS_ENDPOINT_URL"])


@contextmanager
def locked() -> Iterator[None]:
    FOLDER.mkdir(parents=True, exist_ok=True)
    with (FOLDER / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise RigError("it is already running in this checkout") from None
        yield


@contextmanager
def written(files: Mapping[Path, str]) -> Iterator[None]:
    """The files go when the services do, since their ports may then be anyone's."""
    try:
        for path, text in files.items():
            path.write_text(text)
        yield
    finally:
        for path in files:
            path.unlink(missing_ok=True)
