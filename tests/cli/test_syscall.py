"""syscall.call and its reports: against the workloads' truth, and on calls spelt out here."""

import csv
import random
import re
from collections import Counter
from pathlib import Path

import pytest
from support import tool
from support.perfdata import header_string, u32, u64
from support.synth import Feature, Recording, Sample, Task

ENTER, EXIT = "raw_syscalls:sys_enter", "raw_syscalls:sys_exit"
APP, THREAD = Task(100, "app"), Task(101, "worker", 100)
READ, CLOSE, SIGRETURN, EXECVE, EXIT_GROUP, OPENAT = 0, 3, 15, 59, 231, 257
kernels = pytest.mark.parametrize("kernel", tool.KERNELS)


def enter(rec: Recording, time: int, number: int, *args: int, task: Task = APP) -> None:
    rec.event(time, 0, task, ENTER, id=number, args=[*args, *[0] * (6 - len(args))])


def leave(rec: Recording, time: int, number: int, ret: int = 0, task: Task = APP) -> None:
    rec.event(time, 0, task, EXIT, id=number, ret=ret)


def call(rec: Recording, time: int, number: int, *args: int, ret: int = 0) -> None:
    enter(rec, time, number, *args)
    leave(rec, time + 5, number, ret)


def summary(rec: Recording, directory: Path, *options: str) -> tool.Result:
    return tool.report("syscall", "summary", "-i", rec.write(directory), *options)


def totals(report: tool.Result) -> dict[str, tuple[int, int, int]]:
    return {
        r["syscall"]: (r["count"], r["errors"], r["total_ns"]) for r in report.table("syscalls")
    }


def traced(rec: Recording, directory: Path, *options: str) -> list[str]:
    lines = tool.run("syscall", "trace", "-i", rec.write(directory), *options).lines
    return [line.split(" app ")[1].strip() for line in lines if " app " in line]


@kernels
@pytest.mark.parametrize("name", ["syscalls-raw.data", "syscalls-named.data"])
def test_the_workloads_truth(kernel: str, name: str) -> None:
    recorded = tool.recorded(kernel, name)
    report = tool.report("syscall", "summary", *recorded.args)
    found, [truth] = totals(report), recorded.truth()
    expected = {"getppid": (1000, 0), "openat": (47, 45), "pwrite64": (250, 0)}
    assert {name: found[name][:2] for name in expected} == expected
    assert found["clock_nanosleep"][0] == 5
    assert 100_000_000 <= found["clock_nanosleep"][2] <= int(truth["slept_ns"])
    assert {"syscall": "openat", "errno": "ENOENT", "count": 45} in report.table("errors")
    failed = tool.table("calls", "syscall", "trace", *recorded.args, "--failed", "--call", "open*")
    assert [(row["ret"], row["errno"]) for row in failed] == [(-2, "ENOENT")] * 45
    slow = tool.table("calls", "syscall", "trace", *recorded.args, "--min", "19ms")
    assert [row["syscall"] for row in slow] == ["clock_nanosleep"] * 5


@kernels
def test_agrees_with_perf_but_for_its_call_of_no_length(kernel: str) -> None:
    recorded = tool.recorded(kernel, "syscalls-raw.data")
    report = tool.report("syscall", "summary", *recorded.args)
    rows = re.findall(r"^ +(\w+) +(\d+) +(\d+) +([\d.]+) ", recorded.reference("trace.err"), re.M)
    peer: dict[str, object] = {
        n: (int(c), int(e), pytest.approx(float(t) * 1e6, abs=600)) for n, c, e, t in rows
    }
    assert peer.pop("execve") == (1, 0, 0)
    assert totals(report) == peer
    assert report.quality["unseen_starts"] == 1
    assert report.table("unfinished") == [{"syscall": "exit_group", "count": 1}]


@kernels
def test_lost_events_invent_no_duration(kernel: str) -> None:
    recorded = tool.recorded(kernel, "lost.data")
    report = tool.report("syscall", "summary", *recorded.args)
    slept = int(recorded.truth()[0]["slept_ns"])
    assert report.quality["lost_events"] > 39000
    assert report.table("syscalls")
    for row in report.table("syscalls"):
        assert row["max_ns"] <= (slept if row["syscall"] == "clock_nanosleep" else 20_000_000)


def test_a_call_across_a_loss_is_discarded(tmp_path: Path) -> None:
    rec = Recording()
    enter(rec, 10, READ)
    rec.lost(500, 0, 2)
    leave(rec, 500, READ)
    call(rec, 600, READ)
    report = summary(rec, tmp_path)
    assert totals(report) == {"read": (1, 0, 5)}
    assert report.quality["discarded_intervals"] == 1


