"""What `view` and --format html put in a page. tests/browser has what the page does with it."""

import json
from collections import Counter
from pathlib import Path

import pytest

from support import page, tool
from support.live import needs_tracing
from support.schedules import Schedule
from support.synth import IDLE, Recording, Task

USES = ("running", "runnable", "sleeping", "blocked")
MERGED_COLUMNS = ("running_ns", "waiting_ns", "sleeping_ns", "blocked_ns")
THREAD, CPU, GAPS = range(3)
Tables = dict[str, list[tool.Row]]


def view(*arguments: tool.Argument) -> Tables:
    return page.tables(tool.run("view", *arguments).stdout)


def slices(tables: Tables, kind: int) -> list[tuple[int, tool.Row]]:
    """Those in the lanes of a kind, each with its lane's tid or CPU."""
    lanes = [lane for lane in tables["lanes"] for _ in range(lane["slices"])]
    return [(lane["id"], row) for lane, row in zip(lanes, tables["slices"]) if lane["kind"] == kind]


def whole(tables: Tables) -> set[tuple[int, str, int, int]]:
    return {
        (tid, USES[row["kind"]], row["start_ns"], row["duration_ns"])
        for tid, row in slices(tables, THREAD)
        if row["kind"] < len(USES)
    }


def test_the_timeline_is_the_schedule(tmp_path: Path) -> None:
    schedule = Schedule(1)
    tables = view("-i", schedule.recording().write(tmp_path))
    real = [each for each in schedule.intervals if each.tid]
    assert whole(tables) == {(i.tid, i.use, i.start, i.duration) for i in real}
    runs = {
        (cpu, tables["lanes"][r["other"]]["id"], r["start_ns"]) for cpu, r in slices(tables, CPU)
    }
    assert runs == {(i.cpu, i.tid, i.start) for i in real if i.use == "running"}


def test_merging_keeps_the_totals_and_the_long_intervals(tmp_path: Path) -> None:
    schedule = Schedule(2, steps=4000)
    tables = view("-i", schedule.recording().write(tmp_path), "--detail", 1500)
    [about] = tables["explorer"]
    assert len(tables["slices"]) <= 1500 + 2 * len(tables["lanes"]) < len(schedule.intervals)
    real = [each for each in schedule.intervals if each.tid]
    long = {
        (i.tid, i.use, i.start, i.duration)
        for i in real
        if i.duration >= about["wait_grain" if i.use == "runnable" else "grain"]
    }
    assert long and long <= whole(tables)
    expected, found = Counter[tuple[int, str]](), Counter[tuple[int, str]]()
    for each in real:
        expected[each.tid, each.use] += each.duration
    for tid, row in slices(tables, THREAD):
        for kind, use in enumerate(USES):
            found[tid, use] += row[MERGED_COLUMNS[kind]] or row["duration_ns"] * (
                row["kind"] == kind
            )
    assert found == expected
    asleep = sum(length for _, use, _, length in whole(tables) if use in USES[2:])
    asleep += sum(row["weight"] for row in tables["merged_sleeps"])
    assert asleep == sum(each.duration for each in real if each.use in USES[2:])


def test_many_samples_get_coarser_times_and_keep_their_weight(tmp_path: Path) -> None:
    rec = Recording()
    for n in range(3000):
        rec.sample(1_000_000 + 1000 * n, 0, Task(7, "busy"), period=n)
    tables = view("-i", rec.write(tmp_path), "--detail", 1000)
    assert len(tables["samples"]) <= 500 and tables["explorer"][0]["sample_grain"] > 1000
    assert sum(row["weight"] for row in tables["samples"]) == sum(range(3000))


def test_lost_events_leave_a_gap(tmp_path: Path) -> None:
    rec, task = Recording(), Task(7, "busy")
    rec.switch(1000, 1, IDLE, task)
    rec.lost(5000, 1, 9)
    rec.switch(6000, 1, task, IDLE, "S")
    [(cpu, gap)] = slices(view("-i", rec.write(tmp_path)), GAPS)
    assert (cpu, gap["start_ns"], gap["duration_ns"]) == (1, 1000, 4000)


@pytest.mark.parametrize(
    "name, handler, table",
    [
        ("sched-spin.data", "sched.latency", "latency"),
        ("kmem.data", "kmem.stat", "slab"),
        ("lock.data", "lock.contention", "contention"),
        ("syscalls-raw.data", "syscall.summary", "syscalls"),
    ],
)
def test_reports_run_where_their_events_are(name: str, handler: str, table: str) -> None:
    args = tool.recorded("6.12", name).args
    tables, alone = view(*args), tool.table(table, "run", handler, *args)
    shared = [{key: row[key] for key in alone[0]} for row in tables[f"{handler}.{table}"]]
    assert shared == alone
    assert ("kmem.stat.slab" in tables) == (name == "kmem.data")


def test_the_page_admits_a_damaged_input() -> None:
    result = tool.run("view", *tool.recorded("6.12", "killed.data").args, status=3)
    [counters] = page.blocks(result.stdout, "quality")
    assert tool.keyed(counters, "name")["damaged_inputs"]["value"] == "1"


def test_the_format_follows_the_output_name(tmp_path: Path) -> None:
    info = ["info", *tool.recorded("6.12", "cpu-fp.data").args]
    for name in ("a.json", "a.HTML", "a.txt"):
        tool.run(*info, "-o", tmp_path / name)
    tool.run(*info, "-o", tmp_path / "b.html", "--format", "json")
    assert "events" in json.loads((tmp_path / "a.json").read_text())["tables"]
    assert "events" in page.tables((tmp_path / "a.HTML").read_text())
    assert (tmp_path / "a.txt").read_text() == tool.run(*info).stdout
    assert (tmp_path / "b.html").read_text() == (tmp_path / "a.json").read_text()


@pytest.mark.parametrize("wrong, advice", [("--format=csv", "HTML"), ("--detail=3", "100")])
def test_wrong_usage(wrong: str, advice: str) -> None:
    args = tool.recorded("6.12", "cpu-fp.data").args
    assert advice in tool.run("view", *args, wrong, status=2).stderr


@needs_tracing
def test_live() -> None:
    tables = view("--syscall", "--", "sleep", "0.2")
    assert any(use == "sleeping" and length > 0.19e9 for _, use, _, length in whole(tables))
    assert "syscall.summary.syscalls" in tables and "kmem.stat.slab" not in tables
