"""`lock futex` and the lock.futex event."""

from pathlib import Path

import pytest
from support import tool, workloads
from support.live import needs_tracing
from support.synth import Recording, Task

A, THREAD, B = Task(100, "a"), Task(101, "worker", 100), Task(200, "b")
ENTER, EXIT = "raw_syscalls:sys_enter", "raw_syscalls:sys_exit"
FUTEX, PRIVATE, WAIT, WAKE, WAIT_BITSET = 202, 128, 0, 1, 9
EAGAIN, ETIMEDOUT = -11, -110


def enter(rec: Recording, time: int, task: Task, operation: int = WAIT, call: int = FUTEX) -> None:
    rec.event(time, 0, task, ENTER, id=call, args=[0x1000, operation | PRIVATE])


def leave(rec: Recording, time: int, task: Task, ret: int = 0, call: int = FUTEX) -> None:
    rec.event(time, 0, task, EXIT, id=call, ret=ret)


def futex(path: Path) -> tool.Result:
    return tool.report("lock", "futex", "-i", path)


def test_the_workloads_mutex(kernel: str) -> None:
    recording = tool.recorded(kernel, "futex.data")
    truth = recording.truth("mutex")
    top = tool.table("futex", "lock", "futex", *recording.args)[0]
    assert (top["comm"], top["symbol"], top["count"]) == ("locks", "big_mutex", 79)

    threads = tool.table("futex", "lock", "futex", "--by", "thread", *recording.args)
    threads = [row for row in threads if row["address"] == truth[0]["addr"]]
    for thread in truth:
        row = tool.keyed(threads, "tid")[int(thread["tid"])]
        assert (row["comm"], row["count"]) == (thread["name"], int(thread["contended"]))
        assert 0.9 <= row["total_ns"] / int(thread["waited_ns"]) <= 1

    stacks = tool.table("futex", "lock", "futex", "--by", "stack", *recording.args)
    assert sum(row["count"] for row in stacks if row["symbol"] == "big_mutex") == 79
    assert all(row["stack"] for row in stacks)


def test_waits_wakes_and_their_outcomes(tmp_path: Path) -> None:
    rec = Recording()
    calls = [(A, WAIT, 0), (THREAD, WAIT_BITSET, ETIMEDOUT), (A, WAIT, EAGAIN), (A, WAKE, 3)]
    for i, (task, operation, ret) in enumerate([*calls, (B, WAIT, 0)], 1):
        enter(rec, 100 * i, task, operation)
        leave(rec, 100 * i + 10, task, ret)
    enter(rec, 900, A, call=0)
    leave(rec, 950, A, call=0)
    result = futex(rec.write(tmp_path))
    columns = "pid comm count total_ns timed_out failed".split()
    assert [[row[column] for column in columns] for row in result.table("futex")] == [
        [100, "a", 3, 30, 1, 1],
        [200, "b", 1, 10, 0, 0],
    ]
    assert [(row["count"], row["woken"]) for row in result.table("wakes")] == [(1, 3)]


def test_unseen_ends_invent_no_duration(tmp_path: Path) -> None:
    rec = Recording()
    leave(rec, 50, B)
    enter(rec, 100, A)
    rec.lost(200, 0, 2)
    enter(rec, 300, B)
    leave(rec, 900, A)
    result = futex(rec.write(tmp_path))
    assert result.table("futex") == []
    assert [(row["tid"], row["waited_ns"]) for row in result.table("open_waits")] == [(200, 600)]
    assert (result.quality["unseen_starts"], result.quality["discarded_intervals"]) == (1, 1)


def test_empty_and_unsuitable_recordings(tmp_path: Path, kernel: str) -> None:
    assert futex(Recording(ENTER, EXIT).write(tmp_path)).table("futex") == []
    other_calls = tool.recorded(kernel, "syscalls-named.data").path
    assert ENTER in tool.run("lock", "futex", "-i", other_calls, status=1).stderr


def test_scripts_see_the_calls(kernel: str) -> None:
    code = """require("ptrace").on("lock.futex", function(e, f) print(f.symbol, f.operation) end)"""
    lines = tool.run("run", "--eval", code, *tool.recorded(kernel, "futex.data").args).lines
    assert [line.split() for line in lines].count(["big_mutex", "wait"]) == 79


@needs_tracing
def test_live() -> None:
    command = "lock futex --format json --".split()
    result = tool.run(*command, workloads.program("locks"), 4, 20, 2000, 1000, "lk")
    truth = tool.truth(result.stderr, "mutex")
    row = tool.keyed(result.table("futex"), "address")[truth[0]["addr"]]
    assert row["symbol"] == "big_mutex"
    waited = sum(int(thread["waited_ns"]) for thread in truth)
    assert row["total_ns"] == pytest.approx(waited, rel=0.5) and row["total_ns"] <= waited
    assert result.quality["events"] < 4000  # fewer than its calls to mmap
