"""Usage: python3 -m bench [WORD...]

Prints a Markdown table of the rows whose area or name has one of the words, or of all. Fails if
an answer disagrees; a missed target is only marked, since times depend on the machine.
The word `scale` gives the table of scale.py instead, which has no peers.
"""

import importlib
import os
import pkgutil
import platform
import subprocess
import sys
from collections.abc import Iterator

from . import areas, scale
from .inputs import SIZES
from .measure import Comparison, LiveRow, Row, compare

SMALL_TARGET = 2
MEMORY_LIMIT_MB = 64
COLUMNS = "ours|peer|events|our time|peer's time|ratio|target|our memory|peer's memory|answers"


def chosen_rows(words: list[str]) -> Iterator[Row | LiveRow]:
    for area in pkgutil.iter_modules(areas.__path__):
        for row in importlib.import_module(f"{areas.__name__}.{area.name}").ROWS:
            if not words or any(word in f"{area.name} {row.name}" for word in words):
                yield row


def print_cells(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_row(row: Row | LiveRow, events: int, target: int | None, found: Comparison) -> None:
    ours, peer = found.ours, found.peer
    ratio = peer.seconds / ours.seconds
    print_cells(
        [
            row.name,
            row.peer_name,
            f"{events:,}",
            f"{ours.seconds * 1000:,.1f} ms",
            f"{peer.seconds * 1000:,.1f} ms",
            f"{ratio:.1f}x",
            f"{target}x" + " **missed**" * (ratio < target) if target else "",
            f"{ours.peak_mb:.0f} MB" + " **too much**" * (ours.peak_mb > MEMORY_LIMIT_MB),
            f"{peer.peak_mb:.0f} MB",
            found.verdict if found.agree else f"**differ**: {found.verdict}",
        ]
    )


def main() -> int:
    if sys.argv[1:2] == ["scale"]:
        scale.main(sys.argv[2:])
        return 0
    rows = list(chosen_rows(sys.argv[1:]))
    if not rows:
        sys.exit(f"No benchmark matches '{' '.join(sys.argv[1:])}'.")
    recorded = [row for row in rows if isinstance(row, Row)]
    work = [(row, row.recipe.input(size)) for size in SIZES for row in recorded]
    perf = subprocess.check_output(["perf", "--version"], text=True).strip()
    machine = f"{os.cpu_count()} {platform.machine()} CPUs, Linux {platform.release()}"
    print(f"Median wall times with a warm cache, and peak memory; {machine}, {perf}.\n")
    print_cells(COLUMNS.split("|"))
    print_cells(["---"] * len(COLUMNS.split("|")))
    agree = True
    for row, data in work:
        found = compare(row, data)
        print_row(row, data.events, row.target if data.size == "large" else SMALL_TARGET, found)
        agree &= found.agree
    for live in (row for row in rows if isinstance(row, LiveRow)):
        events, found = live.measure()
        print_row(live, events, live.target, found)
        agree &= found.agree
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
