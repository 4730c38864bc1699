"""Figures as text."""

import statistics
import sys
from collections.abc import Iterable, Sequence

from rig.client import Json


def progress(message: str) -> None:
    print(message, file=sys.stderr)


def spread(samples: Iterable[float]) -> Json:
    values = sorted(samples)
    return {"median": round(statistics.median(values), 3), "min": round(values[0], 3), "max": round(values[-1], 3)}


def show_spread(figure: Json, digits: int) -> str:
    return "{median:.{digits}f} ({min:.{digits}f} to {max:.{digits}f})".format(**figure, digits=digits)


def table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("   ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows)
