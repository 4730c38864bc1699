"""The systemd unit. It is checked and its command is run, but no service manager starts it."""

import configparser
import shlex
import socket
import subprocess

import pytest
from cli_support import CRAWLCTL

from rig.client import call
from rig.loopback import HOST
from rig.paths import ROOT
from rig.processes import Child, scratch_folder

UNIT = ROOT / "deploy" / "crawlctl.service"
INSTALLED = "/usr/local/bin/crawlctl"


@pytest.fixture
def unit(tmp_path):
    """A copy that names the binary under test, since `verify` looks for it."""
    copy = tmp_path / UNIT.name
    copy.write_text(UNIT.read_text().replace(INSTALLED, str(CRAWLCTL)))
    return copy


@pytest.fixture
def manager():
    """Stands in for the socket on which systemd hears that a service is ready."""
    with scratch_folder() as folder, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(str(folder / "notify"))
        listener.settimeout(60)
        yield listener


def analyze(*arguments):
    return subprocess.run(["systemd-analyze", *arguments], capture_output=True, text=True, timeout=60)


def test_systemd_has_no_complaint(unit):
    result = analyze("verify", unit)
    # A misspelt setting is only a warning.
    assert (result.returncode, [line for line in result.stderr.splitlines() if UNIT.name in line]) == (0, [])


def test_systemd_rates_its_exposure_at_two_of_ten_or_less(unit):
    result = analyze("security", "--offline=true", "--threshold=20", unit)
    assert result.returncode == 0, result.stdout + result.stderr


def test_its_command_serves_on_loopback_from_its_state_directory_and_stops_cleanly(crawler, unit, manager, tmp_path):
    settings = configparser.ConfigParser(interpolation=None)
    settings.read(unit)
    service = settings["Service"]
    assert (service["Restart"], service["EnvironmentFile"]) == ("on-failure", "/etc/crawlctl.env")

    # As systemd prepares it for a dynamic user: a link to an empty folder.
    (tmp_path / "private").mkdir(0o700)
    crawler.data.symlink_to("private")
    command = shlex.split(service["ExecStart"])
    command[command.index(f"/var/lib/{service['StateDirectory']}")] = crawler.data
    command[command.index(f"{HOST}:8080")] = f"{HOST}:{crawler.port}"
    env = {"CRAWLER_MARKETPLACE_URL": crawler.env["CRAWLER_MARKETPLACE_URL"], "NOTIFY_SOCKET": manager.getsockname()}
    with Child("the unit's command", command, env) as serve:
        assert (service["Type"], manager.recv(100).strip()) == ("notify", b"READY=1")
        key = (tmp_path / "private" / "api-key").read_text().strip()
        assert call("GET", f"{crawler.url}/v1/status", key=key)[0] == 200
        serve.process.terminate()
        assert serve.process.wait(int(service["TimeoutStopSec"])) == 0
