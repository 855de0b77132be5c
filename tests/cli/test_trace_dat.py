"""trace.dat: real files against trace-cmd and their workloads' truth, and built ones."""

import random
import re
from pathlib import Path

import pytest
from support import tool
from support import tracedat as dat
from support.tracedat import Trace

REAL = ["instances.dat", "stacks.dat", "graph.dat", "function.dat"]
LAYOUTS = [
    Trace(),
    Trace(order=">"),
    Trace(long=4),
    Trace(7, ">", 4, "zlib"),
    Trace(7, compression="zstd", page_size=16384),
    Trace(7),
]
KALLSYMS = b"c0001000 T first\nc0002000 T second\nc0003000 t third\t[module]\n"


def real(name: str) -> tool.Recorded:
    return tool.recorded("trace-dat", name)


def events(data: bytes, *options: str, status: int = 0) -> list[tool.Row]:
    return tool.report("script", "-i", "-", *options, stdin=data, status=status).json_lines()


def enter(trace: Trace, number: int = 110, flags: int = 0) -> bytes:
    return trace.event(dat.ENTER, 7, trace.pack("7L", number, 1, 2, 3, 4, 5, 6), flags)


def leave(trace: Trace) -> bytes:
    return trace.event(dat.EXIT, 7, trace.pack("LL", 110, 0))


@pytest.mark.parametrize("name", ["stacks.dat", "function.dat"])
def test_events_agree_with_trace_cmd(name: str) -> None:
    lines = re.findall(r"-(\d+) +\[(\d+)\] +(\d+)\.(\d{9}): (\w+):", real(name).reference("report"))
    expected = [(int(t), int(cpu), int(s + ns), event) for t, cpu, s, ns, event in lines]
    rows = events(real(name).path.read_bytes())
    found = [(r["tid"], r["cpu"], r["time_ns"], r["event"].split(":")[1]) for r in rows]
    assert found == expected != []


def test_stacks_are_joined_and_named_from_the_file() -> None:
    recorded = real("stacks.dat")
    printed = re.findall(
        r"\[(\d+)\].*kernel_stack: +((?:\t=> .*\n)+)", recorded.reference("report")
    )
    rows = [row for row in events(recorded.path.read_bytes()) if row.get("stack")]
    assert len(rows) == len(printed) > 50
    printed.sort(key=lambda stack: int(stack[0]))
    for row, (_, text) in zip(sorted(rows, key=lambda row: int(row["cpu"])), printed):
        # The reference has eight lines whatever the depth, and addresses for unnamed frames.
        for frame, expected in zip(row["stack"], text.split()[1::2]):
            alias = expected.replace("__do_sys_", "__x64_sys_")  # at the same address
            assert frame in (expected, alias) or expected.startswith("0x")


def test_an_event_in_two_instances_counts_once() -> None:
    path = real("instances.dat").path
    calls = tool.keyed(tool.table("syscalls", "syscall", "summary", "-i", path), "syscall")
    assert [calls[name]["count"] for name in ("getppid", "pwrite64")] == [100, 25]
    types = tool.keyed(tool.table("events", "info", "-i", path), "name")
    assert types["sched:sched_switch"]["details"] == "instance second"
    assert len(types) == 3


def test_among_all_formats_one_without_events_is_missing(monkeypatch: pytest.MonkeyPatch) -> None:
    for name in ("signal:signal_generate", "irq:softirq_entry", "timer:timer_start"):
        system, event = name.split(":")
        monkeypatch.setitem(dat.EVENTS, len(dat.EVENTS) + 1, (system, event, [("int n", "I")]))
    result = tool.run("syscall", "summary", "-i", "-", stdin=Trace().build([]), status=1)
    assert "has no event raw_syscalls:sys_enter" in result.stderr


def test_tasks_follow_renames() -> None:
    rows = events(real("stacks.dat").path.read_bytes())
    execs = [row for row in rows if row["event"] == "sched:sched_process_exec"]
    assert [row["comm"] for row in execs] == ["sh", "sysc"]
    assert all(row["pid"] == row["tid"] for row in execs)


