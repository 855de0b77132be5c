"""`timechart`: its marks and tooltips, against schedules whose truth is known."""

import os
import pty
import subprocess
from collections import Counter
from pathlib import Path
from xml.etree.ElementTree import Element

import pytest
from support import pictures, tool
from support.live import needs_tracing
from support.pictures import number, of_class, task_rows, times, tip, words
from support.schedules import Schedule
from support.synth import IDLE, Recording, Task

A, B = Task(100, "a"), Task(200, "b")
MS = 1_000_000
LEFT, WIDTH = 190, 1214  # leaves 1000 pixels for the time
USES = {"running": "running", "runnable": "waiting for a CPU"}
USES |= {"sleeping": "sleeping", "blocked": "blocked"}


def chart(path: Path, *options: tool.Argument) -> Element:
    return pictures.parse(tool.run("timechart", "-i", path, "--width", WIDTH, *options).raw)


def bars(row: Element) -> list[tuple[str, int, int]]:
    return [
        (bar.attrib["class"], round(number(bar, "x") - LEFT), round(number(bar, "width")))
        for bar in row.findall("rect")
    ]


def drawn_times(row: Element) -> Counter[str]:
    return sum((times(tip(mark)) for mark in row[1:]), Counter())


@pytest.fixture
def scene(tmp_path: Path) -> Path:
    """One second, from 1.0 to 2.0."""
    rec = Recording()
    rec.switch(1000 * MS, 0, IDLE, A)
    rec.switch(1100 * MS, 0, A, B, "D")
    rec.waking(1400 * MS, 0, A, B)
    rec.switch(1600 * MS, 0, B, A, "S")
    rec.switch(2000 * MS, 0, A, IDLE, "S")
    return rec.write(tmp_path)


def test_bars_and_wakeups_lie_at_their_times(scene: Path) -> None:
    picture = chart(scene)
    a, b = task_rows(picture).values()
    assert bars(a)[:4] == [
        ("run", 0, 100),
        ("block", 100, 300),
        ("wait", 400, 200),
        ("run", 600, 400),
    ]
    assert bars(b) == [("run", 100, 500), ("sleep", 600, 400)]
    assert tip(a.findall("rect")[1]) == "blocked: 300 ms from 1.100000\nwoken by b (200)"
    assert tip(b.findall("rect")[1]) == "sleeping: at least 400 ms from 1.600000"
    assert [each.attrib["d"][:7] for each in picture.findall("path[@class='wakeup']")] == [
        "M590.00"
    ]
    assert [number(each, "x") for each in picture.iter("text") if each.text == "1.4"] == [590]


def test_selection_clips_and_greys_out(scene: Path) -> None:
    picture = chart(scene, "--time", "1.3,1.8", "--comm", "a")
    (row,) = task_rows(picture).values()
    assert bars(row) == [("block", 0, 200), ("wait", 200, 400), ("run", 600, 400)]
    assert bars(of_class(picture, "cpu")[0]) == [("other", 0, 600), ("run", 600, 400)]


@pytest.mark.parametrize("option", [["--time", "5,6"], ["--time", ",0.5"], ["--cpu", "3"]])
def test_an_empty_selection_is_told(scene: Path, option: list[str]) -> None:
    result = tool.run("timechart", "-i", scene, *option)
    assert "no selected task" in result.stderr and not task_rows(pictures.parse(result.raw))


@pytest.mark.parametrize("steps", [200, 20_000])
def test_merging_keeps_every_total(tmp_path: Path, steps: int) -> None:
    schedule = Schedule(1, steps)
    rows = task_rows(chart(schedule.recording().write(tmp_path)))
    totals = schedule.totals(schedule.start, schedule.end)
    assert len(rows) == len(schedule.tasks)
    for tid, row in rows.items():
        for found in (drawn_times(row), times(tip(row))):
            for use, label in USES.items():
                assert found[label] == pytest.approx(totals[tid, use], rel=0.006)


