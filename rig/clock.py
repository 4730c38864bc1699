"""A wall clock that is ahead, for one process, by libfaketime. Its monotonic clock is left alone."""

from datetime import timedelta
from pathlib import Path

from rig.checks import require


def clock_ahead(by: timedelta) -> dict[str, str]:
    """The process's environment."""
    libraries = sorted(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))
    require(libraries, "install libfaketime")
    return {
        "LD_PRELOAD": str(libraries[0]),
        "FAKETIME": f"{by.total_seconds():+.0f}",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        # Otherwise timed waits on the monotonic clock return at once.
        "FAKETIME_FORCE_MONOTONIC_FIX": "0",
    }


def remove_clock_files(pid: int) -> None:
    """A process that is killed leaves these, and they would stop a later one with the same id from starting."""
    for name in (f"faketime_shm_{pid}", f"sem.faketime_sem_{pid}"):
        Path("/dev/shm", name).unlink(missing_ok=True)
