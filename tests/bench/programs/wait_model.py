"""For `perf script -s`: waits for a CPU, as docs/reports/sched.md defines them. Prints JSON."""

import json
from collections import defaultdict
from typing import Any

SLEEPING_STATES = 0xFF

running: dict[int, int] = {}  # by CPU
last_gap: dict[int, int] = defaultdict(int)  # by CPU: when its switches last failed to join up
waiting: dict[int, tuple[int, int]] = {}  # by tid: since when, and on which CPU
preempted: set[int] = set()
woken_early: set[int] = set()
waits: dict[str, list[int]] = defaultdict(lambda: [0, 0])  # count, total


def wake(tid: int, time: int, cpu: int) -> None:
    if tid in running.values():
        woken_early.add(tid)
    elif tid not in preempted:
        waiting[tid] = time, cpu


def switch_out(tid: int, time: int, cpu: int, state: int) -> None:
    if running.get(cpu, tid) != tid:
        last_gap[cpu] = time
    waiting.pop(tid, None)
    preempted.discard(tid)
    if not state & SLEEPING_STATES:
        preempted.add(tid)
    if tid in preempted or tid in woken_early:
        waiting[tid] = time, cpu
    woken_early.discard(tid)


def switch_in(tid: int, time: int, cpu: int, comm: str) -> None:
    running[cpu] = tid
    woken_early.discard(tid)
    preempted.discard(tid)
    if tid and tid in waiting:
        start, queued_on = waiting.pop(tid)
        if start >= max(last_gap[cpu], last_gap[queued_on]):
            waits[comm][0] += 1
            waits[comm][1] += time - start


def trace_unhandled(name: str, context: object, event: dict[str, Any]) -> None:
    time = event["common_s"] * 1_000_000_000 + event["common_ns"]
    if name in ("sched__sched_waking", "sched__sched_wakeup_new"):
        wake(event["pid"], time, event["target_cpu"])
    elif name == "sched__sched_switch":
        switch_out(event["prev_pid"], time, event["common_cpu"], event["prev_state"])
        switch_in(event["next_pid"], time, event["common_cpu"], event["next_comm"])


def trace_end() -> None:
    print(json.dumps(waits))
