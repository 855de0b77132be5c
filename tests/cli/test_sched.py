"""`sched latency` and the events of the sched publisher, on real and synthetic recordings."""

import re
from collections import defaultdict
from pathlib import Path

import pytest
from support import tool
from support.synth import HARDIRQ, IDLE, Kernel, Recording, Task

A, B, C = Task(100, "a"), Task(200, "b"), Task(300, "c")
WAIT_FIELDS = "preempted by_interrupt waker_tid waker_comm prev_tid prev_comm"


def latency(path: Path, *options: tool.Argument) -> tool.Result:
    return tool.report("sched", "latency", "-i", path, *options)


def totals(result: tool.Result, key: str = "comm") -> dict[str | int, tuple[int, int]]:
    rows = tool.keyed(result.table("latency"), key)
    return {name: (row["count"], row["total_ns"]) for name, row in rows.items()}


def published(path: Path, event: str, fields: str = "") -> list[str]:
    """A line for each event: tid, start, duration, open, and the given fields."""
    values = ", ".join(f"args.{name}" for name in f"start duration open {fields}".split())
    code = f'require("ptrace").on("{event}", function(e, args) print("@", e.tid, {values}) end)'
    lines = tool.run("run", "--eval", code, "-i", path).lines
    return [" ".join(line.split()[1:]) for line in lines if line.startswith("@")]


def modelled_waits(script: str) -> dict[int, list[int]]:
    """Each tid's waits, from the text of `perf script --ns` for a recording without gaps."""
    waits: dict[int, list[int]] = defaultdict(list)
    ready: dict[int, tuple[int, bool]] = {}  # since when, and whether by preemption
    events = re.findall(r"(\d+)\.(\d{9}): +sched:sched_(switch|waking|wakeup_new): (.*)", script)
    for seconds, nanoseconds, name, payload in events:
        time = int(seconds + nanoseconds)
        fields = dict(re.findall(r"(\w+)=(\S*)", payload))
        if name != "switch":
            if not ready.get(int(fields["pid"]), (0, False))[1]:
                ready[int(fields["pid"])] = time, False
            continue
        prev, next_ = int(fields["prev_pid"]), int(fields["next_pid"])
        if fields["prev_state"].startswith("R") or prev in ready:
            ready[prev] = time, fields["prev_state"].startswith("R")
        if next_ and next_ in ready:
            waits[next_].append(time - ready.pop(next_)[0])
    return waits


@pytest.mark.parametrize("name", ["sched-spin", "sched-chain", "sched-wakeup", "offcpu-chain"])
def test_agrees_with_a_model(kernel: str, name: str) -> None:
    recording = tool.recorded(kernel, f"{name}.data")
    rows = tool.keyed(latency(recording.path, "--by", "thread").table("latency"), "tid")
    assert {tid: (r["count"], r["total_ns"], r["max_ns"]) for tid, r in rows.items()} == {
        tid: (len(waits), sum(waits), max(waits))
        for tid, waits in modelled_waits(recording.reference("script")).items()
    }


def test_spinners_wait_as_recorded(kernel: str) -> None:
    recording = tool.recorded(kernel, "sched-spin.data")
    rows = tool.keyed(latency(recording.path, "--by", "thread").table("latency"), "tid")
    pattern = r"(spinner\d) pid (\d+):.*runq \S+/(\S+) ms, slices \d+/(\d+)"
    spinners = re.findall(pattern, recording.checks())
    assert len(spinners) == 6
    for name, tid, milliseconds, slices in spinners:
        row = rows[int(tid)]
        assert (row["comm"], row["count"]) == (name, int(slices))
        assert row["total_ns"] / 1e6 == pytest.approx(float(milliseconds), abs=0.051)


def test_spinners_wait_as_the_kernel_counted(kernel: str) -> None:
    recording = tool.recorded(kernel, "sched-spin.data")
    waits = [line.split() for line in published(recording.path, "sched.wait")]
    assert len(recording.truth("spin")) == 6
    for truth in recording.truth("spin"):
        own = [int(duration) for tid, _, duration, _ in waits if tid == truth["pid"]]
        counted = sum(own[: int(truth["slices"])])
        assert counted == pytest.approx(int(truth["runq_delay_ns"]), abs=500_000)