def test_which_returns_are_errors(tmp_path: Path) -> None:
    rec = Recording()
    for i, ret in enumerate([-1, -4095, -4096, -512, -513, -514, -516, -515, 7]):
        call(rec, 10 + 10 * i, READ, ret=ret)
    report = summary(rec, tmp_path)
    assert totals(report) == {"read": (9, 3, 45)}
    assert {row["errno"] for row in report.table("errors")} == {"EPERM", "ENOIOCTLCMD", 4095}


def test_numbers_must_agree(tmp_path: Path) -> None:
    rec = Recording()
    enter(rec, 10, READ)
    leave(rec, 20, CLOSE)
    enter(rec, 30, SIGRETURN)
    leave(rec, 33, -1)
    leave(rec, 40, -1, -1)  # refused by seccomp, before its entry
    enter(rec, 50, EXECVE)
    leave(rec, 57, 11)  # into a 32-bit program
    report = summary(rec, tmp_path)
    assert totals(report) == {"rt_sigreturn": (1, 0, 3), "execve": (1, 0, 7)}
    assert (report.quality["discarded_intervals"], report.quality["unseen_starts"]) == (1, 2)


def test_a_thread_that_execs_returns_as_its_leader(tmp_path: Path) -> None:
    rec = Recording()
    enter(rec, 10, READ)
    enter(rec, 20, EXECVE, task=THREAD)
    rec.comm(30, 0, Task(100, "new"), exec=True)
    leave(rec, 50, EXECVE)
    report = summary(rec, tmp_path)
    assert totals(report) == {"execve": (1, 0, 30)}
    assert report.table("unfinished") == [{"syscall": "read", "count": 1}]


def test_recordings_that_start_and_end_in_calls(tmp_path: Path) -> None:
    rec = Recording(ENTER, EXIT)
    assert totals(summary(rec, tmp_path)) == {} and traced(rec, tmp_path) == []
    leave(rec, 10, READ)
    enter(rec, 20, READ, 4)
    enter(rec, 90, EXIT_GROUP, task=THREAD)
    report = summary(rec, tmp_path)
    assert totals(report) == {} and report.quality["unseen_starts"] == 1
    assert {row["syscall"] for row in report.table("unfinished")} == {"read", "exit_group"}
    assert [(r["tid"], r["elapsed_ns"]) for r in report.table("in_progress")] == [(100, 70)]
    assert traced(rec, tmp_path) == ["read(4, NULL, 0) = ? (still in progress)"]


def test_entries_alone_are_counted_but_not_timed(tmp_path: Path) -> None:
    rec = Recording()
    enter(rec, 10, READ)
    enter(rec, 20, READ)
    report = summary(rec, tmp_path)
    assert totals(report) == {} and "no duration" in report.stderr
    assert report.table("unfinished") == [{"syscall": "read", "count": 2}]


@pytest.mark.parametrize("with_raw", [False, True])
def test_named_events_and_their_strings(tmp_path: Path, with_raw: bool) -> None:
    rec = Recording()
    named_enter, named_exit = "syscalls:sys_enter_newstat", "syscalls:sys_exit_newstat"
    fields = "unsigned long filename; unsigned long statbuf; __data_loc char[] __filename_val"
    rec.define(named_enter, f"int __syscall_nr; {fields}")
    rec.define(named_exit, "int __syscall_nr; long ret")
    if with_raw:
        enter(rec, 10, 4, 0x1000)
    rec.event(10, 0, APP, named_enter, __syscall_nr=4, filename=0x1000, __filename_val='/a"\x1b\n')
    rec.event(15, 0, APP, named_exit, __syscall_nr=4, ret=0)
    if with_raw:
        leave(rec, 15, 4)
    assert totals(summary(rec, tmp_path)) == {"stat": (1, 0, 5)}
    assert traced(rec, tmp_path) == [r'stat("/a\"\x1b\n", NULL) = 0']


def test_the_abi_follows_the_maps(tmp_path: Path) -> None:
    rec = Recording()
    rec.mmap(1, APP, 0x8048000, 0x1000, "/gone/small")
    call(rec, 10, 3, ret=0xFFFFFFF7)
    rec.comm(20, 0, APP, exec=True)
    rec.mmap(21, APP, 0x400000, 0x1000, "/gone/large")
    rec.mmap(22, APP, 0x7F0000000000, 0x1000, "[vdso]")
    call(rec, 30, 3)
    call(rec, 40, 0x40000000 | 1)  # x32
    call(rec, 50, 999)
    others = dict.fromkeys(["close", "write", "syscall_999"], (1, 0, 5))
    assert totals(summary(rec, tmp_path)) == {"read": (1, 1, 5), **others}


