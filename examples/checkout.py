"""Decides on one line of an order from a check. See docs/checkout.md.

CRAWLER_API_URL=http://127.0.0.1:8080 CRAWLER_API_KEY=... python examples/checkout.py ITEM PRICE [OPTION]
"""

import json
import os
import sys
from http.client import HTTPException
from typing import Any
from urllib.request import Request, urlopen

Json = dict[str, Any]
TIMEOUT_SECONDS = 3


def check(item_no: int) -> Json:
    """A crawler that refuses or does not answer says as little about the stock as UNKNOWN does."""
    request = Request(
        f"{os.environ['CRAWLER_API_URL'].rstrip('/')}/v1/products/{item_no}/check",
        json.dumps({"timeoutSeconds": TIMEOUT_SECONDS}).encode(),
        {"Authorization": f"Bearer {os.environ['CRAWLER_API_KEY']}", "Content-Type": "application/json"},
    )
    try:
        # Longer than the check's own limit, so that its reason arrives.
        with urlopen(request, timeout=TIMEOUT_SECONDS + 2) as reply:
            return dict(json.load(reply))
    except (OSError, HTTPException, ValueError) as error:
        return {"availability": "UNKNOWN", "message": str(error)}


def decide(answer: Json, price_shown: int, option_no: int | None) -> str:
    if answer["availability"] == "UNKNOWN":
        return f"confirm later: {answer['message']}"
    if answer["availability"] != "IN_STOCK":
        return "refuse: it is sold out or gone"
    # IN_STOCK says only that some size is left.
    stocks = {option["optionNo"]: option["stock"] for option in answer["options"]}
    if (stocks or option_no is not None) and not stocks.get(option_no):
        return "refuse: that size is not in stock"
    if answer["price"] != price_shown:
        return f"ask the customer: the price is now {answer['price']}"
    return "accept"


if __name__ == "__main__":
    item, price, *option = map(int, sys.argv[1:])
    print(decide(check(item), price, option[0] if option else None))
