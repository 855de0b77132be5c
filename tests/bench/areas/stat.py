"""Counting: how long it takes to start and finish, with few events and with many."""

import functools
import statistics

from support import tool

from ..inputs import DIRECTORY
from ..measure import Comparison, Cost, LiveRow, first_run, timed

WRITES = 1000
COPY = f"dd if=/dev/zero of=/dev/null bs=1 count={WRITES} status=none"


def compare(words: str, runs: int, known: dict[str, str]) -> tuple[int, Comparison]:
    """Both must count the same events, and find the `known` counts."""
    DIRECTORY.mkdir(parents=True, exist_ok=True)
    path = DIRECTORY / "counts"
    costs, counts = [], []
    for program in ("perf", str(tool.BINARY)):
        command = [program, "stat", "-x,", "-o", str(path), *words.split()]
        peak_mb = first_run(command, DIRECTORY / "ours").peak_mb
        costs.append(Cost(statistics.median(timed(command) for _ in range(runs)), peak_mb))
        rows = [line.split(",") for line in path.read_text().splitlines() if "," in line]
        counts.append({row[2]: row[0] for row in rows})
    peer, ours = counts
    agree = ours.keys() <= peer.keys() and all(known.items() <= side.items() for side in counts)
    verdict = "same events" + " and known counts" * bool(known)
    return len(ours), Comparison(costs[1], costs[0], agree, verdict)


ROWS = [
    LiveRow("`stat -- true`", "`perf stat`", functools.partial(compare, "-- true", 31, {}), 2),
    LiveRow(
        "`stat -e syscalls:*write*`",
        "`perf stat`",
        functools.partial(
            compare, f"-e syscalls:*write* -- {COPY}", 3, {"syscalls:sys_enter_write": str(WRITES)}
        ),
        2,
    ),
]
