"""Draws mean delay against requests a day, from runs of the freshness benchmark."""

import json
import subprocess
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from bench.report import progress
from rig.checks import require
from rig.client import Json
from rig.paths import ROOT, binary

PICTURE = ROOT / "docs" / "images" / "delay.png"
MAX_BYTES = 100_000
# The first is near the least that adaptive mode accepts.
REQUESTS = (13_500, 16_000, 20_000, 25_000, 30_000, 40_000, 50_000, 65_000, 80_000)
DAILY_READ = 40_040
PANELS = {"priceDelayHours": "Price changes", "stockDelayHours": "Stock changes"}
HOURS = {
    0.05: "3 min",
    0.1: "6 min",
    0.25: "15 min",
    0.5: "30 min",
    1: "1 h",
    3: "3 h",
    6: "6 h",
    12: "12 h",
    36: "36 h",
}
ORANGE, BLUE, GREY = "#d55e00", "#0072b2", "#555555"


def freshness(requests: int) -> Json:
    progress(f"freshness at {requests:,} requests a day")
    command = [str(binary("crawler-proving-ground")), "freshness", "--json", "--requests", str(requests)]
    finished = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    require(finished.returncode == 0, f"freshness failed at {requests:,} requests a day")
    return dict(json.loads(finished.stdout))


def curve(runs: list[Json], mode: str, delay: str) -> tuple[list[float], list[float]]:
    """By the requests really sent. Full mode rounds to a whole-day interval, so many runs give the same point."""
    points = sorted({(run[mode]["requestsPerDay"], run[mode][delay]) for run in runs})
    return [requests for requests, _ in points], [hours for _, hours in points]


def draw_panel(axes: Axes, runs: list[Json], delay: str) -> None:
    axes.axvline(DAILY_READ, color=GREY, linewidth=0.8, linestyle=":", label="Cost of a full daily read")
    axes.plot(*curve(runs, "full", delay), "s--", color=ORANGE, label="Full, every 3, 2 or 1 days")
    axes.plot(*curve(runs, "adaptive", delay), "o-", color=BLUE, markersize=5, label="Adaptive")
    axes.set_title(PANELS[delay], fontsize=11)
    axes.set_xlabel("Requests a day")
    axes.set_xticks(range(0, max(REQUESTS) + 1, 20_000))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.set_yscale("log")
    axes.minorticks_off()
    axes.set_yticks(list(HOURS), list(HOURS.values()))
    axes.grid(axis="y", color="#e5e5e5")
    axes.spines[["top", "right"]].set_visible(False)


def draw() -> Path:
    runs = [freshness(requests) for requests in REQUESTS]
    figure = Figure(figsize=(9, 4.2), layout="constrained")
    figure.suptitle("Mean delay until a change is noticed, in a modelled catalogue of 20,000 products")
    price, stock = figure.subplots(1, 2, sharey=True)
    for axes, delay in zip((price, stock), PANELS, strict=True):
        draw_panel(axes, runs, delay)
    price.set_ylabel("Mean delay (log scale)")
    stock.legend(loc="lower left", framealpha=1, edgecolor="none")
    figure.savefig(PICTURE, dpi=120, metadata={"Software": None})
    require(PICTURE.stat().st_size < MAX_BYTES, f"{PICTURE} is larger than {MAX_BYTES:,} bytes")
    return PICTURE
