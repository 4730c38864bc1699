"""Conditions that must hold, now or soon."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class RigError(Exception):
    """The run went wrong: a test fails, and a benchmark's figures would mean nothing."""


class WaitError(RigError):
    """A condition did not come true in time."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise RigError(complaint)


def wait_for(what: str, ready: Callable[[], T | None], seconds: float = 90, every: float = 0.1) -> T:
    """Returns the first true value that `ready` gives."""
    deadline = time.monotonic() + seconds
    while not (result := ready()):
        if time.monotonic() > deadline:
            raise WaitError(f"waited {seconds} s for {what}")
        time.sleep(every)
    return result
