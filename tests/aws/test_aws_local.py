"""`scripts/local` and docs/sam-local.md: the four binaries under the SAM CLI and its runtime interface emulator."""

import json
import os
import signal
import subprocess
from argparse import ArgumentTypeError
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import pytest
import runtime_emulator
from checkout import Checkout, commands_in

from rig.checks import wait_for
from rig.client import call, call_ok
from rig.local.__main__ import bridge_address
from rig.local.settings import API_KEY, START_API_URL, Addresses, for_sam, settings
from rig.loopback import HOST, free_port, is_listening, url_of
from rig.paths import ROOT, binary
from rig.template import FUNCTIONS, document, variables

MANUAL = "docs/sam-local.md"
ADDRESSED = ["AWS_ENDPOINT_URL", "CRAWLER_REDIS_URL", "CRAWLER_MARKETPLACE_URL", "CRAWLER_WEBHOOK_URL"]


class Terminal:
    """A command that is left running, in a process group of its own."""

    def __init__(self, checkout, name, script):
        self.stdout, self.stderr = (checkout.folder / f"{name}.{stream}" for stream in ["out", "err"])
        with self.stdout.open("w") as stdout, self.stderr.open("w") as stderr:
            where = {"cwd": checkout.folder, "env": checkout.env, "start_new_session": True}
            self.process = subprocess.Popen(["bash", "-c", script], stdout=stdout, stderr=stderr, **where)

    def wait_until(self, what, ready):
        wait_for(what, lambda: ready() or self.process.poll() is not None)
        assert self.process.poll() is None, self.stderr.read_text()

    def close(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)


@pytest.fixture
def leave_running(checkout):
    with ExitStack() as terminals:

        def leave_running(name, script):
            terminal = Terminal(checkout, name, script)
            terminals.callback(terminal.close)
            return terminal

        yield leave_running


@pytest.fixture
def start(leave_running):
    def start(options=""):
        local = leave_running("local", f"exec scripts/local {options}")
        local.wait_until("the settings", lambda: "Ctrl-C" in local.stderr.read_text())
        return local

    return start


def sam_settings(checkout):
    return json.loads((checkout.folder / "target/local/env.json").read_text())


def process_settings(checkout):
    lines = (checkout.folder / "target/local/functions.env").read_text().splitlines()
    return dict(line.split("=", 1) for line in lines)


def ports_in(values):
    return {urlsplit(values[name]).port for name in ADDRESSED}


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_the_manuals_commands_crawl_and_deliver_and_serve_the_api(checkout, start, leave_running):
    local = start(f"--docker-bridge {HOST}")
    direct = process_settings(checkout)
    assert not ports_in(direct) & ports_in(sam_settings(checkout)["AdminApi"])
    truth = {
        item["itemNo"]: item["price"] for item in call_ok("GET", direct["CRAWLER_MARKETPLACE_URL"] + "/_sim/items")
    }
    # What a user's shell may hold for a real stack must not reach a function.
    checkout.env |= dict.fromkeys(["CRAWLER_MARKETPLACE_URL", "CRAWLER_WEBHOOK_URL"], url_of(free_port()))
    checkout.env |= {
        "AWS_DEFAULT_REGION": "ap-northeast-2",
        "AWS_REGION": "ap-northeast-2",
        "CRAWLER_EVENT_BUS": "real",
    }

    [build] = commands_in(MANUAL, "2. Build")
    answers = json_lines(checkout.output_of("".join([build, *commands_in(MANUAL, "3. Crawl")])))
    registered, *steps, fired, status = answers
    assert (registered["statusCode"], fired["outcome"], status["statusCode"]) == (201, "started", 200)
    assert steps == [{"errors": []}, {"batchItemFailures": []}] * 2 + [{"errors": []}]
    status = json.loads(status["body"])
    assert (status["problems"], status["backlog"]["openRuns"]) == ([], 1)
    events = json_lines(local.stdout.read_text())
    assert [event["type"] for event in events] == ["PRODUCT_CREATED"] * 10
    assert {event["data"]["product"]["itemNo"]: event["data"]["product"]["price"] for event in events} == truth
    assert b"changes/" in call_ok("GET", f"{direct['AWS_ENDPOINT_URL']}/{direct['CRAWLER_BUCKET']}")

    as_they_are = """
        sam_local invoke ScheduleTrigger --event events/schedule-trigger.json
        sam_local invoke TaskWorker --event events/task-worker.json
    """
    answers = json_lines(checkout.output_of(build + as_they_are))
    assert answers == [{"outcome": "ignored", "executionId": None}, {"batchItemFailures": []}]

    start_api, use_api = commands_in(MANUAL, "4. Use the API")
    port = free_port()
    api = leave_running("api", f"{build}{start_api.strip()} --port {port}")
    api.wait_until("the API", lambda: is_listening(port))
    assert call("GET", f"{url_of(port)}/v1/status")[0] == 401
    assert b"<html" in call_ok("GET", f"{url_of(port)}/")
    found = checkout.output_of(use_api.replace(START_API_URL, url_of(port)))
    assert [item for item in truth if str(item) not in found] == []
    item = min(truth)
    check = call_ok("POST", f"{url_of(port)}/v1/products/{item}/check", {"timeoutSeconds": 20}, API_KEY)
    assert (check["reason"], check["price"]) == (None, truth[item])


