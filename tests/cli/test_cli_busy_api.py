"""An API that answers 503, as Lambda's limit on concurrency makes it."""

import json

import pytest
from cli_support import assert_fails

from rig.loopback import Handler, Server


@pytest.fixture
def against_busy_api(crawler):
    """Runs a command against an API that is busy that many times. Gives its result, and the requests' methods."""

    def run(times, *arguments):
        methods = []

        class Busy(Handler):
            def answer(self):
                self.body()
                methods.append(self.command)
                is_busy = len(methods) <= times
                body = {"message": "Service Unavailable"} if is_busy else {"items": [], "nextCursor": None}
                self.reply(503 if is_busy else 200, json.dumps(body).encode(), {"Content-Type": "application/json"})

            do_GET = do_POST = answer

        with Server(Busy) as api:
            return crawler.run(*arguments, CRAWLER_API_URL=api.url), methods

    return run


def test_a_get_is_tried_again(against_busy_api):
    result, methods = against_busy_api(2, "sellers", "--json")
    assert (result.returncode, result.stdout, methods) == (0, "[]\n", ["GET"] * 3)


def test_a_get_gives_up_in_the_end(against_busy_api):
    result, methods = against_busy_api(100, "sellers")
    assert_fails(result, 4, "503")
    assert len(methods) == 6


def test_a_change_is_never_sent_twice(against_busy_api):
    result, methods = against_busy_api(1, "sellers", "resync", "shop")
    assert_fails(result, 4, "503")
    assert methods == ["POST"]
