"""Scheduler latency: the bundled plugin and the bundled script, against perf's C."""

import functools
import json
import subprocess
from pathlib import Path

from ..inputs import PROGRAMS, SCHED
from ..measure import Answers, Disagreement, Row

PEER = ["perf", "sched", "latency"]
TOLERANCE = 0.001  # the model is simpler about what a gap makes doubtful


@functools.cache
def modelled_waits(path: Path) -> dict[str, list[int]]:
    command = ["perf", "script", "-i", str(path), "-s", str(PROGRAMS / "wait_model.py")]
    waits: dict[str, list[int]] = json.loads(subprocess.check_output(command))
    return waits


def check(answers: Answers) -> str:
    """perf's own report ignores sched_waking and drops preemptions, so it cannot be the judge.
    A model of the definition is, on the events as perf decodes them."""
    ours = {row["comm"]: row for row in answers.our_report().table("latency")}
    model = {c: w for c, w in modelled_waits(answers.input.path).items() if c.startswith("bench-")}
    if not model:
        raise Disagreement("the workload never waited")
    for comm, expected in model.items():
        found = [ours.get(comm, {}).get(column, 0) for column in ("count", "total_ns")]
        if any(abs(a - b) > TOLERANCE * b for a, b in zip(found, expected)):
            raise Disagreement(f"{comm} has count and total {found}; the model has {expected}")
    return f"{sum(count for count, _ in model.values()):,} waits, within 0.1% of a model"


ROWS = [
    Row("`sched latency`", "`perf sched latency`", SCHED, ["sched", "latency"], PEER, check, 8),
    Row(
        "`run sched-latency.lua`",
        "`perf sched latency`",
        SCHED,
        ["run", "sched-latency.lua"],
        PEER,
        check,
        2,
    ),
]
