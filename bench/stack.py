"""One warm process of each function, with the benchmark in the place of SQS's poller and EventBridge's clock."""

import time
from dataclasses import dataclass

from bench.catalogue import SELLER, OfferReceiver, StockedMarket
from bench.cost import patience_for
from bench.invocations import fire, request, tick, work
from bench.runtime import Function
from bench.services import Services
from rig import template
from rig.checks import require
from rig.client import Json


@dataclass(frozen=True)
class Stack:
    functions: dict[str, Function]
    services: Services
    market: StockedMarket
    receiver: OfferReceiver

    def api(self, method: str, path: str, body: Json | None = None) -> Json:
        return request(self.functions["admin-api"], method, path, body)

    def tick(self) -> None:
        tick(self.functions["outbox-relay"])

    def drain_queue(self) -> None:
        while messages := self.services.take_messages(template.batch_size()):
            work(self.functions["task-worker"], messages)

    def crawl(self) -> None:
        """From registering the seller until the last event is delivered. A tick comes when the queue is empty."""
        self.api("POST", "/v1/sellers", {"sellerId": SELLER, "name": SELLER, "schedule": True})
        self.tick()
        fire(self.functions["schedule-trigger"])
        self._finish_run()
        self.api("GET", f"/v1/sellers/{SELLER}/products")

    def crawl_again(self) -> None:
        self.api("POST", f"/v1/sellers/{SELLER}/runs")
        self._finish_run()

    def _finish_run(self) -> None:
        deadline = time.monotonic() + patience_for(self.market)
        while not self._is_idle():
            require(time.monotonic() < deadline, "the functions' crawl is stuck")
            self.drain_queue()
            self.tick()
        run = self.api("GET", f"/v1/sellers/{SELLER}/runs")["items"][0]
        require(run["status"] == "COMPLETED" and not run["failedTasks"], f"the functions' run went wrong: {run}")
        self.market.require_all("the webhook", self.receiver.offers)

    def _is_idle(self) -> bool:
        status = self.api("GET", "/v1/status")
        return not status["backlog"]["openRuns"] and not status["deliveries"]["waiting"]

    def queue_refreshes(self, products: int) -> None:
        """Their tasks are never batched, so each message is one request."""
        for item in list(self.receiver.offers)[:products]:
            self.api("POST", f"/v1/products/{item}/refresh")
        self.tick()