def test_a_long_wait_stays_visible_among_many_switches(tmp_path: Path) -> None:
    rec, now = Recording(), 1000 * MS
    for turn in range(20_000):
        rec.switch(now, 0, *((A, B), (B, A))[turn % 2], "R+")
        now += 2 * MS if turn == 10_000 else 10_000
    picture = chart(rec.write(tmp_path))
    waits = task_rows(picture)[A.tid].findall("rect[@class='wait']")
    assert [tip(each) for each in waits if number(each, "width") > 1] == [
        "waiting for a CPU: 2.00 ms from 1.100000"
    ]
    assert len(list(picture.iter())) < 2000
    assert any("are merged" in each for each in words(picture))


def test_only_the_busiest_tasks_are_shown(tmp_path: Path) -> None:
    rec, now, last = Recording(), MS, IDLE
    for n in range(1, 301):
        rec.switch(now, 0, last, last := Task(n, "worker"), "S")
        now += n * 1000
    rec.switch(now, 0, last, IDLE, "S")
    picture = chart(rec.write(tmp_path), "--tasks", 3)
    assert list(task_rows(picture)) == [298, 299, 300]
    assert any("3 busiest of 300 tasks" in each for each in words(picture))


def test_lost_events_are_marked(tmp_path: Path) -> None:
    rec = Recording()
    rec.switch(1000 * MS, 0, IDLE, A)
    rec.switch(1200 * MS, 0, A, B, "S")
    rec.lost(1700 * MS, 0, 9)
    rec.switch(1700 * MS, 0, B, A, "S")
    rec.switch(2000 * MS, 0, A, IDLE, "S")
    picture = chart(rec.write(tmp_path))
    (gap,) = picture.findall("rect[@class='lost']")
    assert (number(gap, "x") - LEFT, number(gap, "width")) == (200, 500)
    assert bars(of_class(picture, "cpu")[0])[:2] == [("run", 0, 200), ("run", 700, 300)]


def test_chain_sleeps_as_it_measured(kernel: str) -> None:
    recording = tool.recorded(kernel, "sched-chain.data")
    rows = task_rows(chart(recording.path))
    for each in recording.truth("chain"):
        drawn = drawn_times(rows[int(each["pid"])])
        assert drawn["sleeping"] + drawn["blocked"] == pytest.approx(
            int(each["waited_ns"]), rel=0.08
        )


def test_names_stay_text(tmp_path: Path, kernel: str) -> None:
    rec, task = Recording(), Task(7, "<a b=\"'&\uffff\x01")
    rec.switch(MS, 0, IDLE, task)
    rec.switch(2 * MS, 0, task, IDLE, "S")
    found = words(chart(rec.write(tmp_path), "--title", "</svg>"))
    assert {"</svg>", "<a b=\"'&\\xef\\xbf\\xbf\\x01"} <= set(found)
    picture = chart(tool.recorded(kernel, "offcpu-names.data").path, "--tasks", 0)
    assert any("<" in each for each in words(picture))


@pytest.mark.parametrize("option", [["--width", "5"], ["--tasks=-1"], ["--format", "json"]])
def test_wrong_options(scene: Path, option: list[str]) -> None:
    assert not tool.run("timechart", "-i", scene, *option, status=2).raw


@pytest.mark.parametrize("command", ["timechart", "flamegraph"])
def test_a_terminal_gets_a_file_instead(scene: Path, tmp_path: Path, command: str) -> None:
    outer, terminal = pty.openpty()
    argv = [str(tool.BINARY), command, "-i", str(scene)]
    done = subprocess.run(argv, stdout=terminal, stderr=subprocess.PIPE, cwd=tmp_path, check=True)
    os.close(outer)
    os.close(terminal)
    assert f"wrote {command}.svg" in done.stderr.decode()
    assert pictures.parse((tmp_path / f"{command}.svg").read_bytes()).tag == "svg"


@needs_tracing
def test_record_captures_what_the_chart_needs(tmp_path: Path) -> None:
    tool.run("timechart", "record", "--", "sleep", "0.1", cwd=tmp_path)
    rows = task_rows(chart(tmp_path / "perf.data", "--comm", "sleep"))
    assert max(times(tip(row))["sleeping"] for row in rows.values()) >= 95 * MS


@needs_tracing
def test_a_live_commands_output_stays_out_of_the_picture() -> None:
    result = tool.run("timechart", "--", "sh", "-c", "echo noise; sleep 0.02")
    assert "sleep" in words(pictures.parse(result.raw)) and "noise" in result.stderr
