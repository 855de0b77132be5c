"""`kmem stat`, `kmem leaks` and the kmem.object event, on real and synthetic recordings."""

import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from support import tool, workloads
from support.live import needs_tracing
from support.synth import KERNEL_TEXT, Recording, Task

A, B = Task(100, "a"), Task(200, "b")
ZERO_SIZE_PTR = 16


def stat(path: Path, *options: tool.Argument) -> tool.Result:
    return tool.report("kmem", "stat", "-i", path, *options)


def sizes(result: tool.Result) -> tuple[int, ...]:
    (row,) = result.table("slab")
    names = "allocations bytes_requested bytes_allocated bytes_freed bytes_live"
    return tuple(row[name] for name in names.split())


def alloc(rec: Recording, time: int, ptr: int, task: Task = A, event: str = "kmalloc") -> None:
    fields = {"call_site": KERNEL_TEXT, "ptr": ptr, "bytes_req": 48, "bytes_alloc": 64}
    rec.event(time, 0, task, f"kmem:{event}", (), **fields)


def free(rec: Recording, time: int, ptr: int, task: Task = A, cpu: int = 0) -> None:
    rec.event(time, cpu, task, "kmem:kfree", ptr=ptr)


def modelled_callers(script: str) -> dict[str, Counter[str]]:
    """Each call site's figures, from the text of `perf script`."""
    callers: dict[str, Counter[str]] = {}
    live: dict[str, tuple[Counter[str], int, str]] = {}
    pattern = r"\[(\d+)\].* kmem:(?:kmalloc|kfree|kmem_cache_\w+): (.*)"
    for cpu, payload in re.findall(pattern, script):
        fields = dict(re.findall(r"(\w+)=(\S+)", payload))
        if fields["ptr"] in live:
            owner, size, first_cpu = live.pop(fields["ptr"])
            owner.update(bytes_live=-size, ping_pong="bytes_req" not in fields and cpu != first_cpu)
        if "bytes_req" in fields:
            size, requested = int(fields["bytes_alloc"]), int(fields["bytes_req"])
            owner = callers.setdefault(fields["call_site"], Counter())
            owner.update(count=1, bytes_requested=requested, bytes_allocated=size, bytes_live=size)
            live[fields["ptr"]] = owner, size, cpu
    return callers


@pytest.mark.parametrize("name", ["kmem.data", "kmem-stacks.data"])
def test_callers_agree_with_a_model(kernel: str, name: str) -> None:
    recording = tool.recorded(kernel, name)
    rows = tool.table("callers", "kmem", "stat", "--slab", "--caller", *recording.args)
    columns = "count bytes_requested bytes_allocated bytes_live ping_pong".split()
    model = modelled_callers(recording.reference("script"))
    assert {row["caller"]: [row[column] for column in columns] for row in rows} == {
        caller: [figures[column] for column in columns] for caller, figures in model.items()
    }


def test_the_workloads_truth(kernel: str) -> None:
    recording = tool.recorded(kernel, "kmem.data")
    result = tool.report("kmem", "stat", "--caller", *recording.args)
    (row,) = [row for row in result.table("callers") if row["caller"].startswith("load_msg+")]
    assert (row["count"], row["bytes_requested"]) == (200, 200 * 648)
    assert (row["bytes_allocated"], row["bytes_live"]) == (200 * 1024, 50 * 1024)
    assert row["fragmentation"] == pytest.approx(100 * (1 - 648 / 1024), abs=0.01)

    count, _, allocated, freed, live = sizes(result)
    checks = recording.checks()
    assert count == sum(map(int, re.findall(r"'(?:kmalloc|kmem_cache_alloc)': (\d+)", checks)))
    assert f", {live} bytes" in checks and freed == allocated - live


def test_summary_has_perfs_lines(kernel: str) -> None:
    def summary(text: str) -> dict[str, str]:
        return dict(re.findall(r"^(\w[\w ]*): +(\S+)", text.split("SUMMARY")[1], re.MULTILINE))

    recording = tool.recorded(kernel, "kmem.data")
    result = tool.run("kmem", "stat", "-i", recording.path)
    ours, perfs = summary(result.stdout), summary(recording.reference("slab"))
    assert list(ours)[:7] == list(perfs)
    for label in perfs:
        if re.match("Total bytes (requested|allocated|wasted)", label):
            assert ours[label] == perfs[label]
    assert "kallsyms" not in result.stderr  # no symbol was needed


