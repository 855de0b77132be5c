"""`ptrace offcpu`: time asleep by stack, and wall time."""

from pathlib import Path

import pytest
from support import tool
from support.synth import IDLE, Recording, Task

WORKER = Task(100, "worker")


def two_sleeps() -> Recording:
    """1000 in S and 3000 in D, each with a wait of 100; then 500 in S until the end."""
    rec = Recording()
    rec.switch(1000, 0, IDLE, WORKER)
    for start, end, state in (2000, 3000, "S"), (4000, 7000, "D"):
        rec.switch(start, 0, WORKER, IDLE, state)
        rec.waking(end, 0, WORKER)
        rec.switch(end + 100, 0, IDLE, WORKER)
    rec.switch(8000, 0, WORKER, IDLE, "S")
    rec.switch(8500, 1, IDLE, Task(101, "other"))
    return rec


def by_state(rows: list[tool.Row]) -> dict[str, int]:
    return {row["state"]: row["total_ns"] for row in rows}


def test_states_and_filters(tmp_path: Path) -> None:
    data = two_sleeps().write(tmp_path)
    report = tool.report("offcpu", "-i", data)
    assert by_state(report.table("offcpu")) == {"S": 1000, "D": 3000}
    assert by_state(report.table("open")) == {"S": 500}
    assert by_state(tool.table("offcpu", "offcpu", "-i", data, "--state", "S")) == {"S": 1000}
    assert by_state(tool.table("offcpu", "offcpu", "-i", data, "--min", "2us")) == {"D": 3000}
    assert "--state takes" in tool.run("offcpu", "-i", data, "--state", "x", status=2).stderr


def test_lost_events_discard_a_sleep(tmp_path: Path) -> None:
    rec = two_sleeps()
    rec.switch(4500, 2, IDLE, Task(102, "bystander"))
    rec.lost(5000, 2, 9)
    report = tool.report("offcpu", "-i", rec.write(tmp_path, seed=0))
    assert by_state(report.table("offcpu")) == {"S": 1000}


def test_wall_time_is_divided_by_samples(tmp_path: Path) -> None:
    rec = two_sleeps()
    rec.mmap(0, WORKER, 0x1000, 0x1000, "/a")
    rec.mmap(0, WORKER, 0x2000, 0x1000, "/b")
    for time, address in (1200, 0x1010), (1400, 0x1010), (3500, 0x1010), (7500, 0x2010):
        rec.sample(time, 0, WORKER, [address])
    lines = tool.run("offcpu", "--wall", "-f", "-i", rec.write(tmp_path, seed=0)).lines
    assert {"worker;[a];[running] 2100", "worker;[b];[running] 700"} <= set(lines)
    assert sum(int(line.split()[-1]) for line in lines) == 8500 - 1000


@pytest.mark.parametrize("kernel", tool.KERNELS)
def test_chain(kernel: str) -> None:
    recorded = tool.recorded(kernel, "offcpu-chain.data")
    lines = tool.run("offcpu", "-f", "--wakers", *recorded.args).lines
    for truth, waker in zip(recorded.truth("chain"), ["[timer]", "backend", "frontend"]):
        own = [line for line in lines if line.startswith(truth["name"] + ";")]
        slept = sum(int(line.split()[-1]) for line in own if f";{waker} " in line)
        assert slept == pytest.approx(int(truth["waited_ns"]), 0.08)
    assert all("perf_trace" not in line for line in lines)
    assert any("do_nanosleep" in line and "hrtimer_wakeup" in line for line in lines)


@pytest.mark.parametrize("kernel", tool.KERNELS)
def test_awkward_names_change_no_total(kernel: str) -> None:
    args = tool.recorded(kernel, "offcpu-names.data").args
    total = sum(row["total_ns"] for row in tool.table("offcpu", "offcpu", *args))
    assert sum(int(line.split()[-1]) for line in tool.run("offcpu", "-f", *args).lines) == total > 0
    report = tool.report("why", "reuse*", *args)
    roots = [row["total_ns"] for row in report.table("tree") if row["depth"] == 0]
    assert len(roots) == 12
    assert sum(roots) == sum(row["total_ns"] for row in report.table("path"))
