"""Ready-made synthetic recordings whose answers are known by construction."""

import random
from collections import defaultdict
from pathlib import Path
from typing import Any

from . import tool
from .synth import IDLE, Recording, Task

Waits = dict[str, tuple[int, int]]  # count and total, by command


def busy_machine(rec: Recording, steps: int = 200, seed: int = 0) -> Waits:
    """Adds wakeups, preemptions and migrations, all at different times. Returns the waits."""
    rng = random.Random(seed)
    asleep = [Task(100 + n, f"task{n}") for n in range(8)]
    running = [IDLE] * rec.cpus
    queued: dict[Task, int] = {}
    waits: dict[str, list[int]] = defaultdict(list)
    for time in sorted(rng.sample(range(1000, 1_000_000), steps)):
        cpu = rng.randrange(rec.cpus)
        if asleep and (not queued or rng.random() < 0.4):
            woken = asleep.pop(rng.randrange(len(asleep)))
            rec.waking(time, cpu, woken)
            queued[woken] = time
            continue
        prev, running[cpu] = running[cpu], rng.choice(list(queued))
        waits[running[cpu].comm].append(time - queued.pop(running[cpu]))
        state = "R" if prev == IDLE else rng.choice(["S", "D", "R+"])
        rec.switch(time, cpu, prev, running[cpu], state)
        if state == "R+":
            queued[prev] = time
        elif prev != IDLE:
            asleep.append(prev)
    return {comm: (len(each), sum(each)) for comm, each in waits.items()}


def reported_waits(path: Path | str, *options: tool.Argument, **how: Any) -> Waits:
    rows = tool.table("latency", "sched", "latency", "-i", path, *options, **how)
    return {row["comm"]: (row["count"], row["total_ns"]) for row in rows}


def events(path: Path | str, *options: tool.Argument, **how: Any) -> list[tool.Row]:
    """What `ptrace script` finds in a recording."""
    return tool.report("script", "-i", path, *options, **how).json_lines()


def times(path: Path | str, *options: tool.Argument, **how: Any) -> list[int]:
    return [event["time_ns"] for event in events(path, *options, **how)]