def test_odd_events_are_counted_apart(tmp_path: Path) -> None:
    rec = Recording()
    alloc(rec, 10, 0x1000)
    free(rec, 20, 0x1000, cpu=1)
    free(rec, 30, 0x1000)  # unmatched
    alloc(rec, 40, 0)  # failed
    alloc(rec, 50, ZERO_SIZE_PTR)
    free(rec, 60, ZERO_SIZE_PTR)
    free(rec, 70, 0)
    alloc(rec, 80, 0x2000)  # its free is not seen
    alloc(rec, 90, 0x2000)
    result = stat(rec.write(tmp_path))
    assert sizes(result) == (3, 144, 192, 128, 64)
    assert result.table("slab")[0]["ping_pong"] == 1
    assert result.table("slab")[0]["bytes_freed_unseen"] == 64
    for counter in ("unmatched_frees", "failed_allocations", "frees_not_seen"):
        assert result.quality[counter] == 1


def test_many_live_objects(tmp_path: Path) -> None:
    rec = Recording()
    for number in range(1, 3001):
        alloc(rec, number, number << 6)
    for number in range(1, 1001):
        free(rec, 4000 + 2 * number, number << 6)
        alloc(rec, 4001 + 2 * number, (1000 + number) << 6)
    result = stat(rec.write(tmp_path))
    assert sizes(result) == (4000, 4000 * 48, 4000 * 64, 2000 * 64, 2000 * 64)
    assert result.quality["frees_not_seen"] == 1000


def test_node_events_of_older_kernels(tmp_path: Path) -> None:
    rec = Recording("kmem:kfree")
    events = ["kmalloc", "kmalloc_node", "kmem_cache_alloc", "kmem_cache_alloc_node"]
    for number, event in enumerate(events, 1):
        alloc(rec, number, number << 12, event=event)
    result = stat(rec.write(tmp_path))
    assert sizes(result) == (4, 192, 256, 0, 256)
    assert "lacks kmem:kmem_cache_free" in result.stderr


def test_32_bit_kernel(tmp_path: Path) -> None:
    rec = Recording()
    rec.define("kmem:kmalloc", "u32 call_site; u32 ptr; u32 bytes_req; u32 bytes_alloc")
    rec.define("kmem:kfree", "u32 call_site; u32 ptr")
    alloc(rec, 10, 0xC0001000)
    alloc(rec, 20, 0xC0002000)
    free(rec, 30, 0xC0001000)
    assert sizes(stat(rec.write(tmp_path))) == (2, 96, 128, 64, 64)


def test_selection_picks_allocations(tmp_path: Path) -> None:
    rec = Recording()
    alloc(rec, 100, 0x1000, A)
    alloc(rec, 200, 0x2000, B)
    rec.comm(250, 0, Task(100, "renamed"))
    free(rec, 300, 0x1000, B)
    path = rec.write(tmp_path)
    for selection in (["--pid", "100"], ["--comm", "a"], ["--time", "50ns,150ns"]):
        assert sizes(stat(path, *selection)) == (1, 48, 64, 64, 0)
    assert sizes(stat(path, "--time", "150ns,400ns")) == (1, 48, 64, 0, 64)


def test_what_seems_live_is_qualified(tmp_path: Path) -> None:
    rec = Recording("kmem:kfree", system_wide=False)
    alloc(rec, 100, 0x1000)
    rec.lost(200, 0, 5)
    alloc(rec, 300, 0x2000)
    alloc(rec, 400, 0x3000)
    result = stat(rec.write(tmp_path))
    assert result.quality["doubtful_live_objects"] == 1
    assert "free not seen" in result.stderr


def test_object_fields(tmp_path: Path) -> None:
    rec = Recording()
    alloc(rec, 100, 0x1000, event="kmem_cache_alloc")
    rec.event(170, 2, B, "kmem:kmem_cache_free", ptr=0x1000, name="dentry")
    code = """require("ptrace").on("kmem.object", function(e, o)
        print(e.comm, e.cpu, o.start, o.duration, o.open, o.address, o.cache, o.free_cpu) end)"""
    result = tool.run("run", "--eval", code, "-i", rec.write(tmp_path))
    assert result.lines[0].split() == "a 0 100 70 false 4096 dentry 2".split()


def test_empty_and_unsuitable_recordings(tmp_path: Path) -> None:
    empty = stat(Recording("kmem:kmalloc", "kmem:kfree").write(tmp_path), "--caller")
    assert sizes(empty) == (0, 0, 0, 0, 0)
    assert empty.table("slab")[0]["fragmentation"] is None
    result = tool.run("kmem", "stat", "-i", Recording().write(tmp_path), status=1)
    assert "kmem:kmalloc" in result.stderr and "ptrace record" in result.stderr