def test_the_elf_class_outranks_the_maps(tmp_path: Path) -> None:
    program = tool.compile_c(tmp_path / "low", "void _start(void) {}", "-nostdlib", "-static")
    rec = Recording()
    rec.mmap(1, APP, 0x401000, 0x1000, "/low", offset=0x1000)
    call(rec, 10, 3)
    assert list(totals(summary(rec, tmp_path, "--symfs", str(program.parent)))) == ["close"]
    assert list(totals(summary(rec, tmp_path))) == ["read"]


def test_a_sampled_register_outranks_both(tmp_path: Path) -> None:
    rec = Recording()
    rec.mmap(1, APP, 0x7F0000000000, 0x1000, "/gone")
    rec.attr(ENTER).sample_type |= Sample.REGS_USER
    raw = rec.tracepoints[ENTER].payload({"id": 3}) + bytes(4)
    fields = {Sample.RAW: u32(len(raw)) + raw, Sample.REGS_USER: u64(1, 0xA, 0xB, 0xC)}
    rec.sample(10, 0, APP, event=ENTER, fields=fields)
    leave(rec, 15, 3)
    assert list(totals(summary(rec, tmp_path))) == ["read"]


@pytest.mark.parametrize(
    "arch, number, ret, text",
    [
        (
            "x86_64",
            OPENAT,
            -11,
            "O_RDONLY|O_DIRECT) = -1 EAGAIN (Resource temporarily unavailable)",
        ),
        ("aarch64", 56, -2, "O_RDONLY|O_DIRECTORY) = -1 ENOENT (No such file or directory)"),
        ("mips64", 5247, -89, "0x4000, 000) = -1 ENOSYS (Function not implemented)"),
    ],
)
def test_the_recorded_architecture(
    tmp_path: Path, arch: str, number: int, ret: int, text: str
) -> None:
    rec = Recording()
    rec.features[Feature.ARCH] = header_string(arch)
    call(rec, 10, number, 0xFFFFFF9C, 0x1000, 0o40000, ret=ret)
    assert traced(rec, tmp_path) == [f"openat(AT_FDCWD, 0x1000, {text}"]


def test_arguments_are_readable(tmp_path: Path) -> None:
    rec = Recording()
    call(rec, 10, 9, 0, 8192, 3, 0x22, 0xFFFFFFFF, ret=0x7F0000001000)
    call(rec, 20, 62, 7, 15)
    call(rec, 30, 110, 1, 2, 3, ret=1)
    call(rec, 40, OPENAT, 5, 0x10, 0o1101, 0o644, ret=-512)
    assert traced(rec, tmp_path) == [
        "mmap(NULL, 8192, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS, -1, 0) = 0x7f0000001000",
        "kill(7, SIGTERM) = 0",
        "getppid() = 1",
        "openat(5, 0x10, O_WRONLY|O_CREAT|O_TRUNC, 0644) = ? ERESTARTSYS (interrupted by a signal)",
    ]
    lines = tool.run("syscall", "trace", "-i", rec.write(tmp_path), "--format", "csv").lines
    assert [row["args"] for row in csv.DictReader(lines)][1:3] == ["7, SIGTERM", ""]


def test_stacks_are_those_of_the_entry() -> None:
    recorded = tool.recorded("6.12", "futex.data")
    rows = tool.table("calls", "syscall", "trace", *recorded.args, "--stacks")
    assert rows and all(row["stack"] and "exit_to_user" not in str(row["stack"][0]) for row in rows)


def test_a_misspelt_call_is_pointed_out(tmp_path: Path) -> None:
    assert "'opnat'" in summary(Recording(ENTER, EXIT), tmp_path, "--call", "read,opnat").stderr


@pytest.mark.parametrize("by, key", [("comm", "comm"), ("thread", "tid"), ("process", "pid")])
def test_groups_on_shuffled_buffers(tmp_path: Path, by: str, key: str) -> None:
    rng, rec = random.Random(by), Recording()
    expected: Counter[tuple[object, str]] = Counter()
    for task in (APP, THREAD, Task(200, "app")):
        now = 1
        for _ in range(100):
            number, name = rng.choice([(READ, "read"), (CLOSE, "close")])
            took = rng.randint(1, 999)
            rec.event(now, rng.randrange(4), task, ENTER, id=number)
            rec.event(now + took, rng.randrange(4), task, EXIT, id=number)
            expected[getattr(task, key), name] += took
            now += took + 1
    path = rec.write(tmp_path, seed=1)
    rows = tool.table("syscalls", "syscall", "summary", "-i", path, "--by", by)
    assert {(row[key], row["syscall"]): row["total_ns"] for row in rows} == expected
