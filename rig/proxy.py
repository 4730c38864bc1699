"""Stands in front of the simulated marketplace, for answers that the simulator cannot give."""

import http.client
import json
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from rig.client import TIMEOUT_SECONDS
from rig.loopback import Handler, Server
from rig.market import Market
from rig.running import Running


@dataclass
class Reply:
    status: int
    # Pairs, since `set-cookie` comes more than once.
    headers: list[tuple[str, str]]
    body: bytes


class MarketProxy(Running):
    """Replace `alter`, which gets each request's target and may change its reply."""

    def __init__(self, market: Market) -> None:
        self.alter: Callable[[str, Reply], None] = lambda _target, _reply: None
        proxy = self

        class Forward(Handler):
            def do_GET(self) -> None:
                address = market.url.removeprefix("http://")
                with closing(http.client.HTTPConnection(address, timeout=TIMEOUT_SECONDS)) as connection:
                    connection.request("GET", self.path, headers=dict(self.headers))
                    response = connection.getresponse()
                    headers = [header for header in response.getheaders() if header[0] != "content-length"]
                    reply = Reply(response.status, headers, response.read())
                proxy.alter(self.path, reply)
                self.send_response_only(reply.status)
                for name, value in [*reply.headers, ("content-length", str(len(reply.body)))]:
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply.body)

        self.server = Server(Forward)
        self.url = self.server.url

    def stop(self) -> None:
        self.server.stop()

    def replace(self, old: str, new: str) -> None:
        """In every body from now on."""

        def alter(_target: str, reply: Reply) -> None:
            reply.body = reply.body.replace(old.encode(), new.encode())

        self.alter = alter

    def fail(self, item: int, status: int) -> None:
        """Every request about this item from now on."""

        def alter(target: str, reply: Reply) -> None:
            if f"/{item}/" in target:
                reply.status, reply.body = status, b""

        self.alter = alter

    @contextmanager
    def holding(self) -> Iterator[threading.Event]:
        """No reply leaves until the block ends. The event says that one is being held."""
        arrived, released = threading.Event(), threading.Event()

        def alter(_target: str, _reply: Reply) -> None:
            arrived.set()
            released.wait()

        self.alter = alter
        try:
            yield arrived
        finally:
            self.behave()
            released.set()

    def behave(self) -> None:
        self.alter = lambda _target, _reply: None


def fill_in_fields(target: str, reply: Reply) -> None:
    """Gives known values to the brand, shipping and size fields."""
    if reply.status != 200:
        return
    if target.endswith("/options"):
        reply.body = json.dumps([option | {"sizeGuide": "KR 55"} for option in json.loads(reply.body)]).encode()
    elif target.endswith("/detail/top"):
        detail = json.loads(reply.body)
        modules = {module["type"]: module["data"] for module in detail["moduleList"]}
        modules["ProductInfoModule"].update(brandCode=1204, brandNameKr="막스마라")
        modules["ShippingModule"]["items"][0]["data"].update(shippingFeeType="FREE", isCustomsDuty=True)
        reply.body = json.dumps(detail).encode()
