"""Ports and HTTP servers on 127.0.0.1."""

import socket
import sys
import threading
from collections import deque
from collections.abc import Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from rig.running import Running

HOST = "127.0.0.1"
SHUTDOWN_POLL_SECONDS = 0.05
# Each costs a descriptor. Other systems let no server share a port with its holder.
MAX_HELD_PORTS = 128 if sys.platform == "linux" else 0

_holders: deque[socket.socket] = deque()


def url_of(port: int) -> str:
    return f"http://{HOST}:{port}"


def free_port() -> int:
    """A port that refuses connections until a server with `SO_REUSEADDR` takes it, and again when that one stops.

    It stays bound here, so that Linux gives it to no other process, for a server or for the near end of a connection.
    """
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind((HOST, 0))
    port = int(holder.getsockname()[1])
    _holders.append(holder)
    if len(_holders) > MAX_HELD_PORTS:
        _holders.popleft().close()
    return port


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    # Headers and body are separate writes, between which Nagle's algorithm would wait 40 ms.
    disable_nagle_algorithm = True

    def body(self) -> bytes:
        return self.rfile.read(int(self.headers.get("Content-Length", 0)))

    def reply(self, status: int, body: bytes = b"", headers: Mapping[str, str] = {}) -> None:
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *arguments: object) -> None:
        pass


class Server(Running, ThreadingHTTPServer):
    """Serves on a free port, from threads of its own."""

    request_queue_size = 128

    def __init__(self, handler: type[Handler]) -> None:
        super().__init__((HOST, 0), handler)
        self.url = url_of(self.server_port)
        threading.Thread(target=self.serve_forever, args=(SHUTDOWN_POLL_SECONDS,), daemon=True).start()

    def handle_error(self, request: socket.socket | tuple[bytes, socket.socket], address: tuple[str, int]) -> None:
        # A client that is killed resets its connections.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, address)

    def stop(self) -> None:
        self.shutdown()
        self.server_close()
