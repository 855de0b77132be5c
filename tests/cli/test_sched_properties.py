"""Seeded schedules, in shuffled buffers and with events dropped, against what really happened."""

from collections import Counter
from pathlib import Path

import pytest
from support import tool
from support.schedules import Schedule

pytestmark = pytest.mark.parametrize("seed", range(8))

USES = ("running", "runnable", "sleeping", "blocked")
PUBLISHED = """
local pt = require "ptrace"
for event, use in pairs { run = "running", wait = "runnable", sleep = "sleeping" } do
  pt.on("sched." .. event, function(e, args)
    local blocked = event == "sleep" and args.state == "D"
    print("@", e.tid, blocked and "blocked" or use, args.start, args.duration, args.open)
  end)
end
"""
Span = tuple[int, str, int, int, bool]


def published(path: Path) -> list[Span]:
    lines = [line.split() for line in tool.run("run", "--eval", PUBLISHED, "-i", path).lines]
    spans = [line[1:] for line in lines if line[:1] == ["@"]]
    return sorted((int(t), use, int(s), int(d), o == "true") for t, use, s, d, o in spans)


def true_spans(schedule: Schedule) -> list[Span]:
    return sorted((i.tid, i.use, i.start, i.duration, i.open) for i in schedule.intervals)


def sched(command: str, path: Path, *options: tool.Argument) -> tool.Result:
    return tool.report("sched", command, "-i", path, *options)


def test_derived_events(tmp_path: Path, seed: int) -> None:
    schedule = Schedule(seed)
    assert published(schedule.recording().write(tmp_path, seed=seed)) == true_spans(schedule)


def test_latency(tmp_path: Path, seed: int) -> None:
    schedule = Schedule(seed)
    result = sched(
        "latency", schedule.recording().write(tmp_path, seed=seed), "--by=thread", "--hist"
    )
    waits = [i for i in schedule.intervals if i.use == "runnable" and not i.open]
    rows = tool.keyed(result.table("latency"), "tid")
    for task in schedule.tasks:
        own = sorted(wait.duration for wait in waits if wait.tid == task.tid)
        found = [rows[task.tid][key] for key in ("count", "total_ns", "p50_ns", "max_ns")]
        assert found == [len(own), sum(own), own[(len(own) - 1) // 2], own[-1]]
    buckets = {
        (r["tid"], r["high_ns"]): r["count"] for r in result.table("histogram") if r["count"]
    }
    assert buckets == Counter((wait.tid, 1 << wait.duration.bit_length()) for wait in waits)

    longest = sorted(waits, key=lambda wait: -wait.duration)[:5]
    for row, wait in zip(result.table("worst_waits"), longest, strict=True):
        assert (row["tid"], row["start_ns"], row["cpu"]) == (wait.tid, wait.start, wait.cpu)
        shares: Counter[int] = Counter()
        for run in schedule.intervals:
            if run.use == "running" and run.cpu == wait.cpu:
                shares[run.tid] += max(min(run.end, wait.end) - max(run.start, wait.start), 0)
        shares[0] += wait.duration - shares.total()  # each CPU is idle until its first switch
        assert (row["instead_tid"], row["instead_ns"]) == shares.most_common(1)[0]


@pytest.mark.parametrize("start, end", [(0, 10**9), (2_500_000, 6_000_000)])
def test_summary(tmp_path: Path, seed: int, start: int, end: int) -> None:
    schedule = Schedule(seed)
    path = schedule.recording().write(tmp_path, seed=seed)
    result = sched("summary", path, "--time", f"{start}ns,{end}ns")
    totals, end = schedule.totals(start, end), min(end, schedule.end)
    rows = tool.keyed(result.table("threads"), "tid")
    assert set(rows) == {task.tid for task in schedule.tasks}
    for tid, row in rows.items():
        assert [row[f"{use}_ns"] for use in USES] == [totals[tid, use] for use in USES]
        assert (row["unknown_ns"], row["span_ns"]) == (
            0,
            end - max(start, schedule.first_seen[tid]),
        )
    cpus = result.table("cpus")
    assert sum(cpu["busy_ns"] for cpu in cpus) == sum(totals[tid, "running"] for tid in rows)
    assert sum(cpu["idle_ns"] for cpu in cpus) == totals[0, "running"]
    for cpu in cpus:
        assert cpu["busy_ns"] + cpu["idle_ns"] + cpu["unknown_ns"] == end - max(
            start, schedule.start
        )


def test_timehist(tmp_path: Path, seed: int) -> None:
    schedule = Schedule(seed)
    rows = sched("timehist", schedule.recording().write(tmp_path, seed=seed)).table("timehist")
    assert [{key: row[key] for key in schedule.rows[0]} for row in rows] == schedule.rows


def test_lost_events_invent_nothing(tmp_path: Path, seed: int) -> None:
    schedule = Schedule(seed)
    path = schedule.recording(bursts=5).write(tmp_path, seed=seed)
    found, truth = published(path), true_spans(schedule)
    assert set(found) < set(truth) and len(found) > len(truth) / 2

    true_rows = {row["time_ns"]: row for row in schedule.rows}
    for row in sched("timehist", path).table("timehist"):
        assert all(row[key] in (value, None) for key, value in true_rows[row["time_ns"]].items())
    totals = schedule.totals(0, schedule.end)
    for row in sched("summary", path).table("threads"):
        assert all(row[f"{use}_ns"] <= totals[row["tid"], use] for use in USES)


@pytest.mark.parametrize("announced", [True, False])
def test_reports_stay_consistent_across_gaps(tmp_path: Path, seed: int, announced: bool) -> None:
    """A silent loss can leave no trace, so the answers need not be true, but they must add up."""
    schedule = Schedule(seed)
    path = schedule.recording(5, announced).write(tmp_path, seed=seed)
    spans, summary = published(path), sched("summary", path)
    waits = tool.keyed(sched("latency", path, "--by", "thread").table("latency"), "tid")
    assert summary.quality["discarded_intervals"] > 0
    for row in summary.table("threads"):
        own = sorted((span for span in spans if span[0] == row["tid"]), key=lambda span: span[2:4])
        assert all(a[2] + a[3] <= b[2] for a, b in zip(own, own[1:]))
        for use in USES:
            assert row[f"{use}_ns"] == sum(span[3] for span in own if span[1] == use)
        assert sum(row[f"{use}_ns"] for use in (*USES, "unknown")) == row["span_ns"]
        assert row["span_ns"] <= schedule.end - schedule.first_seen[row["tid"]]
        finished = [span[3] for span in own if span[1] == "runnable" and not span[4]]
        assert waits[row["tid"]]["total_ns"] == sum(finished)
    for row in sched("timehist", path).table("timehist"):
        assert None in (row["off_ns"], row["delay_ns"]) or row["delay_ns"] <= row["off_ns"]
