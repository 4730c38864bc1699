"""Clients of `serve` that send half a request and fall silent."""

import resource
import socket
import time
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
        connection = connections.enter_context(socket.create_connection((HOST, crawler.port), timeout=30))
        connection.sendall(text.encode())
        return connection

    with ExitStack() as connections:
        yield send
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_more_of_them_than_it_has_descriptors_stop_neither_health_nor_a_crawl(crawler, market, receiver, send):
    resource.prlimit(crawler.start().child.process.pid, resource.RLIMIT_NOFILE, (1_024, 1_024))
    for text in (HALF_A_HEAD, HALF_A_BODY) * 550:
        send(text)
    began = time.monotonic()
    assert exchange(crawler, "GET", "/health")[0] == 200
    # Sooner than any of them times out.
    assert time.monotonic() - began < 5
    stock(crawler, market, 20)
    assert (crawler.runs("shop")[0]["failedTasks"], len(receiver.wait_for(20))) == (0, 20)
    assert "Too many open files" not in crawler.log.read_text()


def test_each_kind_of_silence_is_ended_after_ten_seconds(crawler, send):
    crawler.start()
    began = time.monotonic()
    connections = [send(text) for text in ("", HALF_A_HEAD, HALF_A_BODY, f"{HALF_A_HEAD}\r\n")]
    received = []
    for connection in connections:
        with connection.makefile("rb") as stream:
            received.append(stream.read())
        assert 9 < time.monotonic() - began < 20
    assert [reply[:12] for reply in received[2:]] == [b"HTTP/1.1 408", b"HTTP/1.1 200"]