def test_counts_as_perf_does_where_perf_sees_wakeups(kernel: str) -> None:
    recording = tool.recorded(kernel, "sched-wakeup.data")
    ours = totals(latency(recording.path, "--by", "thread"), "tid")
    pattern = r"(?:client|frontend|backend):(\d+) .* ms \| +(\d+) \| avg: +(\S+) ms"
    theirs = re.findall(pattern, recording.reference("latency"))
    assert len(theirs) == 3
    for tid, switches, average in theirs:
        count, total = ours[int(tid)]
        assert count == int(switches)
        assert total / 1e6 >= (float(average) - 0.001) * count  # a waking precedes its wakeup


@pytest.mark.parametrize("events, wait", [("waking", 50), ("wakeup", 40), ("waking wakeup", 50)])
def test_each_wakeup_counts_once(tmp_path: Path, events: str, wait: int) -> None:
    rec = Recording()
    if "waking" in events:
        rec.waking(100, 0, A)
    if "wakeup" in events:
        rec.wakeup(110, 0, A)
    rec.switch(150, 0, IDLE, A)
    result = latency(rec.write(tmp_path))
    assert totals(result) == {"a": (1, wait)}
    assert not result.quality.get("discarded_intervals")


@pytest.mark.parametrize("bit", [0x100, 0x400, 0x800, 0x1000])
@pytest.mark.parametrize("state", ["R", "R+"])
def test_preemption_without_wakeups(tmp_path: Path, bit: int, state: str) -> None:
    rec = Recording(kernel=Kernel(preempted_bit=bit))
    rec.switch(100, 0, A, B, state)
    rec.switch(170, 0, B, A, "S")
    result = latency(rec.write(tmp_path))
    assert totals(result) == {"a": (1, 70)}
    assert result.quality["unseen_starts"] == 1
    assert "no wakeups" in result.stderr


def test_waking_a_preempted_task_changes_nothing(tmp_path: Path) -> None:
    rec = Recording()
    rec.switch(100, 0, A, B, "R+")
    rec.waking(120, 0, A)
    rec.switch(170, 0, B, A, "S")
    assert totals(latency(rec.write(tmp_path))) == {"a": (1, 70)}


@pytest.mark.parametrize("seen_to_start", [True, False])
@pytest.mark.parametrize("woken_again, wait", [(False, 190), (True, 20)])
def test_early_waking(tmp_path: Path, seen_to_start: bool, woken_again: bool, wait: int) -> None:
    rec = Recording()
    if seen_to_start:
        rec.switch(50, 0, IDLE, A)
    rec.waking(100, 1, A, B)
    rec.switch(110, 0, A, IDLE, "S")
    if woken_again:
        rec.waking(280, 1, A, B)
    rec.switch(300, 0, IDLE, A)
    result = latency(rec.write(tmp_path))
    assert totals(result) == {"a": (1, wait)}
    assert not result.quality.get("discarded_intervals")


def test_second_waking_means_a_missed_run(tmp_path: Path) -> None:
    rec = Recording()
    rec.waking(100, 0, A)
    rec.waking(900, 0, A)
    rec.switch(930, 0, IDLE, A)
    result = latency(rec.write(tmp_path))
    assert totals(result) == {"a": (1, 30)}
    assert result.quality["discarded_intervals"] == 1


def test_open_waits_stand_apart(tmp_path: Path) -> None:
    rec = Recording()
    rec.waking(100, 0, B)
    rec.switch(130, 0, A, B, "R+")
    rec.waking(490, 1, B, C)
    rec.switch(500, 0, B, IDLE, "S")
    result = latency(rec.write(tmp_path))
    assert totals(result) == {"b": (1, 30)}
    assert result.table("open_waits") == [
        {"tid": 100, "comm": "a", "start_ns": 130, "waited_ns": 370}
    ]
    assert result.quality["unconfirmed_waits"] == 1


def test_switch_gap_voids_only_its_own_cpu(tmp_path: Path) -> None:
    rec = Recording()
    rec.switch(100, 0, A, B, "R+")
    rec.waking(110, 1, C)
    rec.switch(200, 0, Task(400, "stranger"), A, "S")
    rec.switch(210, 1, IDLE, C)
    rec.waking(300, 0, B)  # the CPU's last task must have gone to sleep in the gap
    rec.switch(305, 0, A, B, "S")
    path = rec.write(tmp_path)
    result = latency(path)
    assert totals(result) == {"c": (1, 100), "b": (1, 5)}
    assert result.quality["discarded_intervals"] == 1
    assert published(path, "sched.run")[0] == "100 200 105 false"


