"""A webhook that takes a fixed time to answer, and little CPU: it keeps connections open and parses no body."""

import asyncio
import re
import threading
import time
from contextlib import suppress

from rig.loopback import HOST, url_of
from rig.running import Running

LENGTH = re.compile(rb"^content-length: *(\d+)", re.IGNORECASE | re.MULTILINE)
EVENT_ID = re.compile(rb"^webhook-id: *(\S+)", re.IGNORECASE | re.MULTILINE)


class SlowReceiver(Running):
    def __init__(self, delay_seconds: float) -> None:
        self.event_ids: set[bytes] = set()
        self.requests = self.most_at_once = self._open = 0
        self.last_answer_at = 0.0
        self._delay_seconds = delay_seconds
        self._stopping = asyncio.Event()
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = self._runner.get_loop()
        self._server = self._runner.run(asyncio.start_server(self._answer, HOST, 0, backlog=1024))
        self.url = url_of(self._server.sockets[0].getsockname()[1])
        self._thread = threading.Thread(target=self._runner.run, args=(self._stopping.wait(),), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join()
        self._server.close()
        self._runner.close()

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
            while True:
                head = await reader.readuntil(b"\r\n\r\n")
                await reader.readexactly(int(LENGTH.findall(head)[0]))
                self._open += 1
                self.most_at_once = max(self.most_at_once, self._open)
                await asyncio.sleep(self._delay_seconds)
                self._open -= 1
                writer.write(b"HTTP/1.1 204 No Content\r\n\r\n")
                self.requests += 1
                self.last_answer_at = time.monotonic()
                self.event_ids.update(EVENT_ID.findall(head))
        writer.close()