def test_function_graph_in_text_and_lua(tmp_path: Path) -> None:
    path = real("graph.dat").path
    text = tool.run("script", "-i", path).stdout
    assert len(re.findall(r"getppid\(\) \{\n.*:   __task_pid_nr_ns\(\) \{\n", text)) == 5
    script = tmp_path / "calls.lua"
    script.write_text('pt.on("ftrace:funcgraph_exit", function(_, a) print(pt.symbol(a.func)) end)')
    assert tool.run("run", script, "-i", path).stdout.count("getppid") == 5


@pytest.mark.parametrize("trace", LAYOUTS)
def test_layouts_merge_in_time_order(trace: Trace) -> None:
    first = [trace.page(100, [(0, enter(trace, 1)), (1 << 30, enter(trace, 4) + bytes(200))])]
    second = [trace.page(150, [(0, enter(trace, 2))]), trace.page(200, [(5, enter(trace, 3))])]
    rows = events(trace.build(first, second))
    found = [(row["time_ns"], row["cpu"], row["tid"], row["args"]["id"]) for row in rows]
    assert found == [(100, 0, 7, 1), (150, 1, 7, 2), (205, 1, 7, 3), (100 + (1 << 30), 0, 7, 4)]


@pytest.mark.parametrize("trace", LAYOUTS)
def test_nothing_is_paired_across_dropped_events(trace: Trace) -> None:
    before = trace.page(100, [(0, enter(trace)), (10, leave(trace)), (10, enter(trace))])
    data = trace.build([before, trace.page(9000, [(0, leave(trace))], lost=42)])
    result = tool.report("syscall", "summary", "-i", "-", "--arch", "x86_64", stdin=data)
    assert [(row["syscall"], row["count"]) for row in result.table("syscalls")] == [("getppid", 1)]
    assert result.quality["lost_events"] == 42


def test_time_options_and_clocks() -> None:
    trace = Trace(clock="x86-tsc")
    page = trace.page(4000, [(0, enter(trace))])
    assert "ticks" in tool.run("info", "-i", "-", stdin=trace.build([page])).stderr
    trace.options = [
        (dat.TSC, trace.pack("IIQ", 3, 2, 0)),
        (dat.OFFSET, b"-5\0"),
        (dat.DATE, b"0x10\0"),
    ]
    assert events(trace.build([page]))[0]["time_ns"] == 3000 - 5 + 16000
    assert not tool.run("info", "-i", "-", stdin=trace.build([page])).stderr


def test_stacks_find_their_event_past_an_interrupt_and_a_page() -> None:
    trace = Trace(long=4, kallsyms=KALLSYMS, names=b"7 two words\n")

    def stack(address: int, flags: int = 0) -> bytes:
        return trace.event(dat.KERNEL_STACK, 7, trace.pack("IL", 1, address), flags)

    user = trace.event(dat.USER_STACK, 7, trace.pack("I8L", 5, 0x1234, *[0] * 7))
    interrupt = [(1, enter(trace, 2, dat.HARDIRQ)), (1, stack(0xC0003001, dat.HARDIRQ))]
    pages = [
        trace.page(10, [(0, enter(trace, 1)), *interrupt]),
        trace.page(20, [(0, stack(0xC0001001)), (1, user)]),
    ]
    task, interrupted = events(trace.build(pages), "-e", "raw_syscalls:*")
    assert (task["comm"], task["pid"], len(task["stack"])) == ("two words", 5, 2)
    assert (task["stack"][0], interrupted["stack"]) == ("first", ["third"])


@pytest.mark.parametrize("order,long", [("<", 8), (">", 4)])
def test_printk_formats(order: str, long: int) -> None:
    base = 0xFFFFFFFF_C0000000 % (1 << 8 * long)
    kallsyms = b"%x T first\n%x T second\n" % (base, base + 0x100)
    printk = b'0x10 : "%s=%-3d|%c %04llx %ps 100%%\\n"\n0x20 : "plain %d\\n"\n'
    trace = Trace(order=order, long=long, kallsyms=kallsyms, printk=printk)
    packed = b"ab\0\0" + trace.pack("i", -1) + b"x\0\0\0" + trace.pack("QL", 255, base + 0x104)
    bprint = trace.event(dat.BPRINT, 7, trace.pack("LL", base, 0x10) + packed)
    bputs = trace.event(dat.BPUTS, 7, trace.pack("LL", base, 0x20))
    data = trace.build([trace.page(1, [(0, bprint), (1, bputs)])])
    lines = tool.run("script", "-i", "-", stdin=data).lines
    assert [line.split(": ", 2)[2] for line in lines] == [
        "first: ab=-1 |x 00ff second 100%",
        "first: plain %d",
    ]


