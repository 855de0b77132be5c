"""`kmem stat --page` and the kmem.page event."""

import random
import re
from collections import Counter
from pathlib import Path

import pytest
from support import tool
from support.perfdata import header_string
from support.synth import Feature, Recording, Task

A = Task(100, "a")
PAGE = 4096
ALLOC, FREE = "kmem:mm_page_alloc", "kmem:mm_page_free"
PERF_LINE = r"^(Total [\w +-]*\w) *: +(\d+) +\[ +(\d+) KB"


def recording(frame: str = "unsigned long pfn") -> Recording:
    rec = Recording()
    rec.define(ALLOC, f"{frame}; unsigned int order; unsigned long gfp_flags; int migratetype")
    rec.define(FREE, f"{frame}; unsigned int order")
    return rec


def stat(path: Path, *options: tool.Argument) -> tool.Result:
    return tool.report("kmem", "stat", "-i", path, *options)


def figures(result: tool.Result, names: str) -> list[int]:
    return [result.table("page")[0][name] for name in names.split()]


@pytest.mark.parametrize("name", ["kmem.data", "kmem-stacks.data"])
def test_summary_is_perfs(kernel: str, name: str) -> None:
    recorded = tool.recorded(kernel, name)
    ours = tool.run("kmem", "--page", "stat", "-i", recorded.path).stdout
    perfs = re.findall(PERF_LINE, recorded.reference("page"), re.MULTILINE)
    assert len(perfs) == 6 and re.findall(PERF_LINE, ours, re.MULTILINE) == perfs


def test_orders_and_flags_agree_with_the_events(kernel: str) -> None:
    """perf's report swaps movable and reclaimable; its `script` shows the numbers."""
    recorded = tool.recorded(kernel, "kmem.data")
    pattern = r"mm_page_alloc: .* order=(\d+) migratetype=(\d) gfp_flags=(\S+)"
    names = ["unmovable", "movable", "reclaimable"]
    events = re.findall(pattern, recorded.reference("script"))
    result = stat(recorded.path, "--page", "--by", "gfp")
    assert {(r["order"], r["migrate_type"]): r["count"] for r in result.table("page_orders")} == (
        Counter((int(order), names[int(kind)]) for order, kind, _ in events)
    )
    by_flags = {row["gfp"]: row["count"] for row in result.table("page_gfp")}
    assert by_flags == Counter(flags for _, _, flags in events)


def test_the_workloads_pages(kernel: str) -> None:
    recorded = tool.recorded(kernel, "kmem.data")
    pid = int(recorded.truth()[0]["pid"])
    tasks = tool.keyed(stat(recorded.path, "--page", "--by", "task").table("page_tasks"), "tid")
    assert f"page allocs by pid {tasks[pid]['count']};" in recorded.checks()
    top = stat(recorded.path, "--page", "--pid", pid).table("page_orders")[0]
    assert (top["order"], top["migrate_type"]) == (0, "movable") and top["count"] >= 512


def test_callers_lie_outside_the_allocator(kernel: str) -> None:
    command = ["kmem", "stat", "--page", "--caller"]
    rows = tool.table("page_callers", *command, *tool.recorded(kernel, "kmem-stacks.data").args)
    faulting = {"6.1": "__handle_mm_fault+", "6.12": "do_anonymous_page+"}[kernel]
    assert rows[0]["caller"].startswith(faulting) and rows[0]["count"] == 523
    assert not [row for row in rows if re.search("alloc_pages|folio_alloc", row["caller"])]


def test_odd_events(tmp_path: Path) -> None:
    rec = recording()
    rec.define("kmem:mm_page_free_batched", "unsigned long pfn")
    rec.event(10, 0, A, ALLOC, pfn=8)
    rec.event(20, 0, A, FREE, pfn=8)
    rec.event(21, 0, A, "kmem:mm_page_free_batched", pfn=8)
    rec.event(30, 0, A, ALLOC, pfn=-1, order=3)
    rec.event(40, 0, A, FREE, pfn=16, order=1)
    rec.event(50, 0, A, ALLOC, pfn=0, order=60)
    result = stat(rec.write(tmp_path), "--caller")  # pages, as there is nothing else
    assert [row["caller"] for row in result.table("page_callers")] == [None]
    assert figures(result, "allocations frees freed live unmatched failed") == [1, 2, 1, 0, 1, 1]
    assert figures(result, "bytes_unmatched bytes_failed") == [2 * PAGE, 8 * PAGE]
    assert result.quality["oversized_page_events"] == 1


@pytest.mark.parametrize("seed", range(4))
def test_overlapping_blocks_agree_with_a_model_of_frames(tmp_path: Path, seed: int) -> None:
    rng, rec = random.Random(seed), recording()
    live: set[int] = set()
    allocations = allocated = 0
    for time in range(1, 600):
        order = rng.choice([0, 0, 0, 1, 2, 3, 6, 9])
        pfn = rng.randrange(4096) >> order << order
        frames = set(range(pfn, pfn + 2**order))
        allocating = rng.random() < 0.5
        rec.event(time, 0, A, ALLOC if allocating else FREE, pfn=pfn, order=order)
        live = live | frames if allocating else live - frames
        allocations += allocating
        allocated += allocating * len(frames)
    found = figures(stat(rec.write(tmp_path)), "allocations bytes_allocated bytes_live")
    assert found == [allocations, allocated * PAGE, len(live) * PAGE]


def test_a_split_block_is_published_in_parts(tmp_path: Path) -> None:
    rec = recording()
    rec.event(100, 0, A, ALLOC, pfn=16, order=2, migratetype=1)
    rec.event(130, 1, A, FREE, pfn=19)
    rec.event(200, 1, A, FREE, pfn=99)
    code = """require("ptrace").on("kmem.page", function(e, p)
        print(p.address, p.bytes_allocated, p.duration, p.open, p.tail, p.order, p.migrate_type)
    end)"""
    lines = tool.run("run", "--eval", code, "-i", rec.write(tmp_path)).lines[:3]
    assert sorted(" ".join(line.split()) for line in lines) == [
        "16 8192 100 true false 2 movable",
        "18 4096 100 true true 2 movable",
        "19 4096 30 false true 2 movable",
    ]


def test_an_old_kernel(tmp_path: Path) -> None:
    rec = recording("struct page * page")
    rec.features[Feature.OSRELEASE] = header_string("3.10.0-1160.el7.x86_64")
    rec.event(10, 0, A, ALLOC, page=0xFFFFEA0000000000, order=9, migratetype=2)
    rec.event(20, 0, A, ALLOC, page=0xFFFFEA0000000040, migratetype=1)
    rec.event(30, 0, A, ALLOC, page=0)
    rec.event(40, 0, A, FREE, page=0xFFFFEA0000000040)
    result = stat(rec.write(tmp_path))
    assert figures(result, "allocations failed bytes_live") == [2, 1, 512 * PAGE]
    assert [row["migrate_type"] for row in result.table("page_orders")] == [
        "movable",
        "reclaimable",
    ]


def test_empty_and_unsuitable_recordings(tmp_path: Path) -> None:
    path = recording().write(tmp_path)
    assert figures(stat(path, "--caller", "--alloc"), "allocations frees") == [0, 0]
    assert tool.table("page_leaks", "kmem", "leaks", "-i", path) == []
    assert "--slab" in tool.run("kmem", "stat", "--by", "cache", "-i", path, status=2).stderr
    path = Recording("kmem:kmalloc", "kmem:kfree").write(tmp_path)
    assert ALLOC in tool.run("kmem", "stat", "--page", "-i", path, status=1).stderr
