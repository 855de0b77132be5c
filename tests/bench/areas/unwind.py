"""Collapsed stacks of recordings that hold copies of the stack, and so must be unwound."""

import functools
import re
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from support import stacks, tool

from ..inputs import DIRECTORY, Input, Recipe, digest
from ..measure import Answers, Disagreement, Row

MEGABYTES = {"large": 250, "small": 16}  # about 30,000 and 2,000 samples
RATE = 4000
DEBUG_BYTES = 110 << 20
SOURCE = """
#include <map>
#include <regex>
#include <string>
extern "C" long WORK(long n)
{
    std::map<std::string, long> seen;
    std::regex digits("[0-4]+7");
    for (long i = 0; i < n; i++)
        seen[std::to_string(i * 7919 % 5003)] += std::regex_search(std::to_string(i), digits);
    return seen.size();
}
"""
MAIN = 'extern "C" long WORK(long); int main() { for (;;) WORK(20000); }'
PYTHON = "import json\nwhile 1: json.loads(json.dumps({str(n): [n] for n in range(999)}))"


@functools.cache
def program(debug_bytes: int) -> Path:
    """A C++ program whose one large unit is linked often enough to give that much DWARF."""
    path = DIRECTORY / f"units-{debug_bytes >> 20}-{digest(SOURCE.encode())}"
    unit = path.with_suffix(".o")
    if not path.exists():
        DIRECTORY.mkdir(parents=True, exist_ok=True)
        cxx = ["g++", "-O2", "-g", "-xc++", "-"]
        subprocess.run([*cxx, "-c", "-o", str(unit)], input=SOURCE, text=True, check=True)
        sizes = subprocess.check_output(["size", "-A", unit], text=True)
        each = sum(map(int, re.findall(r"^\.debug_(?:info|line) +(\d+)", sizes, re.MULTILINE)))
        link = ["-xnone", *[str(unit)] * (1 + debug_bytes // each), "-Wl,-z,muldefs,--build-id"]
        subprocess.run([*cxx, *link, "-o", str(path)], input=MAIN, text=True, check=True)
    return path


def mixed() -> list[list[str]]:
    return [[str(program(0))], [sys.executable, "-c", PYTHON]]


@dataclass(frozen=True, kw_only=True)
class Programs(Recipe):
    """The commands run side by side, and perf attaches to them. Were it to see them start, perf 6.1
    would unwind wrongly: it keeps the libraries that a process had before its exec."""

    commands: Callable[[], list[list[str]]]

    def input(self, size: str) -> Input:
        commands = self.commands()
        boot = Path("/proc/sys/kernel/random/boot_id").read_text()
        path = DIRECTORY / f"{self.mode}-{size}-{digest(f'{commands} {boot}'.encode())}.data"
        if not path.exists():
            for stale in DIRECTORY.glob(f"{self.mode}-{size}-*"):
                stale.unlink()
            self._attach(path, commands, MEGABYTES[size])
        return Input(path, size, tool.report("info", "-i", path).quality["events"])

    def _attach(self, path: Path, commands: list[list[str]], megabytes: int) -> None:
        running = [subprocess.Popen(words) for words in commands]
        try:
            time.sleep(0.2)
            perf = ["perf", *self.record.split(), "-q", "-N", "-m", "2M", "-o", str(path)]
            pids = ",".join(str(process.pid) for process in running)
            subprocess.run([*perf, "-p", pids, f"--max-size={megabytes}M"], check=True)
        finally:
            for process in running:
                process.kill()
                process.wait()


def compare_frames(answers: Answers, *options: str) -> str:
    """perf drops a function's symbol where DWARF calls it otherwise, and marks it as inlined: such
    a frame is compared by its address alone."""
    ours = stacks.parse(tool.run("script", "-i", answers.input.path, *options).stdout)
    peer = stacks.parse(answers.peer.read_text(errors="replace"))
    if len(ours) != len(peer):
        raise Disagreement(f"{len(ours)} samples, not {len(peer)}")
    for a, b in zip(ours, peer):
        for mine, theirs in stacks.differences(a, b):
            if not (mine and theirs.inlined and abs(mine.address - theirs.address) <= 1):
                raise Disagreement(f"{mine}, not {theirs}")
    return f"has all {sum(map(len, peer)):,} of perf's frames"


def check_frames(answers: Answers) -> str:
    return compare_frames(answers)


def check_plain_frames(answers: Answers) -> str:
    return compare_frames(answers, "--no-inline")


RECORD = f"record -e cpu-clock -F {RATE} --call-graph dwarf"
MIXED = Programs("dwarf", RECORD, 0, commands=mixed)
HUGE = Programs("huge", RECORD, 0, commands=lambda: [[str(program(DEBUG_BYTES))]])
WITH_INLINE = "`perf script`", ["perf", "script"], check_frames
WITHOUT = (
    "`perf script --no-inline`",
    ["perf", "script", "--no-inline"],
    check_plain_frames,
)
ROWS = [
    Row(name, peer_name, recipe, ["collapse"], peer, check, target)
    for name, recipe, (peer_name, peer, check), target in (
        ("`collapse`, DWARF", MIXED, WITH_INLINE, 15),
        ("`collapse`, DWARF", MIXED, WITHOUT, 3),
        ("`collapse`, 100 MB of debug information", HUGE, WITHOUT, 3),
    )
]
