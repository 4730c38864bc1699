"""How long `crawlctl serve` takes to answer a search, as a client sees it.

The product that is sought has the highest item number, so a search by words finds it last.
"""

import time
from urllib.parse import urlencode

from bench.catalogue import StockedMarket
from bench.report import progress, show_spread, spread, table
from bench.serve_crawl import serve_on
from rig.checks import require
from rig.client import Json
from rig.serve import Crawler

SOUGHT_NAME = "캐시미어 코트 ZQ-90417"


def time_search(crawler: Crawler, query: str, expected: list[int]) -> float:
    """Milliseconds until the last page, since a search may stop early and hand back a cursor."""
    began = time.monotonic()
    page = crawler.get(f"/v1/products?{urlencode({'q': query})}")
    products = page["items"]
    while page["nextCursor"]:
        page = crawler.get(f"/v1/products?{urlencode({'q': query, 'cursor': page['nextCursor']})}")
        products += page["items"]
    elapsed = time.monotonic() - began
    found = [product["itemNo"] for product in products]
    require(found == expected, f"the search for {query} found {found}")
    return 1000 * elapsed


def measure(products: int, rounds: int) -> Json:
    progress(f"crawling {products:,} products")
    with StockedMarket(products) as market, serve_on(market) as serve:
        sought = max(market.items())
        market.edit(sought, name=SOUGHT_NAME)
        serve.crawl()
        queries = {
            "oneMatch": ("코트 zq-90417", [sought]),
            "noMatch": ("코트 zq-00000", []),
            "itemNumber": (str(sought), [sought]),
        }
        times = {
            case: spread(time_search(serve.crawler, query, expected) for _ in range(rounds))
            for case, (query, expected) in queries.items()
        }
    return {"products": products, "rounds": rounds, "ms": times}


def describe(result: Json) -> str:
    labels = {"oneMatch": "words that match one", "noMatch": "words that match none", "itemNumber": "an item number"}
    rows = [[label, show_spread(result["ms"][case], 1)] for case, label in labels.items()]
    title = "{products:,} products; rounds: {rounds}; median (range)".format(**result)
    return f"{title}\n{table([['', 'time, ms'], *rows])}"
