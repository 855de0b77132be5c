"""`lock contention` and the lock.wait event."""

import re
from collections import Counter
from pathlib import Path

import pytest
from support import tool, workloads
from support.live import needs_tracing
from support.synth import HARDIRQ, IDLE, KERNEL_TEXT, Recording, Task

A, B = Task(100, "a"), Task(200, "b")
BEGIN, END = "lock:contention_begin", "lock:contention_end"
SPIN, READ, WRITE, MUTEX = 1, 2, 4, 32
LOCK, OTHER = 0xFFFF888000001000, 0xFFFF888000002000


def contention(path: Path, *options: tool.Argument) -> tool.Result:
    return tool.report("lock", "contention", "-i", path, *options)


def totals(result: tool.Result, key: str = "type") -> dict[str, tuple[int, int]]:
    rows = tool.keyed(result.table("contention"), key)
    return {name: (row["count"], row["total_ns"]) for name, row in rows.items()}


def modelled_callers(script: str) -> dict[str, tuple[int, int]]:
    """From the text of `perf script`. In these recordings the caller is the one of down_*()."""
    begun: dict[str, tuple[int, str]] = {}
    counts: Counter[str] = Counter()
    times: Counter[str] = Counter()
    for event in script.strip().split("\n\n"):
        tid, seconds = re.findall(r"(\d+) \[\d+\] +([\d.]+):", event)[0]
        time = int(seconds.replace(".", ""))
        if BEGIN in event:
            begun[tid] = time, re.findall(r" down_\w+\+.*\n\s+\w+ (\S+)", event)[0]
        else:
            start, caller = begun.pop(tid)
            counts[caller] += 1
            times[caller] += time - start
    return {caller: (counts[caller], times[caller]) for caller in counts}


def test_callers_agree_with_a_model(kernel: str) -> None:
    recording = tool.recorded(kernel, "lock.data")
    callers = totals(tool.report("lock", "contention", *recording.args), "caller")
    assert not tool.report("lock", "contention", *recording.args).stderr  # libc is not needed
    assert "--kallsyms" in contention(recording.path).stderr
    assert callers == modelled_callers(recording.reference("script"))
    assert "do_syscall_64" in recording.reference("contention.err")
    assert "do_syscall_64" not in str(callers) and "vm_mmap_pgoff" in str(callers)


def test_every_wait_is_on_one_rwsem(kernel: str) -> None:
    recording = tool.recorded(kernel, "lock.data")
    rows = tool.table("contention", "lock", "contention", "--by", "lock", *recording.args)
    flags = {"rwsem:R": READ, "rwsem:W": WRITE}
    found = [
        ((row["address"], flags[row["type"]]), row["count"], f"{row['total_ns'] / 1e6:.1f} ms")
        for row in rows
    ]
    assert f"top (lock, flags): {found}" in recording.checks()
    assert {row["lock"] for row in rows} == {None}


def test_threads_and_stacks_agree_with_perf(kernel: str) -> None:
    recording = tool.recorded(kernel, "lock.data")
    perfs = re.findall(
        r"^ +(\d+) .* (\d+) +(\S+)$", recording.reference("contention-threads.err"), re.M
    )
    ours: Counter[tuple[int, str]] = Counter()
    for row in tool.table("contention", "lock", "contention", "--threads", *recording.args):
        ours[row["tid"], row["comm"]] += row["count"]
    assert ours == {(int(tid), comm): int(count) for count, tid, comm in perfs}
    stacks = tool.table("contention", "lock", "contention", "--by", "stack", *recording.args)
    assert sum(row["count"] for row in stacks) == ours.total()
    assert all(row["caller"].split("+")[0] in row["stack"] for row in stacks)


def test_a_mutex_is_one_wait_and_waits_nest(tmp_path: Path) -> None:
    rec = Recording()
    rec.event(100, 0, A, BEGIN, lock_addr=LOCK, flags=MUTEX | SPIN)
    rec.event(110, 0, A, BEGIN, lock_addr=OTHER, flags=SPIN | READ)
    rec.event(112, 0, A, BEGIN, lock_addr=OTHER, flags=SPIN | READ, common_flags=HARDIRQ)
    rec.event(115, 0, A, END, lock_addr=OTHER, common_flags=HARDIRQ)
    rec.event(120, 0, A, END, lock_addr=OTHER)
    rec.event(130, 0, A, BEGIN, lock_addr=LOCK, flags=MUTEX)
    rec.event(140, 0, IDLE, BEGIN, lock_addr=OTHER, flags=SPIN)
    rec.event(141, 1, IDLE, BEGIN, lock_addr=OTHER, flags=SPIN)
    rec.event(150, 0, IDLE, END, lock_addr=OTHER)
    rec.event(161, 1, IDLE, END, lock_addr=OTHER)
    rec.event(500, 2, A, END, lock_addr=LOCK)
    path = rec.write(tmp_path)
    result = contention(path)
    assert totals(result) == {"mutex": (1, 400), "rwlock:R": (2, 13), "spinlock": (2, 30)}
    assert {row["caller"] for row in result.table("contention")} == {None}
    assert list(totals(contention(path, "-Y", "rwlock,mutex", "-k", "contended"))) == [
        "rwlock:R",
        "mutex",
    ]
    assert totals(contention(path, "--time", "400ns,450ns")) == {"mutex": (1, 400)}


