"""A scratch copy of the repository, in which the manual's commands run as they are written."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from runtime_emulator import SAM_VENV

from rig.emulator import offline
from rig.paths import ROOT, binary
from rig.processes import search_paths

MAX_SCRIPT_SECONDS = 300


def commands_in(page, heading=""):
    """The page's `sh` blocks, or those of the section whose heading starts so."""
    text = (ROOT / page).read_text()
    if heading:
        [text] = [section for section in re.split("^## ", text, flags=re.MULTILINE) if section.startswith(heading)]
    return re.findall(r"^```sh\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


class Checkout:
    """Its `sam` is `sam_offline.py`."""

    def __init__(self, folder):
        self.folder = folder
        for name in ["events", "rig", "scripts"]:
            shutil.copytree(ROOT / name, folder / name)
        shutil.copy(ROOT / "template.yaml", folder)
        for name in ["bin", "target", "tmp"]:
            (folder / name).mkdir()
        (folder / "target" / "test-venv").symlink_to(sys.prefix)
        self.env = {
            **search_paths(),
            **offline(),
            "PATH": os.pathsep.join([str(folder / "bin"), os.environ["PATH"]]),
            # SAM asks STS for the account's id, and does without.
            "AWS_MAX_ATTEMPTS": "1",
            "HOME": str(folder),
            "TMPDIR": str(folder / "tmp"),
            "DOCKER_HOST": f"unix://{folder}/no-docker.sock",
            "CRAWLER_BINARIES": str(binary("crawlctl").parent),
        }
        assert SAM_VENV.exists(), "scripts/test installs the SAM CLI"
        sam = ["env", f"PYTHONPATH={ROOT}", SAM_VENV / "bin" / "python", Path(__file__).with_name("sam_offline.py")]
        self.add_program("sam", *sam)
        self.add_program("crawlctl", binary("crawlctl"))

    def add_program(self, name, *command):
        program = self.folder / "bin" / name
        program.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
        program.chmod(0o755)

    def run(self, script):
        """As if it were pasted into a terminal, where a command that fails does not stop the next."""
        command = ["bash", "-c", script]
        return subprocess.run(
            command, cwd=self.folder, env=self.env, capture_output=True, text=True, timeout=MAX_SCRIPT_SECONDS
        )

    def output_of(self, script):
        result = self.run(f"set -euo pipefail\n{script}")
        assert result.returncode == 0, result.stderr
        return result.stdout
