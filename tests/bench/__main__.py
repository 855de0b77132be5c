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


def print_row(row: Row | LiveRow, events: int, target: float | None, found: Comparison) -> None:
    ours, peer = found.ours, found.peer
    ratio = peer.seconds / ours.seconds
    print_cells(
        [
            row.name,
            row.peer_name,
            f"{events:,}",
            f"{ours.seconds * 1000:,.1f} ms",
            f"{peer.seconds * 1000:,.1f} ms",
            f"{ratio:.{1 if ratio >= 2 else 2}f}x",
            f"{target}x" + " **missed**" * (ratio < target) if target else "",
            f"{ours.peak_mb:.0f} MB" + " **too much**" * (ours.peak_mb > MEMORY_LIMIT_MB),
            f"{peer.peak_mb:.0f} MB",
            found.verdict if found.agree else f"**differ**: {found.verdict}",
        ]
    )


def run_row(row: Row | LiveRow, size: str) -> bool:
    """Whether the answers agree. A row that cannot run does not cost the others."""
    try:
        if isinstance(row, LiveRow):
            events, found = row.measure()
            target: float | None = row.target
        else:
            data = row.recipe.input(size)
            events, found = data.events, compare(row, data)
            target = row.target if size == "large" or row.yardstick else SMALL_TARGET
    except (SystemExit, subprocess.SubprocessError) as failure:
        print(f"{row.name} failed: {failure}", file=sys.stderr)
        return False
    print_row(row, events, target, found)
    return found.agree


def main() -> int:
    if sys.argv[1:2] == ["scale"]:
        scale.main(sys.argv[2:])
        return 0
    rows = list(chosen_rows(sys.argv[1:]))
    if not rows:
        sys.exit(f"No benchmark matches '{' '.join(sys.argv[1:])}'.")
    perf = subprocess.check_output(["perf", "--version"], text=True).strip()
    machine = f"{os.cpu_count()} {platform.machine()} CPUs, Linux {platform.release()}"
    print(f"Median wall times with a warm cache, and peak memory; {machine}, {perf}.\n")
    print_cells(COLUMNS.split("|"))
    print_cells(["---"] * len(COLUMNS.split("|")))
    recorded = [row for row in rows if isinstance(row, Row)]
    work: list[tuple[Row | LiveRow, str]] = [(row, size) for size in SIZES for row in recorded]
    work += [(row, "") for row in rows if isinstance(row, LiveRow)]
    return 0 if all([run_row(row, size) for row, size in work]) else 1


if __name__ == "__main__":
    sys.exit(main())
