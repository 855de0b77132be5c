"""wakeup_delay.lua for `perf script -s`, less the percentiles. Prints JSON.

The handlers take positional arguments, which is the fastest way that perf offers.
"""

import json

woken: dict[int, int] = {}
delays: dict[str, list[int]] = {}  # count, total, min, max


def sched__sched_waking(
    name: str,
    context: object,
    cpu: int,
    secs: int,
    nsecs: int,
    tid: int,
    waker: str,
    chain: object,
    comm: str,
    pid: int,
    prio: int,
    target_cpu: int,
) -> None:
    woken[pid] = secs * 1_000_000_000 + nsecs


def sched__sched_switch(
    name: str,
    context: object,
    cpu: int,
    secs: int,
    nsecs: int,
    tid: int,
    comm: str,
    chain: object,
    prev_comm: str,
    prev_pid: int,
    prev_prio: int,
    prev_state: int,
    next_comm: str,
    next_pid: int,
    next_prio: int,
) -> None:
    start = woken.pop(next_pid, None)
    if start is None:
        return
    waited = secs * 1_000_000_000 + nsecs - start
    delay = delays.get(next_comm)
    if delay is None:
        delay = delays[next_comm] = [0, 0, waited, waited]
    delay[0] += 1
    delay[1] += waited
    if waited < delay[2]:
        delay[2] = waited
    elif waited > delay[3]:
        delay[3] = waited


def trace_end() -> None:
    print(json.dumps(delays))
