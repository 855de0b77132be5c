"""Usage: python3 -m bench scale [WORD...]

Prints the CPU time and peak memory of the main commands as one thing grows at a time. Words choose
columns or commands. Each recording is made for its column and then deleted: the largest has 1.3 GB.
"""

import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from support import tool
from support.scale import Shape

from .inputs import DIRECTORY

COLD = "cold cache"
SHAPES = {
    "1M events": Shape(),
    "10M events": Shape(turns=1_120_000),
    "256 CPUs, 3M events": Shape(turns=336_000, cpus=256, tasks=1024),
    "100,000 tasks, 3M events": Shape(turns=336_000, tasks=100_000),
    "1M stacks, 9M events": Shape(turns=1_000_000, stacks=1_000_000),
    COLD: Shape(),
}
COMMANDS = [
    "sched latency",
    "sched summary",
    "sched timehist",
    "kmem stat",
    "kmem leaks",
    "syscall summary",
    "lock contention",
    "offcpu",
    "why worker",
    "collapse -e cpu-clock",
    "report -e cpu-clock",
    "flamegraph -e cpu-clock",
    "script",
    "timechart",
    "view",
    "export --to perfetto",
    "count -e kmem:kmalloc --by comm",
]


def evict(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def cost(arguments: Sequence[tool.Argument], wall: bool) -> str:
    figures = DIRECTORY / "figures"
    command = ["/usr/bin/time", "-f", "%e %U %S %M", "-o", figures, tool.BINARY, *arguments]
    process = subprocess.run(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    if process.returncode:
        sys.exit(f"{arguments} failed:\n{tool.decode(process.stderr)}")
    elapsed, user, system, peak = map(float, figures.read_text().split())
    return f"{elapsed if wall else user + system:.2f} s, {peak / 1024:.0f} MB"


def column(name: str, commands: list[str]) -> list[str]:
    path = DIRECTORY / "scale.data"
    cells = []
    try:
        options = SHAPES[name].write(path)
        for command in commands:
            if name == COLD:
                evict(path)
            cells.append(cost([*command.split(), *options], wall=name == COLD))
    finally:
        path.unlink(missing_ok=True)
    return cells


def chosen(names: Iterable[str], words: list[str]) -> list[str]:
    return [name for name in names if any(word in name for word in words)] or list(names)


def main(words: list[str]) -> None:
    DIRECTORY.mkdir(parents=True, exist_ok=True)
    names, commands = chosen(SHAPES, words), chosen(COMMANDS, words)
    columns = [[f"`{command}`" for command in commands], *(column(n, commands) for n in names)]
    print("CPU time (wall time with a cold cache) and peak memory.\n")
    for cells in (["command", *names], ["---"] * len(columns), *zip(*columns)):
        print("|", " | ".join(cells), "|")
