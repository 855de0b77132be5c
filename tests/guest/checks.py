"""Usage, in a folder of new recordings: checks.py > checks.txt

Prints the workloads' truth beside figures counted from the files' bytes, without perf or ptrace.
"""

import bisect
import re
import struct
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from support import tool

Event = dict[str, Any]
LOST, SAMPLE, LOST_SAMPLES = 2, 9, 13
CALLCHAIN, RAW = 1 << 5, 1 << 10
SAMPLE_WORDS = {16: "id", 0: "ip", 1: "tid", 2: "time", 3: "addr", 6: "id", 7: "cpu", 8: "period"}
FORMAT = re.compile(rb"name: (\w+)\nID: (\d+)\nformat:\n(.*?)\nprint fmt", re.DOTALL)
FIELD = re.compile(r"(\w+)(\[\w*\])?;\s+offset:(\d+);\s+size:(\d+);\s+signed:(\d)")


def word(data: bytes, offset: int) -> int:
    return int.from_bytes(data[offset : offset + 8], "little")


def records(name: str) -> Iterator[tuple[int, bytes]]:
    data = Path(name).read_bytes()
    at = word(data, 40)
    end = at + word(data, 48) if word(data, 48) else len(data)
    while at + 8 <= end:
        kind, _, size = struct.unpack_from("<IHH", data, at)
        if not size or at + size > end:
            return
        yield kind, data[at + 8 : at + size]
        at += size


def samples(name: str) -> list[Event]:
    """Tracepoint hits in time order: payload fields by name, the context with a leading _."""
    data = Path(name).read_bytes()
    sampled = word(data, word(data, 24) + 24)
    formats = {
        int(m[2]): (m[1].decode(), FIELD.findall(m[3].decode())) for m in FORMAT.finditer(data)
    }
    keys = [f"_{key}" for bit, key in SAMPLE_WORDS.items() if sampled >> bit & 1]
    events = []
    for body in (body for kind, body in records(name) if kind == SAMPLE and sampled & RAW):
        event: Event = {key: word(body, 8 * i) for i, key in enumerate(keys)}
        event["_tid"] >>= 32
        at = 8 * len(keys)
        payload = body[at + 4 + (8 + 8 * word(body, at) if sampled & CALLCHAIN else 0) :]
        event["_name"], fields = formats[int.from_bytes(payload[:2], "little")]
        for field, array, offset, size, signed in fields:
            value = payload[int(offset) :][: int(size)]
            number = int.from_bytes(value, "little", signed=signed == "1")
            event[field] = value.split(b"\0")[0] if array else number
        events.append(event)
    return sorted(events, key=lambda event: int(event["_time"]))


def truth(name: str, kind: str | None = None) -> list[dict[str, str]]:
    return tool.Recorded(Path(name)).truth(kind)


def by_name(events: list[Event]) -> dict[str, int]:
    return dict(Counter(event["_name"] for event in events))


def ms(nanoseconds: int | str) -> str:
    return f"{int(nanoseconds) / 1e6:.1f}"


def schedule(name: str) -> dict[int, Counter[str]]:
    """For each tid, its time in each state, and how often it was switched in."""
    totals: dict[int, Counter[str]] = defaultdict(Counter)
    states: dict[int, tuple[str, int]] = {}

    def move(tid: int, time: int, state: str) -> None:
        if tid in states:
            totals[tid][states[tid][0]] += time - states[tid][1]
        states[tid] = state, time

    for e in samples(name):
        if e["_name"] == "sched_switch":
            move(e["prev_pid"], e["_time"], "sleep" if e["prev_state"] & 255 else "runq")
            move(e["next_pid"], e["_time"], "run")
            totals[e["next_pid"]]["in"] += 1
        elif "sched_wak" in e["_name"] and states.get(e["pid"], ("sleep", 0))[0] == "sleep":
            move(e["pid"], e["_time"], "runq")
    return totals


