"""The examples in docs/plugins.md compile out of tree, and do what the manual says."""

import re
from pathlib import Path

from support import tool
from support.synth import Recording, Task

A, B = Task(100, "a"), Task(200, "b")


def build_example(name: str, directory: Path) -> Path:
    manual = (tool.ROOT / "docs/plugins.md").read_text()
    (source,) = re.findall(rf"```c\n(/\* {name}\.c: .*?)```", manual, re.DOTALL)
    return tool.compile_plugin(directory / f"{name}.so", source, "-Wall", "-Werror")


def test_wakeups(tmp_path: Path) -> None:
    rec = Recording()
    for time, task in enumerate([A, B, A], 1):
        rec.waking(time, 0, task)
    plugin = build_example("wakeups", tmp_path)
    rows = tool.table("wakeups", "run", plugin, "-i", rec.write(tmp_path))
    assert rows == [{"comm": "a", "count": 2}, {"comm": "b", "count": 1}]


def test_publisher(tmp_path: Path) -> None:
    rec = Recording()
    rec.event(100, 0, A, "raw_syscalls:sys_exit", id=57)
    rec.event(200, 0, A, "raw_syscalls:sys_enter", id=39)
    rec.event(230, 0, A, "raw_syscalls:sys_exit", id=39)
    rec.event(300, 1, B, "raw_syscalls:sys_enter", id=7)
    rec.event(350, 0, A, "raw_syscalls:sys_enter", id=60)
    code = """require("ptrace").on("demo.call", function(e, call)
        print(e.comm, call.number, call.duration, call.open) end)"""
    plugin = build_example("calls", tmp_path)
    result = tool.run("run", plugin, "--eval", code, "-i", rec.write(tmp_path))
    assert result.lines[:3] == ["a\t39\t30\tfalse", "a\t60\t0\ttrue", "b\t7\t50\ttrue"]
