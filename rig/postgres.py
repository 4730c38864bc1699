"""PostgreSQL on a free loopback port, with a database that lasts until it stops."""

import os
import secrets
import shutil
import signal
import subprocess
from pathlib import Path
from tempfile import mkdtemp

from rig.checks import RigError
from rig.loopback import HOST, free_port
from rig.processes import Child
from rig.running import Running


def programs_folder() -> Path:
    """Debian keeps the server's programs off the search path."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not found:
        raise RigError("install PostgreSQL first")
    return Path(found).resolve().parent


class Postgres(Running):
    def __init__(self) -> None:
        programs, port, password = programs_folder(), free_port(), secrets.token_hex()
        self.url = f"postgres://shop:{password}@{HOST}:{port}/postgres"
        # It refuses to run as root, whose own temporary folder may be closed to others.
        user = "nobody" if os.geteuid() == 0 else None
        self.folder = Path(mkdtemp(prefix="crawler-postgres-", dir="/tmp" if user else None))
        self.child: Child | None = None
        data, password_file = self.folder / "data", self.folder / "password"
        password_file.write_text(password)
        with self.stopping_on_error():
            if user:
                shutil.chown(self.folder, user)
            access = ["--username=shop", f"--pwfile={password_file}", "--auth=scram-sha-256"]
            create = [str(programs / "initdb"), "--no-sync", "--no-locale", "--encoding=UTF8", *access, str(data)]
            subprocess.run(create, user=user, cwd=self.folder, check=True, capture_output=True)
            address = ["-h", HOST, "-p", str(port)]
            self.child = Child("PostgreSQL", [programs / "postgres", "-D", data, *address, "-k", "", "-F"], user=user)
            probe = [str(programs / "pg_isready"), "--quiet", *address]
            self.child.wait_until("start", lambda: subprocess.run(probe).returncode == 0)

    def stop(self) -> None:
        if self.child:
            # A kill would leave its other processes and its shared memory behind.
            self.child.process.send_signal(signal.SIGQUIT)
            self.child.process.wait()
            self.child.stop()
        shutil.rmtree(self.folder, ignore_errors=True)
