"""The four Lambda binaries as plain processes, on ministack and Redis, with the limits lifted.

One process of each does a first crawl and an unchanged one, the worker taking as many messages at a time as the
template gives it. A Scrapy spider does the same two crawls. Then each function is started cold, and timed until it is
ready (it asks for an event) and until its first answer, which includes the emulator's time:
  admin-api         GET /v1/status
  outbox-relay      a tick with nothing due
  task-worker       one task of a refresh, with its marketplace request
  schedule-trigger  a firing, which starts a run or is noted on the open one
"""

from collections.abc import Callable, Mapping
from contextlib import ExitStack

from bench.catalogue import OfferReceiver, StockedMarket
from bench.cost import CRAWLS, Cost, cost_of
from bench.invocations import fire, request, settings, tick, work
from bench.report import progress, show_spread, spread, table
from bench.rival import with_scrapy
from bench.runtime import Function, running
from bench.services import local_services
from bench.stack import Stack
from rig import template
from rig.checks import require
from rig.client import Json

COLD_STARTS = 9


def time_cold_starts(name: str, env: Mapping[str, str], invoke: Callable[[Function], object]) -> Json:
    ready, answered = [], []
    for _ in range(COLD_STARTS):
        with running(name, env) as function:
            invoke(function)
        ready.append(1000 * (function.exchange.first_asked_at - function.started_at))
        answered.append(1000 * (function.exchange.last_answered_at - function.started_at))
    return {"readyMs": spread(ready), "firstAnswerMs": spread(answered)}


def cold_starts(stack: Stack, envs: Mapping[str, Mapping[str, str]]) -> Json:
    figures: Json = {}

    def time(name: str, invoke: Callable[[Function], object]) -> None:
        figures[name] = time_cold_starts(name, envs[name], invoke)

    time("admin-api", lambda api: request(api, "GET", "/v1/status"))
    time("outbox-relay", tick)
    stack.queue_refreshes(COLD_STARTS)
    messages = stack.services.take_messages(COLD_STARTS)
    require(len(messages) == COLD_STARTS, "the refreshes queued too few tasks for the worker's cold starts")
    time("task-worker", lambda worker: work(worker, [messages.pop()]))
    time("schedule-trigger", fire)
    return figures


def compare(worker: Cost, scrapy: Cost) -> Json:
    return {
        "requests": worker.requests,
        "workerCpuMsPerRequest": round(worker.cpu_ms_per_request, 3),
        "scrapyCpuMsPerRequest": round(scrapy.cpu_ms_per_request, 3),
        "cpuRatio": round(worker.cpu_ms_per_request / scrapy.cpu_ms_per_request, 3),
    }


def measure(products: int) -> Json:
    with (
        StockedMarket(products) as market,
        OfferReceiver() as receiver,
        local_services() as services,
        ExitStack() as cleanup,
    ):
        envs = settings(services, market, receiver)
        warm = {name: cleanup.enter_context(running(name, env)) for name, env in envs.items()}
        for function in warm.values():
            function.wait_until_ready()
        stack = Stack(warm, services, market, receiver)
        progress(f"crawling {products:,} products")
        worker = warm["task-worker"].process
        costs = {"first": cost_of(stack.crawl, worker, market), "unchanged": cost_of(stack.crawl_again, worker, market)}
        peaks = {name: round(function.process.peak_rss_mib(), 3) for name, function in warm.items()}
        progress("cold starts")
        starts = cold_starts(stack, envs)
    progress("scrapy")
    rival = with_scrapy(products)
    return {
        "products": products,
        "batchSize": template.batch_size(),
        **{crawl: compare(costs[crawl], rival[crawl]) for crawl in CRAWLS},
        "functions": {name: starts[name] | {"peakRssMib": peak} for name, peak in peaks.items()},
    }


def describe(result: Json) -> str:
    rows = [
        [name, show_spread(of["readyMs"], 0), show_spread(of["firstAnswerMs"], 0), f"{of['peakRssMib']:.1f}"]
        for name, of in result["functions"].items()
    ]
    columns = ("workerCpuMsPerRequest", "scrapyCpuMsPerRequest", "cpuRatio")
    cpu = [[f"{crawl} crawl", *(f"{result[crawl][column]:.2f}" for column in columns)] for crawl in CRAWLS]
    return "\n".join(
        [
            f"{result['products']:,} products; median (range) of {COLD_STARTS} starts",
            table([["", "ready, ms", "first answer, ms", "peak RSS, MiB"], *rows]),
            f"\nThe worker takes {result['batchSize']} messages at a time",
            table([["CPU a request, ms", "task-worker", "Scrapy", "ratio"], *cpu]),
        ]
    )
