"""The four Lambda binaries as plain processes, on ministack and Redis, with the limits lifted.

One process of each does a whole first crawl, the worker in full batches of the template's size. Then each is started
cold, and timed until it is ready (it asks for an event) and until its first answer, which includes the emulator's time:
  admin-api         GET /v1/status
  outbox-relay      a tick with nothing due
  schedule-trigger  a firing, which starts a run or is noted on the open one
  task-worker       one product task, with its marketplace request
"""

from collections.abc import Callable, Mapping
from contextlib import ExitStack

from bench.catalogue import OfferReceiver, StockedMarket
from bench.cost import cost_of
from bench.invocations import fire, request, settings, tick, work
from bench.report import progress, show_spread, spread, table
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
    time("schedule-trigger", fire)
    stack.queue_product_tasks()
    messages = stack.services.take_messages(COLD_STARTS)
    require(len(messages) == COLD_STARTS, "the second run queued too few tasks for the worker's cold starts")
    time("task-worker", lambda worker: work(worker, [messages.pop()]))
    return figures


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
        cost = cost_of(stack.crawl, warm["task-worker"].process, market)
        peaks = {name: round(function.process.peak_rss_mib(), 3) for name, function in warm.items()}
        progress("cold starts")
        starts = cold_starts(stack, envs)
    return {
        "products": products,
        "requests": cost.requests,
        "batchSize": template.batch_size(),
        "workerCpuMsPerRequest": round(cost.cpu_ms_per_request, 3),
        "functions": {name: starts[name] | {"peakRssMib": peak} for name, peak in peaks.items()},
    }


def describe(result: Json) -> str:
    rows = [
        [name, show_spread(of["readyMs"], 0), show_spread(of["firstAnswerMs"], 0), f"{of['peakRssMib']:.1f}"]
        for name, of in result["functions"].items()
    ]
    return "\n".join(
        [
            f"{result['products']:,} products, {result['requests']:,} requests; median (range) of {COLD_STARTS} starts",
            table([["", "ready, ms", "first answer, ms", "peak RSS, MiB"], *rows]),
            "task-worker: {workerCpuMsPerRequest:.2f} ms of CPU a request, in batches of {batchSize}".format(**result),
        ]
    )
