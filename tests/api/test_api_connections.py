"""Clients of `serve` that send half a request and fall silent."""

import resource
import select
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from api_support import exchange, stock

from rig.loopback import HOST
from rig.serve import API_KEY

HALF_A_HEAD = f"GET /health HTTP/1.1\r\nHost: {HOST}\r\n"
HALF_A_BODY = (
    f"POST /v1/sellers HTTP/1.1\r\nHost: {HOST}\r\nAuthorization: Bearer {API_KEY}\r\nContent-Length: 99\r\n\r\n{{"
)


@pytest.fixture
def send(crawler):
    """Opens a connection, sends it a text, and leaves it open."""
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(limits[0], 2_048), limits[1]))

    def send(text):
        connection = connections.enter_context(socket.create_connection((HOST, crawler.port), timeout=60))
        connection.sendall(text.encode())
        return connection

    with ExitStack() as connections:
        yield send
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def read_now(connection):
    """What has come so far, and whether `serve` has closed it."""
    connection.setblocking(False)
    received = b""
    try:
        while chunk := connection.recv(65_536):
            received += chunk
    except BlockingIOError:
        return received, False
    except ConnectionResetError:
        pass
    return received, True


def test_more_of_them_than_it_has_descriptors_stop_neither_health_nor_a_crawl(crawler, market, receiver, send):
    resource.prlimit(crawler.start().child.process.pid, resource.RLIMIT_NOFILE, (1_024, 1_024))
    connections = [send(text) for text in (HALF_A_HEAD, HALF_A_BODY) * 550]
    assert exchange(crawler, "GET", "/health")[0] == 200
    # Room was made by closing some. Half a body that had timed out would have been answered with a 408.
    assert set(map(read_now, connections)) == {(b"", True), (b"", False)}
    stock(crawler, market, 20)
    assert (crawler.runs("shop")[0]["failedTasks"], len(receiver.wait_for(20))) == (0, 20)
    assert "Too many open files" not in crawler.log.read_text()


def test_each_kind_of_silence_is_ended_after_ten_seconds(proxy, crawler, market, send):
    [item] = stock(crawler.start(), market, 1)
    began = time.monotonic()
    connections = [send(text) for text in ("", HALF_A_HEAD, HALF_A_BODY, f"{HALF_A_HEAD}\r\n")]

    def seconds_until_closed(connection):
        poll = select.poll()
        poll.register(connection, select.POLLRDHUP)
        poll.poll(60_000)
        return time.monotonic() - began

    with ThreadPoolExecutor(len(connections)) as watchers, proxy.holding():
        lives = watchers.map(seconds_until_closed, connections)
        # A check that gets no reply is a timer in the same process, which a busy machine delays as much as theirs.
        assert crawler.check(item, timeoutSeconds=15)["reason"] == "TIMEOUT"
        replies, closed = zip(*map(read_now, connections), strict=True)
    assert all(closed)
    assert min(lives) > 9
    assert [reply[:12] for reply in replies[2:]] == [b"HTTP/1.1 408", b"HTTP/1.1 200"]
