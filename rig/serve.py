"""`crawlctl serve`, its API, and the command line pointed at it."""

import subprocess
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Self

from rig.admin import AdminClient
from rig.checks import wait_for
from rig.client import Json, call
from rig.clock import clock_ahead, remove_clock_files
from rig.loopback import free_port, url_of
from rig.market import Market
from rig.paths import binary
from rig.processes import Child, search_paths
from rig.receiver import WEBHOOK_SECRET, Receiver

API_KEY = "test-key-0123456789abcdef"
# High limits and short waits, so that a test takes seconds.
QUICK = {
    "CRAWLER_AGENT_PER_HOUR": "1000000",
    "CRAWLER_AGENT_PER_SECOND": "1000",
    "CRAWLER_POOL_PER_SECOND": "1000",
    "CRAWLER_PAUSE_SECONDS": "1",
    "CRAWLER_TASK_BACKOFF_SECONDS": "0.1",
    "CRAWLER_DELIVERY_BACKOFF_SECONDS": "0.01",
    "CRAWLER_LEASE_SECONDS": "10",
}
MAX_START_SECONDS = 30
MAX_COMMAND_SECONDS = 180


class Crawler(AdminClient):
    """Nothing runs until `start`. After `kill`, it can start again on the same address and data."""

    def __init__(self, folder: Path, market: Market, receiver: Receiver, settings: Mapping[str, str] = QUICK) -> None:
        self.data = folder / "data"
        self.log = folder / "serve.log"
        self.port = free_port()
        self.url = url_of(self.port)
        self.env = {
            **search_paths(),
            "CRAWLER_MARKETPLACE_URL": market.url,
            "CRAWLER_API_URL": self.url,
            "CRAWLER_API_KEY": API_KEY,
            "CRAWLER_WEBHOOK_URL": receiver.url,
            "CRAWLER_WEBHOOK_SECRET": WEBHOOK_SECRET,
            **settings,
        }
        self.survives_file_limit = False
        self._has_shifted_clock = False
        self._child: Child | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.kill()

    @property
    def child(self) -> Child:
        assert self._child, "serve has not been started"
        return self._child

    def api_key(self) -> str:
        return self.env["CRAWLER_API_KEY"]

    def start(self, ahead: timedelta = timedelta(), /, **settings: str) -> Self:
        """The settings stay in force for later starts and commands. Only this `serve` has its clock `ahead`."""
        self.env |= settings
        arguments = ["serve", "--data", str(self.data), "--listen", self.url.removeprefix("http://")]
        command: list[str | Path] = [binary("crawlctl"), *arguments]
        self._has_shifted_clock = bool(ahead)
        env = self.env | (clock_ahead(ahead) if ahead else {})
        self._child = Child("serve", command, env, log=self.log, survives_file_limit=self.survives_file_limit)
        self._child.wait_until("answer", self._is_up, MAX_START_SECONDS)
        return self

    def _is_up(self) -> bool:
        try:
            status, _ = call("GET", f"{self.url}/health")
        except OSError:
            return False
        return status == 200

    def kill(self) -> None:
        if self._child:
            self._child.stop()
        if self._has_shifted_clock:
            remove_clock_files(self.child.process.pid)
            self._has_shifted_clock = False

    def finish(self, run_id: str) -> Json:
        return wait_for("the run to end", lambda: self.ended_run(run_id))

    def crawl(self, seller: str, **fields: object) -> Json:
        return self.finish(self.start_run(seller, **fields))

    def run(self, *arguments: object, **settings: str) -> subprocess.CompletedProcess[str]:
        """Runs one `crawlctl` command to its end."""
        command = [str(word) for word in (binary("crawlctl"), *arguments)]
        env = self.env | settings
        return subprocess.run(command, env=env, capture_output=True, encoding="utf-8", timeout=MAX_COMMAND_SECONDS)
