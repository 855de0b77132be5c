"""`stat`, on commands whose system calls are known."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from support import tool
from support.live import needs_tracing

pytestmark = needs_tracing

WRITE = "syscalls:sys_enter_write"
DD = "dd if=/dev/zero of=/dev/null bs=7 count=500 status=none"


def columns(*arguments: tool.Argument) -> list[list[str]]:
    return [line.split(",") for line in tool.run("stat", "-x,", *arguments).stderr.splitlines()]


def test_default_layout_and_status() -> None:
    result = tool.run("stat", "sh", "-c", "echo hello; exit 7", status=7)
    assert result.stdout == "hello\n"
    assert "Performance counter stats for 'sh -c echo hello; exit 7':" in result.stderr
    assert re.search(r"\d msec task-clock +# +[\d.]+ CPUs utilized\n", result.stderr)
    assert re.search(r"(<not supported>|[1-9][\d,.]*) +cycles", result.stderr)
    assert re.findall(r"seconds (.*)", result.stderr) == ["time elapsed", "user", "sys"]


def test_command_that_cannot_run() -> None:
    stderr = tool.run("stat", "no-such-command", status=127).stderr
    assert "cannot run no-such-command" in stderr and "Performance" not in stderr


@pytest.mark.parametrize("options, writes", [([], "1000"), (["-i"], "0")])
def test_children(options: list[str], writes: str) -> None:
    [row] = columns(*options, "-e", WRITE, "sh", "-c", f"{DD}; {DD}; :")
    assert (row[0], row[2], row[4]) == (writes, WRITE, "100.00")


def test_each_filter_applies_to_the_list_before_it() -> None:
    filtered = ["-e", WRITE, "--filter", "count == 7", "-e", WRITE, "--filter", "count > 7"]
    assert [row[0] for row in columns(*filtered, *DD.split())] == ["500", "0"]


def test_glob() -> None:
    counts = {row[2]: row[0] for row in columns("-e", "syscalls:*write*", *DD.split())}
    assert len(counts) >= 8
    assert {name: n for name, n in counts.items() if n != "0"} == {
        WRITE: "500",
        "syscalls:sys_exit_write": "500",
    }


def test_repeats_give_mean_and_spread(tmp_path: Path) -> None:
    growing = "echo >> runs; dd if=runs of=/dev/null bs=1 status=none"  # 2, 3 and 4 writes
    words = ["stat", "--format", "json", "-r3", "-e", WRITE, "sh", "-c", growing]
    row = tool.run(*words, cwd=tmp_path).table("counts")[0]
    assert (row["runs"], row["count"], row["stddev"]) == (3, 3, 1)
    assert row["std_error"] == pytest.approx(3**-0.5)


def test_intervals_add_up() -> None:
    rows = columns("-I20", "-e", WRITE, "sh", "-c", f"{DD}; sleep 0.2; {DD}")
    assert sum(int(row[1]) for row in rows if row[1] != "<not counted>") == 1000
    assert "<not counted>" in [row[1] for row in rows]


def test_per_cpu() -> None:
    cpu = max(os.sched_getaffinity(0))
    rows = columns(
        "-aA",
        "-e",
        WRITE,
        "--filter",
        'count == 7 && COMM == "dd"',
        "taskset",
        "-c",
        cpu,
        *DD.split(),
    )
    assert len(rows) == os.sysconf("SC_NPROCESSORS_ONLN")
    assert {row[0]: int(row[1]) for row in rows}[f"CPU{cpu}"] >= 500


def test_counts_of_a_task_on_each_cpu_are_not_scaled() -> None:
    moving = "; ".join(f"taskset -c {cpu} {DD}" for cpu in sorted(os.sched_getaffinity(0))[:2])
    rows = columns("-A", "-e", WRITE, "sh", "-c", moving)
    assert {row[1] for row in rows} - {"0", "<not counted>"} == {"500"}


def test_attaching(tmp_path: Path) -> None:
    with subprocess.Popen(["sh", "-c", "while :; do :; done"]) as spinner:
        try:
            tool.run(
                "stat",
                "--pid",
                spinner.pid,
                "--duration",
                "100ms",
                "--format",
                "json",
                "-o",
                tmp_path / "out",
            )
        finally:
            spinner.kill()
    rows = tool.keyed(json.loads((tmp_path / "out").read_text())["tables"]["counts"], "event")
    assert 0 < rows["task-clock"]["count"] <= rows["duration_time"]["count"]
    assert rows["duration_time"]["count"] >= 100_000_000 and "user_time" not in rows


@pytest.mark.parametrize("words", ["-r0 true", "-r2 -I10 true", "-r2 -a", "--filter x true", "--"])
def test_wrong_usage(words: str) -> None:
    assert words.split()[0][:2] in tool.run("stat", *words.split(), status=2).stderr


def test_group() -> None:
    rows = columns("-e", f"{{task-clock,{WRITE}}}", *DD.split())
    assert (rows[1][0], rows[1][3]) == ("500", rows[0][3])


def test_detail_adds_cache_events() -> None:
    names = [row[2] for row in columns("-ddd", "true")]
    assert {"task-clock", "LLC-loads", "dTLB-load-misses", "L1-dcache-prefetches"} <= set(names)


@pytest.mark.parametrize("events", ["duration_time", "task-clock,duration_time"])
def test_duration_time(events: str) -> None:
    rows = columns("-e", events, "sleep", "0.05")
    assert [row[2] for row in rows] == events.split(",")
    assert int(rows[-1][0]) >= 50_000_000 and rows[-1][1] == "ns"
