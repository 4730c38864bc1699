"""How long `crawlctl serve` takes to answer a search, as a client sees it.

The product that is sought has the highest item number, so a search by words finds it last. It also times the
first page of the events and one that comes after seven tenths of them.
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


def time_page(crawler: Crawler, path: str) -> float:
    began = time.monotonic()
    crawler.get(path)
    return 1000 * (time.monotonic() - began)


def events_after(crawler: Crawler, count: int) -> str:
    """The path of the page that follows so many events."""
    cursor = ""
    while count > 0:
        page = crawler.get(f"/v1/events?{urlencode({'limit': min(count, 1000), 'cursor': cursor})}")
        count, cursor = count - len(page["items"]), page["nextCursor"]
    return f"/v1/events?{urlencode({'cursor': cursor})}"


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
        for case, skipped in {"firstEvents": 0, "lateEvents": products * 7 // 10}.items():
            path = events_after(serve.crawler, skipped)
            times[case] = spread(time_page(serve.crawler, path) for _ in range(rounds))
    return {"products": products, "rounds": rounds, "ms": times}


def describe(result: Json) -> str:
    labels = {"oneMatch": "words that match one", "noMatch": "words that match none", "itemNumber": "an item number"}
    labels |= {"firstEvents": "the first page of events", "lateEvents": "a late page of events"}
    rows = [[label, show_spread(result["ms"][case], 1)] for case, label in labels.items()]
    title = "{products:,} products; rounds: {rounds}; median (range)".format(**result)
    return f"{title}\n{table([['', 'time, ms'], *rows])}"
