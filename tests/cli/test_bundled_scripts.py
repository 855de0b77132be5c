"""The bundled scripts, on recordings whose contents are known."""

from collections import Counter
from pathlib import Path

import pytest
from support import tool
from support.synth import IDLE, Recording, Task

APP = Task(100, "app")
ARGUMENTS = {"tpoint": ["app:put"], "stat-hist": ["app:put", "key"], "pair": ["app:put", "app:put"]}
ARGUMENTS |= {name: ["work"] for name in ("funccount", "funcslower", "functrace")}
EVENTS = """app:put kprobe:work kretprobe:work uprobe:libc:malloc uretprobe:libc:malloc
    uprobe:libc:free block:block_rq_issue block:block_rq_complete tcp:tcp_retransmit_skb
    filemap:mm_filemap_add_to_page_cache ftrace:funcgraph_entry ftrace:funcgraph_exit
    irq:softirq_entry irq:softirq_exit sched:sched_process_exec""".split()


def cells(rows: list[tool.Row], *columns: str) -> list[tuple[object, ...]]:
    return [tuple(row[column] for column in columns) for row in rows]


@pytest.mark.parametrize("name", sorted(path.stem for path in tool.ROOT.glob("scripts/*.lua")))
def test_each_describes_itself_and_runs_on_nothing(tmp_path: Path, name: str) -> None:
    assert f"ptrace run {name}" in tool.run("run", name, "--help").stdout.partition("Example")[2]
    rec = Recording("sched:sched_switch", "sched:sched_waking", "page-faults")
    rec.attr("raw_syscalls:sys_enter")
    rec.attr("raw_syscalls:sys_exit")
    for event in EVENTS:
        rec.define(event, "int key; int depth; int dev; int sector; int nr_sector; char rwbs[8]")
    command: list[tool.Argument] = ["run", name, *ARGUMENTS.get(name, [])]
    command += ["-i", rec.write(tmp_path)]
    tool.run(*command)
    tool.run(*command, "--format", "csv")
    assert tool.report(*command).quality["events"] == 0


@pytest.mark.parametrize("kernel", tool.KERNELS)
@pytest.mark.parametrize("file", ["syscalls-raw.data", "syscalls-named.data"])
def test_system_calls(kernel: str, file: str) -> None:
    args = tool.recorded(kernel, file).args
    counts = {r["syscall"]: r["count"] for r in tool.table("syscalls", "run", "syscount", *args)}
    assert (counts["getppid"], counts["pwrite64"], counts["openat"]) == (1000, 250, 47)
    failed = tool.table("syscalls", "run", "syscount", "-x", "--by", "comm,syscall", *args)
    assert ("sysc", "openat", "ENOENT", 45) in cells(failed, "comm", "syscall", "error", "count")
    opens = tool.table("opens", "run", "opensnoop", *args)
    assert Counter(cells(opens, "error", "path")) == {("ENOENT", None): 45, (None, None): 2}


@pytest.mark.parametrize("kernel", tool.KERNELS)
def test_probes_that_perf_recorded(kernel: str) -> None:
    args = tool.recorded(kernel, "uprobe.data").args
    entry, back = "probe_sysc:target_entry", "probe_sysc:target__return"
    counts = tool.table("calls", "run", "funccount", entry, *args)
    assert cells(counts, "function", "count") == [("target_entry", 37)]
    calls = tool.table("calls", "run", "functrace", entry, *args)
    assert [row["args"] for row in calls] == [f"i={i}" for i in range(37)]
    slow = tool.table("calls", "run", "funcslower", entry, "0", "--returns", back, *args)
    assert [row["start_ns"] for row in slow] == [row["time_ns"] for row in calls]
    hits = tool.table("hits", "run", "tpoint", back, "--filter", "ret > 68", "-s", *args)
    assert [row["fields"].split()[-1] for row in hits] == ["ret=70", "ret=72"]
    spread = tool.table("histogram", "run", "stat-hist", entry, "i", *args)
    assert [row["count"] for row in spread] == [1, 1, 2, 4, 8, 16, 5]


def test_funcgraph() -> None:
    """The durations are those that trace-cmd prints."""
    args: list[tool.Argument] = ["run", "funcgraph", "-i", tool.RECORDINGS / "trace-dat/graph.dat"]
    rows = cells(tool.table("graph", *args), "call", "duration_ns")
    assert rows[0] == ("__task_pid_nr_ns();", 204914)
    assert [duration for _, duration in rows[2:5]] == [None, 4639, 22532]
    assert [str(call)[-2:] for call, _ in rows[2:5]] == [" {", ");", "*/"]
    assert rows[3][0] == "  __task_pid_nr_ns();"
    assert len(tool.table("graph", *args, "--max-depth", 1)) == 9
    assert [row["count"] for row in tool.table("functions", *args, "--summary")] == [9, 5]


