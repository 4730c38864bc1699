"""Reserves one line of an order, and says whether to take payment for it. See docs/checkout.md.

CRAWLER_API_URL=http://127.0.0.1:8080 CRAWLER_API_KEY=... python examples/checkout.py ITEM PRICE [OPTION] [--order ID]
"""

import argparse
import json
import os
import uuid
from http.client import HTTPException
from typing import Any
from urllib.request import Request, urlopen

Json = dict[str, Any]
TIMEOUT_SECONDS = 10
REFUSALS = {
    "GONE": "it is no longer there",
    "SHORT": "that size is not in stock",
    "WITHHELD": "it is not on sale",
    "PRICE": "that price no longer covers its cost",
}


def reserve(order: str, lines: list[Json]) -> Json:
    """A crawler that refuses the call or does not answer says as little about the stock as UNKNOWN does."""
    request = Request(
        f"{os.environ['CRAWLER_API_URL'].rstrip('/')}/v1/reservations/{order}",
        json.dumps({"lines": lines, "timeoutSeconds": TIMEOUT_SECONDS}).encode(),
        {"Authorization": f"Bearer {os.environ['CRAWLER_API_KEY']}", "Content-Type": "application/json"},
        method="PUT",
    )
    try:
        # Longer than the crawler's own limit, so that its reason arrives.
        with urlopen(request, timeout=TIMEOUT_SECONDS + 2) as reply:
            return dict(json.load(reply))
    except (OSError, HTTPException, ValueError) as error:
        return {"status": "UNKNOWN", "lines": [{"reason": str(error)}]}


def decide(reservation: Json) -> str:
    reason = reservation["lines"][0]["reason"]
    match reservation["status"]:
        case "HELD":
            return "accept"
        case "PAID" | "PURCHASED":
            return "refuse: this order has been paid for already"
        case "REFUSED":
            return f"refuse: {REFUSALS.get(reason, reason)}"
        case _:
            return f"try again later: {reason}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("item", type=int)
    parser.add_argument("price", type=int, help="what the customer pays for one unit")
    parser.add_argument("option", type=int, nargs="?")
    parser.add_argument("--order", default=str(uuid.uuid4()), help="your shop's id for the order")
    given = parser.parse_args()
    line = {"itemNo": given.item, "optionNo": given.option, "quantity": 1, "unitPrice": given.price}
    print(decide(reserve(given.order, [line])))
