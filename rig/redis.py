"""Redis on a free loopback port."""

from pathlib import Path

from rig.loopback import HOST, free_port
from rig.processes import Child
from rig.running import Running


class Redis(Running):
    """It keeps nothing on disk, so it comes back from a stop empty."""

    def __init__(self, folder: Path, password: str | None = None) -> None:
        self.port = free_port()
        self.log = folder / f"redis-{self.port}.log"
        self._command = ["redis-server", "--bind", HOST, "--port", str(self.port), "--save", "", "--dir", str(folder)]
        credentials = ""
        if password:
            self._command += ["--requirepass", password]
            credentials = f":{password}@"
        self.url = f"redis://{credentials}{HOST}:{self.port}"
        self.start()

    def start(self) -> None:
        self.child = Child("Redis", self._command, log=self.log)
        with self.stopping_on_error():
            self.child.wait_until_listening(self.port)

    def stop(self) -> None:
        self.child.stop()
