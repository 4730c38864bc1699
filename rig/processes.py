"""Child processes: starting them, waiting on them, and reading what they have used."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, TypeVar

from rig.checks import RigError, WaitError, wait_for
from rig.loopback import is_listening
from rig.running import Running

T = TypeVar("T")

MAX_QUOTED_LOG_BYTES = 2000
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def search_paths() -> dict[str, str]:
    """All that a child inherits, so that no proxy, credential or crawler setting of the caller's reaches it."""
    return {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}


def exit_on_signals() -> None:
    """Exiting unwinds the `with` blocks, which end the child processes."""

    def stop(_signal: int, _frame: object) -> None:
        # A second signal must not cut the clean-up short.
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        sys.exit()

    for number in STOP_SIGNALS:
        signal.signal(number, stop)


def open_log(path: Path | None) -> IO[bytes]:
    return path.open("a+b") if path else TemporaryFile()


class Child(Running):
    """Its output is added to `log`, or to a temporary file. With `piped`, stdin and stdout are pipes instead.

    With `survives_file_limit`, a write past its file-size limit fails, as on a full disk, and does not end it.
    """

    def __init__(
        self,
        name: str,
        command: Sequence[str | Path],
        env: Mapping[str, str] = {},
        *,
        log: Path | None = None,
        piped: bool = False,
        survives_file_limit: bool = False,
        user: str | None = None,
    ) -> None:
        self.name = name
        self._log = open_log(log)
        self.process = subprocess.Popen(
            command,
            env={**search_paths(), **env},
            stdin=subprocess.PIPE if piped else subprocess.DEVNULL,
            stdout=subprocess.PIPE if piped else self._log,
            stderr=self._log,
            # Python ignores SIGXFSZ, and a child inherits that unless it is restored.
            restore_signals=not survives_file_limit,
            user=user,
        )

    def stop(self) -> None:
        """Stopping twice is harmless."""
        # Leaving the block closes the pipes and waits for the process.
        with self.process:
            self.process.kill()
        self._log.close()

    def failure(self, what: str) -> RigError:
        """An error that quotes the end of the log."""
        start = max(0, os.fstat(self._log.fileno()).st_size - MAX_QUOTED_LOG_BYTES)
        tail = os.pread(self._log.fileno(), MAX_QUOTED_LOG_BYTES, start).decode(errors="replace")
        return RigError(f"{self.name} {what}\n{tail}".rstrip())

    def require_running(self) -> None:
        if self.process.poll() is not None:
            raise self.failure(f"ended with status {self.process.returncode}")

    def wait_until(self, what: str, ready: Callable[[], T | None], seconds: float = 60, every: float = 0.05) -> T:
        """Like `wait_for`, but gives up as soon as the process ends."""

        def ready_or_running() -> T | None:
            result = ready()
            if not result:
                self.require_running()
            return result

        try:
            return wait_for(what, ready_or_running, seconds, every)
        except WaitError:
            raise self.failure(f"took more than {seconds:.0f} s to {what}") from None

    def wait_until_listening(self, port: int) -> None:
        self.wait_until("listen", lambda: is_listening(port))

    def read_line(self) -> str:
        assert self.process.stdout
        if line := self.process.stdout.readline():
            return line.decode().strip()
        raise self.failure("ended early")

    def write_line(self) -> None:
        assert self.process.stdin
        self.process.stdin.write(b"\n")
        self.process.stdin.flush()

    def cpu_seconds(self) -> float:
        """User and system time of all its threads. The hundredths in `/proc` are too coarse for an idle process."""
        self.require_running()
        clock = ctypes.c_int()
        if code := ctypes.CDLL(None).clock_getcpuclockid(self.process.pid, ctypes.byref(clock)):
            raise OSError(code, os.strerror(code))
        return time.clock_gettime(clock.value)

    def peak_rss_mib(self) -> float:
        """Not `ru_maxrss`, which survives `exec` and so is never less than this Python process's size."""
        return int(self._read_proc("status").partition("VmHWM:")[2].split()[0]) / 1024

    def _read_proc(self, name: str) -> str:
        self.require_running()
        return Path(f"/proc/{self.process.pid}/{name}").read_text()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="crawler-rig-") as folder:
        yield Path(folder)
