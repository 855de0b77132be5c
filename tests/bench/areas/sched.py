"""Scheduler latency: the bundled plugin and the bundled script, against perf's C."""

import functools
import json
import re
import subprocess
from pathlib import Path

from ..inputs import PROGRAMS, SCHED, Recipe
from ..measure import Answers, Disagreement, Row

PEER = ["perf", "sched", "latency"]
TOLERANCE = 0.001  # the model is simpler about what a gap makes doubtful
OTHER_EVENTS = (
    "kmem:kmalloc,kmem:kfree,kmem:kmem_cache_alloc,kmem:kmem_cache_free",
    "lock:contention_begin/call-graph=fp/,lock:contention_end",
    "raw_syscalls:sys_enter,raw_syscalls:sys_exit",
)
EVERYTHING = Recipe("sched", f"sched record -e {','.join(OTHER_EVENTS)}", 250, "everything")
SUMMARIES = ["sched.latency", "sched.summary", "kmem.stat", "lock.contention", "syscall.summary"]


@functools.cache
def modelled_waits(path: Path) -> dict[str, list[int]]:
    command = ["perf", "script", "-i", str(path), "-s", str(PROGRAMS / "wait_model.py")]
    waits: dict[str, list[int]] = json.loads(subprocess.check_output(command))
    return waits


def check(answers: Answers, table: str = "latency") -> str:
    """perf's own report ignores sched_waking and drops preemptions, so it cannot be the judge.
    A model of the definition is, on the events as perf decodes them."""
    ours = {row["comm"]: row for row in answers.our_report().table(table)}
    model = {c: w for c, w in modelled_waits(answers.input.path).items() if c.startswith("bench-")}
    if not model:
        raise Disagreement("the workload never waited")
    for comm, expected in model.items():
        found = [ours.get(comm, {}).get(column, 0) for column in ("count", "total_ns")]
        if any(abs(a - b) > TOLERANCE * b for a, b in zip(found, expected)):
            raise Disagreement(f"{comm} has count and total {found}; the model has {expected}")
    return f"{sum(count for count, _ in model.values()):,} waits, within 0.1% of a model"


def check_runs(answers: Answers) -> str:
    """Only run times can be compared, as perf has no delay after a preemption."""
    pattern = rb"(\d+)\.(\d{6}) \[(\d+)\] +bench-\S*\[(\d+)\S* +\S+ +\S+ +(\d+)\.(\d{3})"
    peer = {
        (int(seconds + micros), int(cpu), int(tid)): int(millis + rest)
        for seconds, micros, cpu, tid, millis, rest in re.findall(
            pattern, answers.peer.read_bytes()
        )
    }
    ours = {
        (row["time_ns"] // 1000, row["cpu"], row["tid"]): row["run_ns"] // 1000
        for row in answers.our_report().table("timehist")
        if row["run_ns"] is not None
    }
    same = sum(ours.get(key) == run for key, run in peer.items())
    if not peer or same < (1 - TOLERANCE) * len(peer):
        raise Disagreement(f"{same:,} of perf's {len(peer):,} runs are the same")
    return f"{same:,} of {len(peer):,} runs the same"


ROWS = [
    Row(
        "`sched timehist`",
        "`perf sched timehist`",
        SCHED,
        ["sched", "timehist"],
        ["perf", "sched", "timehist"],
        check_runs,
        4,
    ),
    Row(
        "sched, kmem, lock and syscall summaries in one pass",
        "`perf sched latency` alone",
        EVERYTHING,
        ["run", *SUMMARIES],
        PEER,
        functools.partial(check, table="sched.latency.latency"),
        1,
    ),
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
