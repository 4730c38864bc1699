"""What every benchmark crawls, and the checks that a crawl really read and delivered all of it."""

from collections.abc import Mapping

from rig.checks import require
from rig.client import Json
from rig.market import Market
from rig.receiver import Post, Receiver

SELLER = "benchshop"
NO_LIMITS = {
    "CRAWLER_AGENT_PER_HOUR": "1000000000",
    "CRAWLER_AGENT_PER_SECOND": "1000000",
    "CRAWLER_POOL_PER_SECOND": "1000000",
}
# A product's price, and its stock by option number.
Offer = tuple[int, dict[int, int]]


def offer_of(product: Json) -> Offer:
    return product["price"], {option["optionNo"]: option["stock"] for option in product["options"]}


class StockedMarket(Market):
    """One seller, bodies as large as the real ones and no request limits."""

    def __init__(self, products: int) -> None:
        super().__init__()
        self.products = products
        self._counted = 0
        with self.stopping_on_error():
            self.add(SELLER, products)
            self._offers: dict[int, Offer] = {
                number: (item["price"], {int(option): stock for option, stock in item["stock"].items()})
                for number, item in self.items().items()
            }

    def count_crawl(self, who: str) -> int:
        """The requests since the last count, which must have read every product's detail and options."""
        log = self.log()[self._counted :]
        self._counted += len(log)
        for route in ("detail", "options"):
            read = {entry["item"] for entry in log if (entry["route"], entry["status"]) == (route, 200)}
            require(read == self._offers.keys(), f"{who} read the {route} of {len(read)} of {self.products} products")
        return len(log)

    def require_all(self, who: str, offers: Mapping[int, Offer]) -> None:
        right = sum(offers.get(item) == offer for item, offer in self._offers.items())
        require(offers == self._offers, f"{who} has the right price and stock for {right} of {self.products} products")


class OfferReceiver(Receiver):
    """Keeps only each event's id and offer, since a large catalogue's whole events would fill memory."""

    def __init__(self) -> None:
        self.offers: dict[int, Offer] = {}
        self.event_ids: set[str] = set()
        super().__init__(status=200)

    def note(self, post: Post) -> None:
        pass

    def remember(self, event: Json) -> None:
        product = event["data"]["product"]
        self.offers[product["itemNo"]] = offer_of(product)
        self.event_ids.add(event["id"])
