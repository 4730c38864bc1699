"""A first crawl by `crawlctl serve`, deliveries included, at two sizes of catalogue."""

from bench.catalogue import StockedMarket
from bench.report import progress, table
from bench.serve_crawl import serve_on
from rig.client import Json

FIGURES = {
    "wallMsPerProduct": "time a product, ms",
    "cpuMsPerProduct": "CPU a product, ms",
    "peakRssMib": "peak RSS, MiB",
}


def at_size(products: int) -> Json:
    progress(f"serve, {products:,} products")
    with StockedMarket(products) as market, serve_on(market) as serve:
        cost = serve.crawl()
    return {
        "products": products,
        "wallMsPerProduct": round(1000 * cost.wall_seconds / products, 3),
        "cpuMsPerProduct": round(1000 * cost.cpu_seconds / products, 3),
        "peakRssMib": round(cost.peak_rss_mib, 3),
    }


def measure(fewer: int, more: int) -> Json:
    small, large = at_size(fewer), at_size(more)
    return {"small": small, "large": large, "ratio": {key: round(large[key] / small[key], 3) for key in FIGURES}}


def describe(result: Json) -> str:
    small, large, ratio = result["small"], result["large"], result["ratio"]
    rows = [[label, *(f"{column[key]:.2f}" for column in (small, large, ratio))] for key, label in FIGURES.items()]
    return table([["products", f"{small['products']:,}", f"{large['products']:,}", "ratio"], *rows])