def test_lost_events_void_the_waits_across_them(tmp_path: Path) -> None:
    rec = Recording()
    rec.waking(100, 0, A)
    rec.switch(110, 1, IDLE, C)
    rec.lost(200, 1, 7)
    rec.switch(300, 0, IDLE, A)
    rec.waking(400, 0, B)
    rec.switch(410, 0, A, B, "S")
    result = latency(rec.write(tmp_path))
    assert totals(result) == {"b": (1, 10)}
    assert result.quality["discarded_intervals"] == 1


def test_last_switch_of_a_reaped_task(tmp_path: Path) -> None:
    rec = Recording()
    rec.waking(90, 0, A)
    rec.switch(100, 0, IDLE, A)
    rec.exit(140, 0, A)
    rec.switch(150, 0, A, IDLE, "X", reaped=True)
    assert "100 100 50 false X" in published(rec.write(tmp_path), "sched.run", "state")


def test_per_task_recording_invents_no_wait(tmp_path: Path) -> None:
    outsider = Task(900, "outsider")
    rec = Recording(system_wide=False)
    rec.switch(100, 0, B, outsider, "R+")
    rec.switch(200, 0, B, IDLE, "S")  # it came back unseen
    rec.waking(300, 0, outsider, A)  # it may run any number of times before 900
    rec.waking(400, 0, B, A)
    rec.switch(450, 0, A, B, "R+")
    rec.switch(900, 0, B, outsider, "S")
    result = latency(rec.write(tmp_path))
    assert totals(result) == {"b": (1, 50)}
    assert result.table("open_waits") == []
    assert "lacks their switch-ins" in result.stderr


def test_groupings(tmp_path: Path) -> None:
    thread, renamed, reborn = Task(101, "t", 100), Task(100, "new"), Task(100, "again")
    rec = Recording()
    for time, cpu, task, wait, state in [
        (100, 0, A, 1, "S"),
        (200, 1, thread, 2, "X"),
        (300, 0, renamed, 4, "Z"),
        (400, 1, reborn, 8, "S"),
    ]:
        if task == reborn:
            rec.fork(time - 1, cpu, B, task)
        rec.waking(time, cpu, task)
        rec.switch(time + wait, cpu, IDLE, task)
        rec.switch(time + 50, cpu, task, IDLE, state)
    path = rec.write(tmp_path)

    def rows(by: str, *keys: str) -> list[tuple[object, ...]]:
        table = latency(path, "--by", by).table("latency")
        return [tuple(row[key] for key in (*keys, "total_ns")) for row in table]

    assert rows("comm", "comm") == [("again", 8), ("new", 4), ("t", 2), ("a", 1)]
    assert rows("thread", "tid", "comm") == [(100, "again", 8), (100, "new", 5), (101, "t", 2)]
    assert rows("process", "pid", "comm") == [(100, "again", 8), (100, "new", 7)]
    assert rows("cpu", "cpu") == [(1, 10), (0, 5)]


def test_wait_fields_and_selection(tmp_path: Path) -> None:
    rec = Recording()
    rec.waking(100, 0, B, A)
    rec.switch(110, 0, A, B, "R+")
    rec.waking(120, 0, C, flags=HARDIRQ)
    rec.switch(150, 0, B, C, "S")
    rec.switch(200, 0, C, A, "D")
    path = rec.write(tmp_path)
    assert published(path, "sched.wait", WAIT_FIELDS) == [
        "200 100 10 false false false 100 a 100 a",
        "300 120 30 false false true nil nil 200 b",
        "100 110 90 false true false nil nil 300 c",
    ]
    assert totals(latency(path, "--tid", 200)) == {"b": (1, 10)}
    assert totals(latency(path, "--time", "160ns,170ns")) == {"a": (1, 90)}
    assert totals(latency(path, "--time", "5,6")) == {}


def test_empty_and_unsuitable_recordings(tmp_path: Path) -> None:
    assert totals(latency(Recording("sched:sched_switch").write(tmp_path))) == {}
    result = tool.run("sched", "latency", "-i", Recording().write(tmp_path), status=1)
    assert "sched:sched_switch" in result.stderr and "ptrace record" in result.stderr
