"""Bundled analyses against the Python scripts that perf bundles for the same jobs."""

import re
from collections import Counter

from support import tool

from ..inputs import Recipe
from ..measure import INPUT, Answers, Command, Row, require_same

ENTRIES = Recipe("syscall", "record -e raw_syscalls:sys_enter", 15, "entries")
EXITS = Recipe("syscall", "record -e raw_syscalls:sys_exit", 15, "exits")
FUTEXES = Recipe("futex", "record -e syscalls:sys_enter_futex -e syscalls:sys_exit_futex", 15)


def perfs(name: str) -> Command:
    find = f'"$(perf --exec-path)/scripts/python/{name}.py"'
    return ["sh", "-c", f'exec perf script -s {find} -i "$0"', INPUT]


def check_counts(answers: Answers) -> str:
    """By the counts alone, as perf names calls only where python3-audit is installed."""
    ours = [row["count"] for row in answers.our_report().table("syscalls")]
    peer = re.findall(r"^\w+ +(\d+)$", answers.peer.read_text(), re.M)
    require_same(Counter(ours), Counter(map(int, peer)))
    return f"same counts of {sum(ours):,} calls"


def check_failures(answers: Answers) -> str:
    """perf also takes restart codes for errors, and has no names for them."""
    ours: Counter[str] = Counter()
    peer: Counter[str] = Counter()
    for row in answers.our_report().table("syscalls"):
        ours[row["error"]] += row["count"]
    for error, count in re.findall(r"err = (E\w+) +(\d+)$", answers.peer.read_text(), re.M):
        peer[error] += int(count)
    require_same(ours, peer)
    return f"same {ours.total():,} failures"


def check_futexes(answers: Answers) -> str:
    """perf counts only the plain FUTEX_WAIT."""
    counting = ["count", "-e", "lock.futex", "--filter", "operation == wait && open == 0"]
    ours = sum(row["count"] for row in tool.table("counts", *counting, "-i", answers.input.path))
    peer = sum(map(int, re.findall(r"contended (\d+) times", answers.peer.read_text())))
    require_same({"waits": ours}, {"waits": peer})
    return f"same {ours:,} waits"


ROWS = [
    Row(
        "`run syscount`",
        "perf's `syscall-counts`",
        ENTRIES,
        ["run", "syscount"],
        perfs("syscall-counts"),
        check_counts,
        12,
    ),
    Row(
        "`run syscount --failed`",
        "perf's `failed-syscalls-by-pid`",
        EXITS,
        ["run", "syscount", "--failed", "--by", "comm,pid,syscall"],
        perfs("failed-syscalls-by-pid"),
        check_failures,
        12,
    ),
    Row(
        "`lock futex`",
        "perf's `futex-contention`",
        FUTEXES,
        ["lock", "futex"],
        perfs("futex-contention"),
        check_futexes,
        12,
    ),
]