@pytest.mark.parametrize("flags", [MUTEX | SPIN, WRITE])
def test_loss_invents_no_duration(tmp_path: Path, flags: int) -> None:
    rec = Recording()
    rec.event(100, 0, A, BEGIN, lock_addr=LOCK, flags=flags)
    rec.event(110, 2, B, BEGIN, lock_addr=OTHER, flags=SPIN)
    rec.event(120, 1, IDLE, END, lock_addr=OTHER)
    rec.lost(200, 1, 2)
    rec.event(300, 2, B, END, lock_addr=OTHER)  # it spun on a CPU that lost nothing
    rec.event(900, 0, A, END, lock_addr=LOCK)
    result = contention(rec.write(tmp_path))
    assert totals(result) == {"spinlock": (1, 190)}
    assert result.quality["discarded_intervals"] == 1


def test_recordings_that_start_and_end_in_a_wait(tmp_path: Path) -> None:
    rec = Recording()
    rec.event(100, 0, A, END, lock_addr=LOCK)
    rec.event(200, 0, A, BEGIN, lock_addr=LOCK, flags=WRITE)  # its end is missed
    rec.event(300, 1, B, BEGIN, lock_addr=LOCK, flags=READ)
    rec.event(400, 0, A, BEGIN, lock_addr=LOCK, flags=WRITE)
    rec.event(450, 0, A, END, lock_addr=LOCK)
    result = contention(rec.write(tmp_path))
    assert totals(result) == {"rwsem:W": (1, 50)}
    assert [(row["tid"], row["waited_ns"]) for row in result.table("open_waits")] == [(200, 150)]
    assert (result.quality["unseen_starts"], result.quality["discarded_intervals"]) == (1, 1)
    assert contention(Recording(BEGIN, END).write(tmp_path)).table("contention") == []
    assert (
        BEGIN in tool.run("lock", "contention", "-i", Recording().write(tmp_path), status=1).stderr
    )


def test_callers_and_locks_are_named_by_symbol(tmp_path: Path) -> None:
    symbols = """T _text, t perf_trace_contention_begin, T queued_write_lock_slowpath,
        T _raw_write_lock_irq, T copy_process, T fork, T vfork, T _etext, D tasklist_lock,
        D __start_rodata, B _end""".split(
        ","
    )
    at = {line.split()[1]: KERNEL_TEXT + 0x100 * i for i, line in enumerate(symbols)}
    kallsyms = tmp_path / "kallsyms"
    kallsyms.write_text("".join(f"{at[s.split()[1]]:x} {s.strip()}\n" for s in symbols))
    inner = [address + 0x20 for address in list(at.values())[1:5]]
    rec = Recording()
    for i, name in enumerate(["tasklist_lock", "__start_rodata", "_etext"]):
        stack = [*inner[i:], at["vfork" if i else "fork"] + 0x20]
        rec.event(100 + 20 * i, 0, A, BEGIN, stack, lock_addr=at[name] + 4, flags=SPIN | WRITE)
        rec.event(110 + 20 * i, 0, A, END, lock_addr=at[name] + 4)
    path = rec.write(tmp_path)
    assert totals(contention(path, "--kallsyms", kallsyms), "caller") == {
        "copy_process+0x20": (3, 30)
    }
    locks = contention(path, "--kallsyms", kallsyms, "-l").table("contention")
    assert [row["lock"] for row in locks] == [None, "tasklist_lock+0x4", None]  # by address


def test_scripts_see_the_waits(kernel: str) -> None:
    recording = tool.recorded(kernel, "lock.data")
    code = """require("ptrace").on("lock.wait", function(e, w) print(w.type, w.caller) end)"""
    lines = tool.run("run", "--eval", code, *recording.args).lines
    waits = [line for line in lines if re.fullmatch(r"rwsem:[RW]\s+[\w.]+\+0x\w+", line)]
    assert f" {len(waits)} waits" in recording.checks()


@needs_tracing
def test_live() -> None:
    command = "lock contention --format json --".split()
    result = tool.run(*command, workloads.program("locks"), 8, 1, 1, 1000, "lk")
    rows = [row for row in result.table("contention") if row["type"].startswith("rwsem")]
    assert any(re.search("mmap|munmap|populate", row["caller"]) for row in rows)