def test_docker_desktop_gets_its_own_name_for_the_machine_and_a_process_gets_loopback(checkout, start):
    start("--docker-desktop")
    direct, in_a_container = process_settings(checkout), sam_settings(checkout)["AdminApi"]
    for name in [*ADDRESSED, "CRAWLER_QUEUE_URL"]:
        assert in_a_container[name] == direct[name].replace(HOST, "host.docker.internal") != direct[name]
    # The emulator must not take the name for that of a bucket.
    host = {"Host": urlsplit(in_a_container["AWS_ENDPOINT_URL"]).netloc}
    call_ok("PUT", f"{direct['AWS_ENDPOINT_URL']}/{direct['CRAWLER_BUCKET']}/changes/a.json", {}, headers=host)

    answer = runtime_emulator.invoke(binary("admin-api"), direct, (ROOT / "events/admin-api.json").read_bytes())
    assert json.loads(json.loads(answer)["body"])["problems"] == []


@pytest.mark.parametrize(("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_it_runs_once_at_a_time_and_leaves_nothing_behind(checkout, start, send, number):
    local = start()
    values = sam_settings(checkout)["AdminApi"]
    assert {urlsplit(values[name]).hostname for name in ADDRESSED} == {HOST}
    second = checkout.run("scripts/local")
    assert (second.returncode, second.stderr) == (1, "scripts/local: it is already running in this checkout\n")
    assert json.loads(checkout.output_of("scripts/local event TaskWorker")) == {"Records": []}
    assert all(map(is_listening, ports_in(values)))

    send(local.process.pid, number)
    assert local.process.wait(30) == 0
    with pytest.raises(ProcessLookupError):
        os.killpg(local.process.pid, 0)
    assert "Traceback" not in local.stderr.read_text()
    assert [path.name for path in checkout.folder.glob("target/local/*")] == ["lock"]
    assert list(checkout.folder.glob("tmp/*")) == []
    late = checkout.run("scripts/local event TaskWorker")
    assert (late.returncode, late.stdout) == (1, "")
    assert "not running" in late.stderr


@pytest.mark.parametrize("text", ["0.0.0.0", "1.2.3.4", "docker0", ""])
def test_the_bridge_must_be_a_private_address(text):
    with pytest.raises(ArgumentTypeError, match="private IPv4 address"):
        bridge_address(text)


def test_the_settings_file_sets_whatever_names_a_resource_and_sam_drops_none_of_it():
    values = settings(Addresses("a:1", "a:2", "a:3", "a:4"))
    by_function = json.loads(for_sam(values))
    assert {name for own in by_function.values() for name in own} == set(values)
    for function in FUNCTIONS.values():
        left = [value for name, value in variables(function).items() if name not in by_function[function]]
        # These are a constant, or a parameter with a default.
        assert all(isinstance(value, str) or "Default" in document()["Parameters"][value["Ref"]] for value in left)