def test_irq_latency(tmp_path: Path) -> None:
    rec = Recording()
    for name in ("irq_handler_entry", "irq_handler_exit"):
        rec.define(f"irq:{name}", "int irq; __data_loc char[] name")
    for name in ("raise", "entry", "exit"):
        rec.define(f"irq:softirq_{name}", "unsigned int vec")
    for name in ("activate_work", "execute_start", "execute_end"):
        rec.define(f"workqueue:workqueue_{name}", "void * work; void * function")
    rec.event(5, 0, IDLE, "irq:softirq_exit", vec=1)
    rec.event(10, 0, IDLE, "irq:irq_handler_entry", irq=24, name="eth0")
    rec.event(12, 0, IDLE, "irq:softirq_raise", vec=3)
    rec.event(13, 1, IDLE, "irq:softirq_raise", vec=3)
    rec.event(14, 0, IDLE, "irq:softirq_raise", vec=3)
    rec.event(17, 0, IDLE, "irq:irq_handler_exit", irq=24)
    rec.event(20, 0, IDLE, "irq:softirq_entry", vec=3)
    rec.event(25, 0, IDLE, "workqueue:workqueue_activate_work", work=8)
    rec.event(50, 0, IDLE, "irq:softirq_exit", vec=3)
    rec.event(125, 1, APP, "workqueue:workqueue_execute_start", work=8, function=0x99)
    rec.event(325, 2, APP, "workqueue:workqueue_execute_end", work=8)
    result = tool.report("run", "irq-latency", "-i", rec.write(tmp_path))
    assert cells(result.table("runtime"), "kind", "name", "total_ns") == [
        ("work", "0x99", 200),
        ("soft", "NET_RX", 30),
        ("hard", "eth0:24", 7),
    ]
    assert cells(result.table("delay"), "kind", "total_ns") == [("work", 100), ("soft", 8)]


def test_pair(tmp_path: Path) -> None:
    rec = Recording()
    rec.define("app:put", "int pid; int slot")
    rec.define("app:get", "int owner; int slot")
    rec.event(10, 0, APP, "app:put", pid=1, slot=1)
    rec.event(30, 0, APP, "app:put", pid=1, slot=2)
    rec.event(35, 1, IDLE, "app:get", owner=1, slot=2)
    rec.event(90, 1, IDLE, "app:get", owner=2, slot=1)
    rec.event(110, 1, IDLE, "app:get", owner=1, slot=1)
    path = rec.write(tmp_path)
    keys = ["--key", "args.pid,slot", "--to-key", "owner,slot"]
    rows = tool.table("latency", "run", "pair", "app:put", "app:get", *keys, "-i", path)
    assert cells(rows, "comm", "count", "min_ns", "max_ns") == [("app", 2, 5, 100)]
    rows = tool.table("latency", "run", "pair", "app:put", "app:put", "-i", path)
    assert cells(rows, "count", "total_ns") == [(1, 20)]


def test_cachestat_does_not_guess_hits(tmp_path: Path) -> None:
    rec, event = Recording(), "filemap:mm_filemap_add_to_page_cache"
    rec.define(event, "unsigned long i_ino; unsigned long index; unsigned char order")
    rec.event(10, 0, APP, event, order=2)
    rows = tool.table("cache", "run", "cachestat", "-i", rec.write(tmp_path))
    assert cells(rows, "hits", "misses", "added", "evicted") == [(None, None, 4, None)]


def test_tcpretrans_over_ipv6(tmp_path: Path) -> None:
    rec, event = Recording(), "tcp:tcp_retransmit_skb"
    rec.define(event, "u16 sport; u16 dport; u8 saddr_v6[16]; u8 daddr_v6[16]")
    here, there = [0] * 15 + [1], [0x20, 1, 0xD, 0xB8] + [0] * 11 + [2]
    for time in (10, 20):
        rec.event(time, 0, IDLE, event, sport=80, dport=9, saddr_v6=here, daddr_v6=there)
    rows = tool.table("flows", "run", "tcpretrans", "--count", "-i", rec.write(tmp_path))
    assert cells(rows, "laddr", "lport", "raddr", "count") == [("::1", 80, "2001:db8::2", 2)]
