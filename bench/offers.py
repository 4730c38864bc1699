"""What offer rules cost `crawlctl serve`: the time of a preview, and the CPU of a crawl that finds nothing changed.

The crawls alternate between two crawlers, one with rules and one without, since the cores' speed varies.
"""

import time

from bench.catalogue import StockedMarket
from bench.report import progress, show_spread, spread, table
from bench.serve_crawl import serve_on
from rig.admin import SAMPLE_RULES
from rig.checks import require
from rig.client import Json
from rig.serve import Crawler


def time_preview(crawler: Crawler, products: int) -> float:
    """Seconds until its last part."""
    began = time.monotonic()
    new_rules = SAMPLE_RULES | {"feePercent": 5}
    parts = [crawler.ok("POST", "/v1/offer-rules/preview", new_rules)]
    while cursor := parts[-1]["nextCursor"]:
        parts.append(crawler.ok("POST", f"/v1/offer-rules/preview?cursor={cursor}", new_rules))
    elapsed = time.monotonic() - began
    seen = sum(part["products"] for part in parts)
    require(seen == products, f"the preview covered {seen} of {products} products")
    return elapsed


def measure_preview(products: int, rounds: int) -> Json:
    progress(f"crawling {products:,} products")
    with StockedMarket(products) as market, serve_on(market) as serve:
        serve.crawler.set_offer_rules(**SAMPLE_RULES)
        serve.crawl()
        return spread(time_preview(serve.crawler, products) for _ in range(rounds))


def measure_crawls(products: int, rounds: int) -> Json:
    progress(f"crawling {products:,} products, with rules and without")
    with StockedMarket(products) as market, serve_on(market) as without, serve_on(market) as with_rules:
        with_rules.crawler.set_offer_rules(**SAMPLE_RULES)
        without.crawl()
        with_rules.crawl()
        pairs = [(without.crawl().cpu_ms_per_request, with_rules.crawl().cpu_ms_per_request) for _ in range(rounds)]
    return {
        "without": spread(pair[0] for pair in pairs),
        "withRules": spread(pair[1] for pair in pairs),
        "ratio": spread(pair[1] / pair[0] for pair in pairs),
    }


def measure(previewed: int, crawled: int, rounds: int) -> Json:
    figures = {"previewSeconds": measure_preview(previewed, rounds), "cpuMs": measure_crawls(crawled, rounds)}
    return {"previewed": previewed, "crawled": crawled, "rounds": rounds, **figures}


def describe(result: Json) -> str:
    cpu = result["cpuMs"]
    rows = [
        [f"preview of {result['previewed']:,} products, s", show_spread(result["previewSeconds"], 2)],
        ["CPU an unchanged request without rules, ms", show_spread(cpu["without"], 3)],
        ["with rules, ms", show_spread(cpu["withRules"], 3)],
        ["their ratio in each round", show_spread(cpu["ratio"], 3)],
    ]
    return f"rounds: {result['rounds']}; median (range)\n{table(rows)}"