@pytest.mark.parametrize(
    "options, table",
    [(["--alloc"], "addresses"), (["--by", "gfp"], "gfp")]
    + [(["--by", key], f"{key}s") for key in ("cache", "task", "comm", "stack")],
)
def test_breakdowns_sum_to_the_total(kernel: str, options: list[str], table: str) -> None:
    recording = tool.recorded(kernel, "kmem-stacks.data")
    result = tool.report("kmem", "stat", *options, *recording.args)
    count, _, allocated, _, live = sizes(result)
    columns = "count", "bytes_allocated", "bytes_live"
    assert [sum(row[c] for row in result.table(table)) for c in columns] == [count, allocated, live]
    assert table != "gfp" or "GFP_KERNEL" in tool.keyed(result.table(table), "gfp")
    assert result.table(table)[0]["count"] >= (1 if table == "addresses" else 200)


def test_rows_by_cache_and_task(tmp_path: Path) -> None:
    rec = Recording()
    alloc(rec, 10, 0x1000, A, "kmem_cache_alloc")
    alloc(rec, 20, 0x2000, B)
    rec.event(30, 0, B, "kmem:kmem_cache_free", ptr=0x1000, name="dentry")
    rec.exit(40, 0, B)
    rec.fork(50, 0, A, B)  # another task, with the same tid
    alloc(rec, 60, 0x3000, B)
    path = rec.write(tmp_path)
    caches = stat(path, "--by", "cache").table("caches")
    assert [(row["cache"], row["count"]) for row in caches] == [(None, 2), ("dentry", 1)]
    tasks = stat(path, "--by", "task", "--live").table("tasks")
    assert sorted((row["tid"], row["comm"]) for row in tasks) == [(200, "a"), (200, "b")]


@pytest.mark.parametrize("name", ["kmem.data", "kmem-stacks.data"])
def test_the_workloads_leak(kernel: str, name: str) -> None:
    recording = tool.recorded(kernel, name)
    result = tool.report("kmem", "leaks", *recording.args)
    top = result.table("leaks")[0]
    assert top["caller"].startswith("load_msg+")
    assert (top["count"], top["bytes_live"]) == (50, 50 * 1024)
    assert "do_msgsnd" in top["stack"]
    assert top["doubtful"] == 50 * ("free not seen" in result.stderr)
    live = tool.table("callers", "kmem", "stat", "--live", *recording.args)[0]
    assert (live["caller"], live["count"]) == (top["caller"], 50)


def test_leaks_have_ages_and_doubts(tmp_path: Path) -> None:
    rec = Recording()
    free(rec, 50, 0x9000)  # allocated before the recording
    alloc(rec, 100, 0x1000)
    rec.lost(200, 0, 5)
    alloc(rec, 300, 0x2000)
    alloc(rec, 400, 0x3000)
    alloc(rec, 900, 0x3000)
    free(rec, 1000, 0x9000)
    path = rec.write(tmp_path)
    columns = "count bytes_live oldest_ns youngest_ns doubtful".split()
    for age, expected in (("0", [3, 192, 900, 100, 1]), ("500ns", [2, 128, 900, 700, 1])):
        (row,) = tool.table("leaks", "kmem", "leaks", "--min-age", age, "-i", path)
        assert [row[column] for column in columns] == expected
        assert row["caller"] and row["stack"] is None
    empty = Recording("kmem:kmalloc", "kmem:kfree").write(tmp_path)
    assert tool.table("leaks", "kmem", "leaks", "-i", empty) == []


@needs_tracing
def test_live() -> None:
    handlers = "kmem.stat --slab --page --caller kmem.leaks".split()
    workload: list[tool.Argument] = [workloads.program("kmem"), 20, 15, 600, 512]
    result = tool.run("run", *handlers, "--format", "json", "--", *workload)
    subprocess.run(["ipcrm", "-q", tool.truth(result.stderr)[0]["queue"]], check=True)
    if result.quality["lost_events"]:
        pytest.skip("the machine is too busy to trace every free")

    def messages(table: str) -> tool.Row:
        (row,) = [row for row in result.table(table) if row["caller"].startswith("load_msg+")]
        return row

    assert messages("kmem.stat.callers")["count"] == 20
    assert messages("kmem.leaks.leaks")["count"] == 5
    assert "free not seen" not in result.stderr
    touched = result.table("kmem.stat.page_callers")[0]
    assert touched["count"] >= 512 and touched["migrate_type"] == "movable"
    assert re.search("anon|fault|pte|prealloc", touched["caller"])
