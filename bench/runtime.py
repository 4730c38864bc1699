"""A function binary as a plain child process, behind as much of the Lambda Runtime API as it uses."""

import json
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from queue import SimpleQueue

from rig import template
from rig.client import Json
from rig.emulator import arn
from rig.loopback import HOST, Handler, Server
from rig.paths import binary
from rig.processes import Child


@dataclass
class Exchange:
    """What passes between the benchmark and the API's threads. Times are `time.monotonic`'s."""

    events: SimpleQueue[Json | None] = field(default_factory=SimpleQueue)
    answers: SimpleQueue[tuple[str, bytes]] = field(default_factory=SimpleQueue)
    first_asked_at: float = 0
    last_answered_at: float = 0


@dataclass(frozen=True)
class Function:
    process: Child
    exchange: Exchange
    started_at: float

    def wait_until_ready(self) -> None:
        self.process.wait_until("ask for an event", lambda: self.exchange.first_asked_at)

    def invoke(self, event: Json) -> Json:
        self.exchange.events.put(event)
        seconds = template.timeout_of(self.process.name)
        self.process.wait_until("answer", lambda: not self.exchange.answers.empty(), seconds, every=0.005)
        path, body = self.exchange.answers.get()
        if not path.endswith("/response"):
            raise self.process.failure(f"failed: {body.decode()}")
        return dict(json.loads(body))


def function_arn(name: str) -> str:
    return arn("lambda", f"function:{name}")


@contextmanager
def running(name: str, env: Mapping[str, str]) -> Iterator[Function]:
    exchange, timeout = Exchange(), template.timeout_of(name)

    class RuntimeApi(Handler):
        def do_GET(self) -> None:
            exchange.first_asked_at = exchange.first_asked_at or time.monotonic()
            if (event := exchange.events.get()) is not None:
                headers = {
                    "Content-Type": "application/json",
                    "Lambda-Runtime-Aws-Request-Id": str(uuid.uuid4()),
                    "Lambda-Runtime-Deadline-Ms": str(int(1000 * (time.time() + timeout))),
                    "Lambda-Runtime-Invoked-Function-Arn": function_arn(name),
                }
                self.reply(200, json.dumps(event).encode(), headers)

        def do_POST(self) -> None:
            body = self.body()
            exchange.last_answered_at = time.monotonic()
            exchange.answers.put((self.path, body))
            self.reply(202)

    with Server(RuntimeApi) as server:
        lambda_env = {
            "AWS_LAMBDA_RUNTIME_API": f"{HOST}:{server.server_port}",
            "AWS_LAMBDA_FUNCTION_NAME": name,
            "AWS_LAMBDA_FUNCTION_VERSION": "$LATEST",
            "AWS_LAMBDA_FUNCTION_MEMORY_SIZE": "128",
        }
        started_at = time.monotonic()
        try:
            with Child(name, [binary(name)], {**env, **lambda_env}) as process:
                yield Function(process, exchange, started_at)
        finally:
            exchange.events.put(None)
