"""Lets a container reach a server on loopback, by way of another of this machine's addresses."""

import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

from rig.loopback import HOST, SHUTDOWN_POLL_SECONDS
from rig.running import Running

CHUNK_BYTES = 65_536


def copy(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while chunk := source.recv(CHUNK_BYTES):
            sink.sendall(chunk)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


class Forwarder(Running, ThreadingTCPServer):
    """Listens on a free port of `host`, and passes each connection on to `target_port` on loopback."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, host: str, target_port: int) -> None:
        class Forward(BaseRequestHandler):
            def handle(self) -> None:
                with socket.create_connection((HOST, target_port)) as target:
                    for end in (self.request, target):
                        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=copy, args=(self.request, target), daemon=True).start()
                    copy(target, self.request)

        super().__init__((host, 0), Forward)
        self.address = f"{host}:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(SHUTDOWN_POLL_SECONDS,), daemon=True).start()

    def stop(self) -> None:
        self.shutdown()
        self.server_close()
