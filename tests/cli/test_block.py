"""block.request, and the scripts that show it."""

import re
from collections import Counter
from pathlib import Path

import pytest
from support import tool
from support.synth import IDLE, Recording, Task

WRITER, OTHER, WORKER = Task(100, "writer"), Task(200, "other"), Task(9, "kworker/0:1H")
FIELDS = "dev_t dev; sector_t sector; unsigned int nr_sector; int error; char rwbs[8]"
Step = tuple[int, Task, str, int, int]


def requests(tmp_path: Path, *steps: Step, lost_at: int = 0) -> tool.Result:
    """Each step is a time, a task, an event, and the sector and length of a write."""
    rec = Recording()
    for name in sorted({"rq_issue", "rq_complete", *(step[2] for step in steps)}):
        rec.define(f"block:block_{name}", FIELDS)
    for time, task, name, sector, length in steps:
        if time > lost_at > 0:
            rec.lost(lost_at, 0, 1)
            lost_at = 0
        event = f"block:block_{name}"
        rec.event(
            time, 0, task, event, dev=259 << 20 | 300, sector=sector, nr_sector=length, rwbs="W"
        )
    return tool.report("run", "iosnoop", "-i", rec.write(tmp_path))


def brief(result: tool.Result) -> list[tuple[str, int, int, int]]:
    return [(r["comm"], r["sector"], r["bytes"], r["latency_ns"]) for r in result.table("requests")]


@pytest.mark.parametrize("kernel", tool.KERNELS)
def test_requests_belong_to_their_submitter(kernel: str) -> None:
    recorded = tool.recorded(kernel, "block.data")
    result = tool.report("run", "iosnoop", *recorded.args)
    rows = result.table("requests")
    assert Counter((r["comm"], r["type"], r["device"], r["bytes"]) for r in rows) == {
        ("blk", "WS", "254,0", 4096): 64,
        (None, "FF", "254,0", 0): 1,  # only a worker's issue was recorded
        ("blk", "RS", "254,0", 16384): 32,
    }
    assert [row["sector"] for row in rows[:64]] == [256 * i for i in range(64)]
    assert not result.quality["discarded_intervals"]


@pytest.mark.parametrize("kernel", tool.KERNELS)
def test_histograms(kernel: str) -> None:
    args = tool.recorded(kernel, "block.data").args
    sizes = tool.table("sizes", "run", "bitesize", *args)
    assert {(r["comm"], r["low_bytes"]): r["count"] for r in sizes if r["count"]} == {
        ("blk", 4096): 64,
        ("blk", 16384): 32,
    }
    text = tool.run("script", *args, "--ns").stdout
    times = [
        int(s + ns) for s, ns in re.findall(r"(\d+)\.(\d{9}): +\S+(?:issue|complete).* RS", text)
    ]
    expected = Counter(1 << (b - a).bit_length() - 1 for a, b in zip(times[::2], times[1::2]))
    rows = tool.table("latency", "run", "iolatency", "--operation", "read", "-d", "254,0", *args)
    assert {r["low_ns"]: r["count"] for r in rows if r["count"]} == expected
    assert expected.total() == 32


def test_front_merge_requeue_and_partial_completion(tmp_path: Path) -> None:
    result = requests(
        tmp_path,
        (10, WRITER, "getrq", 16, 8),
        (20, OTHER, "bio_frontmerge", 8, 8),
        (30, WORKER, "rq_issue", 8, 16),
        (40, WORKER, "rq_requeue", 8, 16),
        (45, WORKER, "rq_insert", 8, 16),
        (50, OTHER, "rq_issue", 8, 16),
        (60, IDLE, "rq_complete", 8, 4),
        (90, IDLE, "rq_complete", 12, 12),
    )
    assert brief(result) == [("writer", 8, 8192, 40)]
    assert result.table("requests")[0]["device"] == "259,300"


def test_two_requests_for_one_sector(tmp_path: Path) -> None:
    result = requests(
        tmp_path,
        (10, WRITER, "rq_issue", 8, 8),
        (20, OTHER, "rq_issue", 8, 8),
        (50, IDLE, "rq_complete", 8, 8),
        (90, IDLE, "rq_complete", 8, 8),
        (95, IDLE, "rq_complete", 64, 8),
        (99, WRITER, "rq_issue", 8, 8),
    )
    assert brief(result) == [("writer", 8, 4096, 40), ("other", 8, 4096, 70)]


def test_nothing_is_paired_across_lost_events(tmp_path: Path) -> None:
    result = requests(
        tmp_path,
        (10, WRITER, "rq_issue", 8, 8),
        (50, OTHER, "rq_issue", 8, 8),
        (70, IDLE, "rq_complete", 8, 8),
        lost_at=30,
    )
    assert brief(result) == [("other", 8, 4096, 20)]
    assert result.quality["discarded_intervals"] == 1


def test_a_missed_completion_does_not_lengthen_later_requests(tmp_path: Path) -> None:
    result = requests(
        tmp_path,
        (10, WRITER, "rq_issue", 8, 8),
        (20, OTHER, "rq_issue", 64, 8),
        (30, IDLE, "rq_complete", 64, 8),
        (900, OTHER, "rq_issue", 8, 8),
        (905, IDLE, "rq_complete", 8, 8),
    )
    assert brief(result) == [("other", 64, 4096, 10), ("other", 8, 4096, 5)]