def test_a_damaged_page_is_passed_over() -> None:
    trace = Trace()
    pages = [trace.page(time, [(0, enter(trace))]) for time in (1, 2, 3)]
    pages[1] = pages[1][:16] + trace.pack("Ii", 29, -4) + pages[1][24:]  # padding that goes back
    data = trace.build(pages)
    result = tool.report("script", "-i", "-", stdin=data, status=3)
    assert [row["time_ns"] for row in result.json_lines()] == [1, 3]
    assert f"offset {len(data) - 8192}" in result.stderr


@pytest.mark.parametrize("name,cut", [("stacks.dat", 4096), ("graph.dat", 150)])
def test_a_truncated_file_gives_its_sound_part(name: str, cut: int) -> None:
    data = real(name).path.read_bytes()
    whole = {row["time_ns"] for row in events(data)}
    part = {row["time_ns"] for row in events(data[:-cut], status=3)}
    assert part and part <= whole


@pytest.mark.parametrize("name", REAL)
def test_mutations_neither_crash_nor_hang(name: str) -> None:
    generator = random.Random(name)
    original = real(name).path.read_bytes()
    used = [at for at, byte in enumerate(original) if byte]
    for _ in range(40):
        data = bytearray(original)
        for at in generator.sample(used, generator.choice([1, 4, 60])):
            data[at] = generator.choice([0, 29, 255, generator.randrange(256)])
        size = generator.choice([len(data), len(data), generator.randrange(len(data))])
        command = generator.choice([["script"], ["sched", "latency"], ["syscall", "summary"]])
        tool.run(*command, "-i", "-", stdin=bytes(data[:size]), status=(0, 1, 3), timeout=10)


@pytest.mark.parametrize(
    ("start", "length", "named"), [(0xC5000000, 0x9000, True), (0xC0000000, 0x8000, False)]
)
def test_kallsyms_is_checked_against_the_files_own(
    tmp_path: Path, start: int, length: int, named: bool
) -> None:
    def table(base: int, size: int, name: str) -> str:
        return f"{base:x} T _stext\n{base + 0x1000:x} T {name}\n{base + size:x} T _etext\n"

    trace = Trace(long=4, kallsyms=table(0xC0000000, 0x9000, "own").encode())
    stack = trace.event(dat.KERNEL_STACK, 7, trace.pack("I8L", 1, 0xC0001010, *[0] * 7))
    data = trace.build([trace.page(1000, [(0, enter(trace)), (1, stack)])])
    (tmp_path / "kallsyms").write_text(table(start, length, "given"))
    result = tool.run("script", "-i", "-", "--kallsyms", tmp_path / "kallsyms", stdin=data)
    assert ("given+0x10" in result.stdout) == named
    assert ("another kernel" in result.stderr) != named


def test_an_enabled_event_need_not_fire() -> None:
    trace = Trace()
    data = trace.build([trace.page(1000, [(0, enter(trace))])])
    code = 'pt.on("raw_syscalls:sys_exit", function() end)'
    assert tool.report("run", "--eval", code, "-i", "-", stdin=data).quality["events"] == 1
    tool.run("sched", "latency", "-i", "-", stdin=data, status=1)


@pytest.mark.parametrize("tid", [0, 7])
def test_only_the_idle_task_shows_that_all_were_traced(tid: int) -> None:
    trace = Trace()
    data = trace.build(
        [trace.page(1000, [(0, trace.event(dat.EXIT, tid, trace.pack("LL", 1, 0)))])]
    )
    assert tool.table("recording", "info", "-i", "-", stdin=data)[0]["per_task"] == (tid != 0)
