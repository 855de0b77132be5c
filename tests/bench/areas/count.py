"""Counting by keys: in the kernel against bpftrace, and on a recording against perf."""

import os
import re
import shutil
import statistics
import subprocess
from collections.abc import Callable

from support import tool

from ..inputs import DIRECTORY, KMEM
from ..measure import (
    Answers,
    Command,
    Comparison,
    Cost,
    LiveRow,
    Row,
    first_run,
    require_same,
    timed,
)

CALLS = 3_000_000
RUNS = 5
EVENT = "raw_syscalls:sys_enter"
DD = shutil.which("dd")


def copying(calls: int) -> str:
    return f"{DD} if=/dev/zero of=/dev/null bs=1 count={calls // 2}"


def ours(command: str) -> Command:
    options = f"count -e {EVENT} --by comm --way kernel -a --top 0 -- {command}"
    return [tool.BINARY, *options.split()]


def bpftrace(command: str) -> Command:
    return ["bpftrace", "-e", f"tracepoint:{EVENT} {{ @[comm] = count(); }}", "-c", command]


def seconds_copying(command: Command) -> float:
    """By dd's own clock, which leaves out the tracer's start and end."""
    words = [str(word) for word in command]
    plain = {**os.environ, "LC_ALL": "C"}
    output = subprocess.run(words, capture_output=True, check=True, env=plain).stderr
    return float(re.findall(r"copied, (\S+) s", tool.decode(output))[0])


def compare(calls: int, seconds: Callable[[Command], float]) -> tuple[int, Comparison]:
    DIRECTORY.mkdir(parents=True, exist_ok=True)
    output = DIRECTORY / "ours"
    costs, counts = [], []
    for tracer in ours, bpftrace:
        command = tracer(copying(calls))
        peak_mb = first_run(command, output).peak_mb
        counts.append(int(re.findall(r"^(?:@\[)?dd\b\D+(\d+)", output.read_text(), re.M)[0]))
        costs.append(Cost(statistics.median(seconds(command) for _ in range(RUNS)), peak_mb))
    agree = counts[0] == counts[1] > calls
    return counts[0], Comparison(costs[0], costs[1], agree, f"{counts[1]:,} calls by dd")


def time_added() -> tuple[int, Comparison]:
    alone = statistics.median(seconds_copying(copying(CALLS).split()) for _ in range(RUNS))
    return compare(CALLS, lambda command: seconds_copying(command) - alone)


def check_by_comm(answers: Answers) -> str:
    perfs: dict[str, int] = {}
    for samples, comm in re.findall(r"^ +[\d.]+% +(\d+) +(.*?) *$", answers.peer.read_text(), re.M):
        perfs[comm] = perfs.get(comm, 0) + int(samples)
    counts: dict[str, int] = {}
    for row in answers.our_report().table("counts"):
        counts[row["comm"]] = counts.get(row["comm"], 0) + row["count"]
    require_same(counts, perfs)
    return f"same counts for {len(perfs)} commands"


ROWS = [
    Row(
        "`count --by comm`",
        "`perf report --stdio --sort comm`",
        KMEM,
        ["count", "--by", "comm", "--top", "0"],
        "perf report --stdio -n --sort comm".split(),
        check_by_comm,
        2,
    ),
    LiveRow("`count --by comm`, live: time added to the workload", "bpftrace", time_added, 1),
    LiveRow("`count --by comm`, live: start and stop", "bpftrace", lambda: compare(0, timed), 3),
]
