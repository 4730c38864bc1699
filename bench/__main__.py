"""The command line."""

import argparse
import json
import os
import signal
import sys
from collections.abc import Callable

from bench import crawl, drain, functions, idle, offers, scale, search, vendure
from rig.checks import RigError
from rig.paths import ROOT


def at_least(minimum: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if int(text) < minimum:
            raise argparse.ArgumentTypeError(f"must be at least {minimum}")
        return int(text)

    return number


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench")
    commands = parser.add_subparsers(dest="command", required=True)

    def measurement(name: str, description: str | None) -> argparse.ArgumentParser:
        command = commands.add_parser(name, description=description, formatter_class=argparse.RawTextHelpFormatter)
        command.add_argument("--json", action="store_true", help="print JSON instead of a table")
        return command

    command = measurement("crawl", crawl.__doc__)
    command.add_argument("--products", type=at_least(1), default=2_000, help="default: %(default)s")
    command.add_argument("--rounds", type=at_least(1), default=3, help="default: %(default)s")
    command = measurement("scale", scale.__doc__)
    command.add_argument("--products", type=at_least(1), nargs=2, default=[2_000, 20_000], help="default: 2000 20000")
    command = measurement("functions", functions.__doc__)
    command.add_argument("--products", type=at_least(functions.COLD_STARTS), default=2_000, help="default: %(default)s")
    command = measurement("drain", drain.__doc__)
    command.add_argument("--events", type=at_least(drain.VERSIONS), default=20_000, help="default: %(default)s")
    command.add_argument("--delay-ms", type=at_least(0), default=50, help="the receiver's; default: %(default)s")
    command = measurement("idle", idle.__doc__)
    command.add_argument("--sellers", type=at_least(1), default=500, help="default: %(default)s")
    command.add_argument("--seconds", type=at_least(1), default=120, help="default: %(default)s")
    command = measurement("search", search.__doc__)
    command.add_argument("--products", type=at_least(1), default=20_000, help="default: %(default)s")
    command.add_argument("--rounds", type=at_least(1), default=9, help="default: %(default)s")
    command = measurement("offers", offers.__doc__)
    command.add_argument("--previewed", type=at_least(1), default=20_000, help="products; default: %(default)s")
    command.add_argument("--crawled", type=at_least(1), default=2_000, help="products; default: %(default)s")
    command.add_argument("--rounds", type=at_least(1), default=9, help="default: %(default)s")
    command = measurement("vendure", vendure.__doc__)
    command.add_argument("--sell-outs", type=at_least(1), default=20, help="default: %(default)s")
    command.add_argument("--importing", type=at_least(0), default=1_000, help="products; default: %(default)s")
    commands.add_parser("plot", description="Draws docs/images/delay.png from runs of the freshness benchmark.")
    return parser.parse_args()


def run(arguments: argparse.Namespace) -> str:
    match arguments.command:
        case "crawl":
            result, describe = crawl.measure(arguments.products, arguments.rounds), crawl.describe
        case "scale":
            result, describe = scale.measure(*arguments.products), scale.describe
        case "functions":
            result, describe = functions.measure(arguments.products), functions.describe
        case "drain":
            result, describe = drain.measure(arguments.events, arguments.delay_ms), drain.describe
        case "idle":
            result, describe = idle.measure(arguments.sellers, arguments.seconds), idle.describe
        case "search":
            result, describe = search.measure(arguments.products, arguments.rounds), search.describe
        case "offers":
            result, describe = offers.measure(arguments.previewed, arguments.crawled, arguments.rounds), offers.describe
        case "vendure":
            result, describe = vendure.measure(arguments.sell_outs, arguments.importing), vendure.describe
        case _:
            from bench import plot  # matplotlib takes a second to import.

            return str(plot.draw())
    return json.dumps(result, indent=2) if arguments.json else describe(result)


if __name__ == "__main__":
    # The rig's default is the debug build, whose figures would mean nothing.
    os.environ.setdefault("CRAWLER_BINARIES", str(ROOT / "target" / "release"))
    # An exception unwinds the `with` blocks, which end the child processes.
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    try:
        print(run(parse_arguments()))
    except (RigError, OSError) as error:
        sys.exit(f"scripts/bench: {error}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
