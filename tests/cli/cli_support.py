"""Steps and checks that the command line's tests share."""

import json
import os
import pty
import subprocess
import termios
import unicodedata
import uuid
from contextlib import suppress

from rig.checks import wait_for
from rig.paths import binary

CRAWLCTL = binary("crawlctl")
HOSTILE_NAME = "코트\x1b[2J\x1b]0;title\x07\x9b31m\u202e\r\n끝"


def text_of(crawler, *arguments, **settings):
    result = crawler.run(*arguments, **settings)
    assert result.returncode == 0, result.stderr
    return result.stdout


def json_of(crawler, *arguments):
    return json.loads(text_of(crawler, *arguments, "--json"))


def assert_fails(result, code, *named):
    assert result.returncode == code, result
    assert result.stderr.splitlines()[0].startswith("error: ")
    assert all(name in result.stderr for name in named), result.stderr


def words(text):
    """Text with its padding taken out."""
    return " ".join(text.split())


def width(text):
    """In a terminal's cells."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def drain(crawler):
    wait_for("deliveries to end", lambda: crawler.get("/v1/status")["deliveries"]["waiting"] == 0)


def on_terminal(crawler, *arguments, columns=80):
    """The exit code, and all that a terminal of that width is sent."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs, "start_new_session": True}
    process = subprocess.Popen([CRAWLCTL, *arguments], env=crawler.env | {"TERM": "xterm"}, **streams)
    os.close(theirs)
    shown = b""
    try:
        # Linux reports the other end's closing as an error.
        with suppress(OSError):
            while chunk := os.read(ours, 65536):
                shown += chunk
        return process.wait(30), shown.decode()
    finally:
        process.kill()
        os.close(ours)


def into_closed_pipe(crawler, *arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as pipe:
        command = [CRAWLCTL, *arguments]
        return subprocess.run(command, env=crawler.env, stdout=pipe, stderr=subprocess.PIPE, text=True, timeout=60)


def contents(folder):
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in [folder, *folder.rglob("*")]
    }


def requests_once_quiet(crawler, market):
    """The marketplace's log, once `serve` has released what it can of `shop`'s latest run, and that has been done."""
    # The scheduler ends the tasks of a cancelled run after it has released what is due, in the same round.
    witness = crawler.register(f"witness-{uuid.uuid4().hex}")["sellerId"]
    cancelled = f"/v1/runs/{crawler.start_run(witness)}"
    crawler.ok("POST", f"{cancelled}/cancel")
    wait_for("a round of the scheduler", lambda: crawler.get(cancelled)["cancelledTasks"])
    tasks = f"/v1/runs/{crawler.runs('shop')[0]['executionId']}/tasks?limit=1000"

    def is_idle():
        return not {task["status"] for task in crawler.get(tasks)["items"]} & {"PUBLISHED", "IN_PROGRESS"}

    wait_for("the released tasks to be done", is_idle)
    return market.log()


def serve_once(crawler, **settings):
    """For a `serve` that is expected to refuse to start."""
    command = [CRAWLCTL, "serve", "--data", crawler.data, "--listen", "127.0.0.1:0"]
    return subprocess.run(command, env=crawler.env | settings, capture_output=True, text=True, timeout=20)


def start_long_crawl(crawler, market, receiver, count):
    """Returns the id of a run that has delivered some events, and is far from its end."""
    market.add("shop", count)
    crawler.start(CRAWLER_POOL_PER_SECOND="40").register("shop")
    run = crawler.ok("POST", "/v1/sellers/shop/runs")["executionId"]
    receiver.wait_for(3)
    assert crawler.get(f"/v1/runs/{run}")["completedAt"] is None
    return run


def assert_crawl_finishes(crawler, market, receiver, run, restored_at=None):
    """With exact counts, and one created event for each product. A restore may add one, above its Unix time."""
    run, items = crawler.finish(run), market.items()
    tasks = 2 * len(items) + 1
    assert (run["status"], run["totalTasksCreated"], run["completedTasks"]) == ("COMPLETED", tasks, tasks)
    assert run["failedTasks"] == 0
    drain(crawler)
    events = receiver.events()
    assert {event["type"] for event in events} == {"PRODUCT_CREATED"}
    later = [event for event in events if restored_at and event["data"]["version"] > restored_at]
    again = {event["data"]["product"]["itemNo"] for event in later}
    first = [event for event in events if event not in later]
    assert {event["data"]["version"] for event in first} == {1}
    events = later + [event for event in first if event["data"]["product"]["itemNo"] not in again]
    prices = sorted((event["data"]["product"]["itemNo"], event["data"]["product"]["price"]) for event in events)
    assert prices == [(number, item["price"]) for number, item in items.items()]


def stock(crawler, market, count, seller="shop", **fields):
    """Registers and crawls a seller of `count` products, and returns their numbers."""
    items = market.add(seller, count)
    crawler.register(seller, **fields)
    assert crawler.crawl(seller)["status"] == "COMPLETED"
    return items