def check_scheduler() -> None:
    for name in "sched-chain.data", "offcpu-chain.data":
        totals = schedule(name)
        print(f"{name}:")
        for task in truth(name, "chain"):
            found = totals[int(task["pid"])]
            print(
                f"  {task['name']} pid {task['pid']}: own wait {ms(task['waited_ns'])} ms;",
                f"recorded sleep {ms(found['sleep'])} runq {ms(found['runq'])} ms",
            )
    totals = schedule("sched-spin.data")
    print("sched-spin.data: (schedstat/recorded)")
    for task in truth("sched-spin.data", "spin"):
        found = totals[int(task["pid"])]
        print(
            f"  {task['name']} pid {task['pid']}: run {ms(task['run_ns'])}/{ms(found['run'])} ms,",
            f"runq {ms(task['runq_delay_ns'])}/{ms(found['runq'])} ms,",
            f"slices {task['slices']}/{found['in']}",
        )
    for name in "sched-names.data", "offcpu-names.data":
        seen = {(e["prev_pid"], e["prev_comm"].hex()) for e in samples(name) if "prev_pid" in e}
        names = [(int(task["tid"]), task["comm_hex"]) for task in truth(name)]
        count = sum(pair in seen for pair in names)
        print(f"{name}: {count} of {len(names)} (tid, name) pairs seen in sched_switch")


def check_memory() -> None:
    lines = map(str.split, Path("kallsyms").read_text().splitlines())
    symbols = sorted((int(line[0], 16), line[2]) for line in lines)
    events = samples("kmem.data")
    held = {}
    messages: Counter[tuple[int, int]] = Counter()
    for e in events:
        if e["_name"] in ("kmalloc", "kmem_cache_alloc"):
            held[e["ptr"]] = e["bytes_alloc"]
            if symbols[bisect.bisect(symbols, (e["call_site"], "~")) - 1][1] == "load_msg":
                messages[e["bytes_req"], e["bytes_alloc"]] += 1
        elif e["_name"] in ("kfree", "kmem_cache_free"):
            held.pop(e["ptr"], None)
    print(f"kmem.data: load_msg (req, alloc) {dict(messages)}; all {by_name(events)}")
    print(f"  slab objects allocated and not freed: {len(held)}, {sum(held.values())} bytes")


def check_locks() -> None:
    begun: dict[tuple[int, int], int] = {}
    waits = []
    for e in samples("lock.data"):
        key = e["_tid"], e["lock_addr"]
        if e["_name"] == "contention_begin":
            begun.setdefault(key, e["_time"])
        elif key in begun:
            waits.append(e["_time"] - begun.pop(key))
    print(f"lock.data: {len(waits)} waits, {ms(sum(waits))} ms")
    threads = truth("futex.data", "mutex")
    contended = sum(int(thread["contended"]) for thread in threads)
    mutex = int(threads[0]["addr"], 16)
    slept = sum(e.get("uaddr") == mutex and e["op"] & 127 == 0 for e in samples("futex.data"))
    print(f"futex.data: contended {contended}; FUTEX_WAIT on the mutex {slept}")


def check_counts() -> None:
    events = samples("syscalls-raw.data")
    calls = Counter(e["id"] for e in events if e["_name"] == "sys_enter")
    absent = sum(e["id"] == 257 and e.get("ret") == -2 for e in events)
    print(
        f"syscalls-raw.data: getppid {calls[110]}, pwrite64 {calls[18]},",
        f"clock_nanosleep {calls[230]}, openat {calls[257]} of which ENOENT {absent}",
    )
    for name in "syscalls-named.data", "kprobe.data", "uprobe.data":
        print(f"{name}: {by_name(samples(name))}")
    requests = Counter(
        (e["_name"], e["rwbs"].decode(), e["nr_sector"]) for e in samples("block.data")
    )
    print(f"block.data (event, rwbs, sectors): {dict(requests)}")


def check_damage() -> None:
    lost = {
        "LOST": sum(word(body, 8) for kind, body in records("lost.data") if kind == LOST),
        "LOST_SAMPLES": sum(word(b, 0) for kind, b in records("lost.data") if kind == LOST_SAMPLES),
    }
    print(f"lost.data: {len(samples('lost.data'))} samples, {lost}")
    print(f"killed.data: {sum(kind == SAMPLE for kind, _ in records('killed.data'))} whole samples")


def check_references() -> None:
    print("From the reference outputs:")
    for path in sorted(Path().glob("fmt-*.data")):
        print(f"  {path}: {tool.Recorded(path).reference('script').count(' sched:sched_')} events")


if __name__ == "__main__":
    check_scheduler()
    check_memory()
    check_locks()
    check_counts()
    check_damage()
    check_references()
