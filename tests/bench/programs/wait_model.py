"""For `perf script -s`: waits for a CPU, as docs/reports.md defines them. Prints JSON."""

import json
from collections import defaultdict
from typing import Any

SLEEPING_STATES = 0xFF

running: dict[int, int] = {}  # by CPU
waiting_since: dict[int, int] = {}
preempted: set[int] = set()
woken_early: set[int] = set()
waits: dict[str, list[int]] = defaultdict(lambda: [0, 0])  # count, total


def wake(tid: int, time: int) -> None:
    if tid in running.values():
        woken_early.add(tid)
    elif tid not in preempted:
        waiting_since[tid] = time


def switch(event: dict[str, Any], time: int) -> None:
    prev, following = event["prev_pid"], event["next_pid"]
    running[event["common_cpu"]] = following
    waiting_since.pop(prev, None)
    preempted.discard(prev)
    if not event["prev_state"] & SLEEPING_STATES:
        preempted.add(prev)
    if prev in preempted or prev in woken_early:
        waiting_since[prev] = time
    woken_early.difference_update((prev, following))
    preempted.discard(following)
    if following and following in waiting_since:
        waits[event["next_comm"]][0] += 1
        waits[event["next_comm"]][1] += time - waiting_since.pop(following)


def trace_unhandled(name: str, context: object, event: dict[str, Any]) -> None:
    time = event["common_s"] * 1_000_000_000 + event["common_ns"]
    if name in ("sched__sched_waking", "sched__sched_wakeup_new"):
        wake(event["pid"], time)
    elif name == "sched__sched_switch":
        switch(event, time)


def trace_end() -> None:
    print(json.dumps(waits))
