"""`collapse`, against known truth and against what perf script printed."""

import re
from collections import Counter
from pathlib import Path

import pytest
from support import tool
from support.synth import KERNEL_TEXT, Recording, Task

APP = Task(100, "my app")
FRAME = re.compile(r"\s+\w+ (.*?)(?:\+0x\w+)? \((\S+)\)")


def weights(*arguments: tool.Argument) -> dict[str, int]:
    lines = tool.run("collapse", *arguments).lines
    return {stack: int(weight) for stack, weight in (line.rsplit(" ", 1) for line in lines)}


def frame_name(line: str) -> str:
    """A frame of perf's, less the names in libraries that the tests do not have."""
    match = FRAME.fullmatch(line)
    assert match, line
    symbol, library = match.groups()
    if symbol != "[unknown]" and library.startswith(("[kernel", "/opt/work")):
        return symbol
    return library if library.startswith("[") else f"[{Path(library).name}]"


@pytest.mark.parametrize(
    "name, event",
    [
        ("cpu-fp.data", "cpu-clock"),
        ("cpu-cxx.data", "cpu-clock"),
        ("offcpu-chain.data", "sched:sched_switch"),
        ("fmt-zstd.data", "sched:sched_waking"),
        ("kmem-stacks.data", "kmem:kmalloc"),
    ],
)
def test_stacks_equal_perfs(kernel: str, name: str, event: str) -> None:
    recorded = tool.recorded(kernel, name)
    expected: Counter[str] = Counter()
    for sample in recorded.reference("script").strip().split("\n\n"):
        header, *frames = sample.split("\n")
        if f" {event}:" in header:
            # perf has no name for a reaped task, and adds the queue to a kworker's.
            comm = re.sub(r"(kworker/.*?)-.*", r"\1", header.split()[0])
            comm = re.findall(r"prev_comm=(\S+)", header)[0] if comm == ":-1" else comm
            expected[";".join([comm, *map(frame_name, reversed(frames))])] += 1
    assert expected and weights(*recorded.args, "-e", event, "--samples") == expected


def test_the_known_chain_and_split(kernel: str) -> None:
    stacks = weights(*tool.recorded(kernel, "cpu-fp.data").args)
    heavy, light = (
        sum(
            weight
            for stack, weight in stacks.items()
            if f";main;run_outer;run_middle;{leaf}" in stack
        )
        for leaf in ("leaf_heavy", "leaf_light")
    )
    assert 2.7 < heavy / light < 3.3


@pytest.mark.parametrize(
    "options, expected",
    [
        ([], {"my_app;[unknown]": 12}),
        (["--samples"], {"my_app;[unknown]": 2}),
        (["--by", "process"], {"my_app-100;[unknown]": 12}),
        (["--by", "thread"], {"my_app-100/100;[unknown]": 5, "my_app-100/101;[unknown]": 7}),
    ],
)
def test_weights_and_roots(tmp_path: Path, options: list[str], expected: dict[str, int]) -> None:
    rec = Recording()
    rec.sample(1, 0, APP, ip=0x1000, period=5)
    rec.sample(2, 0, Task(101, APP.comm, process=100), ip=0x2000, period=7)
    assert weights("-i", rec.write(tmp_path), *options) == expected


def test_many_addresses_in_few_functions(tmp_path: Path) -> None:
    rec, table = Recording(), tmp_path / "kallsyms"
    table.write_text("".join(f"{KERNEL_TEXT + (n << 12):x} t f{n}\n" for n in range(3)))
    for n in range(2):
        rec.mmap(1, APP, (n + 1) << 12, 0x1000, f"/absent/lib{n}")
    for n in range(8192):
        rec.sample(2 + n, 0, APP, [KERNEL_TEXT + n, 0x1000 + n])
    expected = {"my_app;[lib0];f0": 4096, "my_app;[lib1];f1": 4096}
    assert weights("-i", rec.write(tmp_path), "--kallsyms", table) == expected


def test_annotations(tmp_path: Path) -> None:
    rec = Recording()
    rec.mmap(1, APP, 0x1000, 0x1000, "//anon")
    rec.sample(2, 0, APP, [2**63, 0x1010])
    expected = {"my_app;[perf-100.map]_[j];[unknown]_[k]": 1}
    assert weights("-i", rec.write(tmp_path), "--annotate") == expected


def test_unlike_events_are_never_summed(tmp_path: Path) -> None:
    rec = Recording("task-clock", "sched:sched_waking", "cpu-clock", "page-faults")
    rec.waking(1, 0, APP, stack=[0x1000])
    rec.sample(2, 0, APP, [0x1000], period=3, event="page-faults")
    rec.sample(3, 0, APP, [0x1000], period=50, event="cpu-clock")
    path = rec.write(tmp_path)
    result = tool.run("collapse", "-i", path)
    assert result.lines == ["my_app;[unknown] 50"]
    assert "left out sched:sched_waking, page-faults;" in result.stderr
    assert weights("-i", path, "-e", "page-faults") == {"my_app;[unknown]": 3}


def test_the_halves_of_a_hybrid_cpu_merge(tmp_path: Path) -> None:
    rec = Recording()
    for n, event in enumerate(["cpu_core/cycles/u", "cpu_atom/cycles/u", "cpu_atom/cycles/k"]):
        rec.sample(n + 1, 0, APP, [0x1000], period=10**n, event=event)
    assert weights("-i", rec.write(tmp_path)) == {"my_app;[unknown]": 11}


def test_names_never_change_a_stacks_depth(tmp_path: Path) -> None:
    rec, task = Recording(), Task(100, "a;b c\n7")
    rec.mmap(1, task, 0x1000, 0x1000, "/absent/x;y\n9")
    rec.sample(2, 0, task, [0x1010])
    ((stack, weight),) = weights("-i", rec.write(tmp_path)).items()
    assert (stack.count(";"), weight) == (1, 1)


def test_an_empty_recording(tmp_path: Path) -> None:
    assert weights("-i", Recording().write(tmp_path)) == {}
