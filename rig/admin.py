"""The admin API, whether `crawlctl serve` or a deployed function answers it."""

from abc import ABC, abstractmethod
from typing import Any

from rig.checks import require, wait_for
from rig.client import NO_BODY, Json, call, call_ok

SAMPLE_RULES: Json = {
    "margins": [{"percent": 15, "minProfit": 20_000}],
    "feePercent": 3.5,
    "roundTo": 1_000,
    "endIn": 900,
}


class AdminClient(ABC):
    url: str

    @abstractmethod
    def api_key(self) -> str: ...

    def call(self, method: str, path: str, body: object = NO_BODY) -> tuple[int, Any]:
        return call(method, self.url + path, body, self.api_key())

    def ok(self, method: str, path: str, body: object = NO_BODY) -> Json:
        reply: Json = call_ok(method, self.url + path, body, self.api_key())
        return reply

    def get(self, path: str) -> Json:
        return self.ok("GET", path)

    def register(self, seller: str, **fields: object) -> Json:
        return self.ok("POST", "/v1/sellers", {"sellerId": seller, "name": seller, **fields})

    def add_destination(self, name: str, url: str, **fields: object) -> Json:
        return self.ok("POST", "/v1/destinations", {"name": name, "url": url, **fields})

    def add_key(self, name: str, role: str) -> str:
        return str(self.ok("POST", "/v1/keys", {"name": name, "role": role})["key"])

    def check(self, item: int, **terms: float) -> Json:
        return self.ok("POST", f"/v1/products/{item}/check", terms)

    def set_offer_rules(self, **rules: object) -> None:
        """Returns once they have reached every product."""
        self.ok("PUT", "/v1/offer-rules", rules)
        wait_for("the rules to be applied", lambda: not self.get("/v1/status")["selling"]["applying"], 600)

    def reserve(self, basket: str, *lines: Json, **terms: object) -> Json:
        return self.ok("PUT", f"/v1/reservations/{basket}", {"lines": lines, **terms})

    def order(self, basket: str, *lines: Json) -> None:
        require(self.reserve(basket, *lines)["status"] == "HELD", f"{basket} was not reserved")
        self.ok("POST", f"/v1/reservations/{basket}/pay")

    def start_run(self, seller: str, **fields: object) -> str:
        return str(self.ok("POST", f"/v1/sellers/{seller}/runs", fields or NO_BODY)["executionId"])

    def start_refresh(self, item: int) -> str:
        return str(self.ok("POST", f"/v1/products/{item}/refresh")["executionId"])

    def pause_crawling(self, paused: bool = True) -> None:
        self.ok("PATCH", "/v1/status", {"crawlPaused": paused})

    def runs(self, seller: str) -> list[Json]:
        return list(self.get(f"/v1/sellers/{seller}/runs")["items"])

    def ended_run(self, run_id: str) -> Json | None:
        """`None` while the run is open."""
        run = self.get(f"/v1/runs/{run_id}")
        return run if run["completedAt"] else None
