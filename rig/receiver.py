"""A webhook that remembers the events that it accepts."""

import base64
import json
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from rig.checks import wait_for
from rig.client import Json
from rig.loopback import Handler, Server
from rig.running import Running

WEBHOOK_SECRET = "whsec_" + base64.b64encode(bytes(range(32))).decode()

# A status, or a status and headers.
Answer = int | tuple[int, Mapping[str, str]]


class Post(NamedTuple):
    """A request as it came, whatever the answer was."""

    at: float
    headers: dict[str, str]
    body: bytes


class Receiver(Running):
    """Replace `answer` to refuse or delay events."""

    def __init__(self, status: int = 204) -> None:
        self.answer: Callable[[Json], Answer] = lambda _event: status
        self.accepted: list[Json] = []
        self.posts: list[Post] = []
        receiver = self

        class Hook(Handler):
            def do_POST(self) -> None:
                post = Post(time.monotonic(), dict(self.headers), self.body())
                receiver.note(post)
                event = json.loads(post.body)
                answer = receiver.answer(event)
                code, headers = answer if isinstance(answer, tuple) else (answer, {})
                if code < 300:
                    receiver.remember(event)
                self.reply(code, headers=headers)

        self.server = Server(Hook)
        self.url = f"{self.server.url}/hook"

    def stop(self) -> None:
        self.server.stop()

    def note(self, post: Post) -> None:
        self.posts.append(post)

    def remember(self, event: Json) -> None:
        self.accepted.append(event)

    def events(self) -> list[Json]:
        """Accepted events, without repeats."""
        # A copy, because the server's threads may be adding to the list.
        by_id = {event["id"]: event for event in self.accepted.copy()}
        return list(by_id.values())

    def wait_for(self, count: int) -> list[Json]:
        wait_for(f"{count} events", lambda: len(self.events()) >= count)
        return self.events()
