"""The system call reports."""

import re
import subprocess
from collections import Counter

from support import tool

from ..inputs import DIRECTORY, Recipe
from ..measure import INPUT, Answers, Command, Disagreement, Row, require_same

CALLS = Recipe("syscall", "record -e raw_syscalls:sys_enter -e raw_syscalls:sys_exit", 30)
# perf counts an exit without an entry as a call: a child's return from these, or the first exec.
RETURN_UNENTERED = ("clone", "clone3", "fork", "vfork", "execve")


def require_perfs_counts(answers: Answers, ours: Counter[str]) -> str:
    command = ["perf", "trace", "-i", str(answers.input.path), "-s"]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    peer: Counter[str] = Counter()
    for name, count in re.findall(r"^ +(\w+) +(\d+) +\d+ +[\d.]+ ", text, re.MULTILINE):
        peer[name] += int(count)
    for name in RETURN_UNENTERED:
        if ours.pop(name, 0) > peer.pop(name, 0):
            raise Disagreement(f"more calls of {name} than perf has")
    require_same(ours, peer)
    return f"same counts of {sum(ours.values()):,} calls"


def check_summary(answers: Answers) -> str:
    rows = answers.our_report().table("syscalls")
    return require_perfs_counts(answers, Counter({row["syscall"]: row["count"] for row in rows}))


def check_trace(answers: Answers) -> str:
    lines = tool.decode(answers.ours.read_bytes())
    names = re.findall(r" (\w+)\(.*\) = (?!\?$)", lines, re.MULTILINE)
    return require_perfs_counts(answers, Counter(names))


# By default perf writes to standard error, unbuffered, which would flatter us.
PERF: Command = ["perf", "trace", "-i", INPUT, "-o", DIRECTORY / "perf-trace.txt"]
ROWS = [
    Row(
        "`syscall summary`",
        "`perf trace -s`",
        CALLS,
        ["syscall", "summary"],
        [*PERF, "-s"],
        check_summary,
        15,
    ),
    Row(
        "`syscall trace`",
        "`perf trace`",
        CALLS,
        ["syscall", "trace"],
        PERF,
        check_trace,
        2,
    ),
]
