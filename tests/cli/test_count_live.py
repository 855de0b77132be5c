"""Counting in the kernel gives what the ring buffer gives, and what the workloads really do."""

import functools
import os
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from support import background, tool
from support.live import inside, needs_tracing
from support.workloads import program

pytestmark = needs_tracing

GETPPID, PWRITE = "syscalls:sys_enter_getppid", "syscalls:sys_enter_pwrite64"
ENTER, EXIT = "raw_syscalls:sys_enter", "raw_syscalls:sys_exit"
EXEC = "sched:sched_process_exec"
A_CPU = max(os.sched_getaffinity(0))

Words = list[tool.Argument]


@functools.cache
def refusal() -> str:
    return tool.run("count", "-e", ENTER, "--way", "kernel", "--", "true", status=(0, 1)).stderr


@pytest.fixture(params=["kernel", "ring"])
def way(request: pytest.FixtureRequest) -> str:
    """Only a lack of the machine's skips a test: a program that it rejects is our fault."""
    if request.param == "kernel" and any(lack in refusal() for lack in ("libbpf", "btf", "map")):
        pytest.skip(refusal())
    return str(request.param)


in_kernel = pytest.mark.parametrize("way", ["kernel"], indirect=True)


def sysc(getppids: int = 100) -> Words:
    return [program("sysc"), getppids, 7, 25, 0, 0]


def count(way: str, words: Words, command: Words) -> tool.Result:
    result = tool.report_on(["count", "--way", way, *words], command)
    assert ("counted_in_kernel" in result.quality) == (way == "kernel") or way == "auto"
    return result


def by(result: tool.Result, key: str, table: str = "counts") -> dict[object, int]:
    return {row[key]: row["count"] for row in result.table(table)}


def attached(way: str, *words: tool.Argument) -> Words:
    return ["count", "--way", way, "--format", "json", *words]


@in_kernel
@pytest.mark.parametrize(
    "words",
    [
        ["-e", ENTER, "--by", "comm"],
        ["-e", "raw_syscalls:*", "--by", "comm,id.syscall"],
        ["-e", ENTER, "--by", "args[2]", "--sum", "args[2]", "--filter", "id == 18"],
        ["-e", EXIT, "--by", "id", "--hist", "ret", "--filter", "id == 257 || id == 18"],
        ["-e", EXIT, "--sum", "ret", "--filter", "ret < 0 && !(id & 4) && id >= 21"],
        ["-e", ENTER, "--hist", "args[0]", "--filter", 'id == 257 && comm ~ "sy*"'],
        ["-e", ENTER, "--filter", 'comm != "sys" && (comm ~ "!x*" || cpu > 9999)'],
        ["-e", EXEC, "--by", "filename,comm", "--filter", 'filename ~ "/*" && filename != "/"'],
        ["-e", f"{GETPPID},{PWRITE}", "--by", "stack,count", "--sum", "count"],
        ["-e", f"{EXEC},sched:sched_process_exit", "--by", "stack,args.comm"],
        ["-e", ENTER, "--by", "comm", "--comm", "other,s?sc"],
    ],
    ids=str,
)
def test_both_ways_and_a_recording_agree(way: str, words: Words, tmp_path: Path) -> None:
    ours, ring = (count(one, words, sysc()).table("counts") for one in (way, "ring"))
    assert ours and ours == ring
    path = tmp_path / "perf.data"
    tool.run("record", "-g", "-o", path, *words[:2], "--", *sysc())
    assert tool.table("counts", "count", *words, "-i", path) == ours


def test_children_count_and_strangers_do_not(way: str) -> None:
    twice = "for i in 1 2; do $0 $@; done; $0 $@ | cat"
    with background.started(*sysc(2 * 10**9)):
        result = count(way, ["-e", GETPPID, "--by", "comm,pid"], ["sh", "-c", twice, *sysc()])
    pids = {int(line["pid"]) for line in tool.truth(result.stderr)}
    assert {r["pid"]: r["count"] for r in result.table("counts") if r["comm"] == "sysc"} == (
        dict.fromkeys(pids, 100)
    )
    assert len(pids) == 3


def test_a_process_with_threads_born_later(way: str) -> None:
    with background.crowd(2, 3, 20) as (crowd, early):
        words = attached(way, "-e", GETPPID, "--by", "tid", "-p", crowd.pid)
        with background.tracing(*words) as ptrace:
            crowd.finish(b"!")
            counts = by(ptrace.finish(), "tid", "count.counts")
    assert list(counts.values()) == [20] * 5 and set(early) < counts.keys()


def test_a_process_with_children_born_later(way: str) -> None:
    with background.started("sh", "-c", "echo; read _; $0 $@; $0 $@; :", *sysc()) as shell:
        shell.line()
        words = attached(way, "-e", GETPPID, "--by", "comm", "-p", shell.pid)
        with background.tracing(*words) as ptrace:
            shell.finish(b"\n")
            assert by(ptrace.finish(), "comm", "count.counts") == {"sysc": 200}


def test_one_thread(way: str) -> None:
    with background.crowd(2, 1, 20) as (crowd, [tid, _]):
        with background.tracing(*attached(way, "-e", GETPPID, "--by", "tid", "-t", tid)) as ptrace:
            crowd.finish(b"!")
            assert by(ptrace.finish(), "tid", "count.counts") == {tid: 20}


def test_one_cpu_and_not_ptrace_itself(way: str) -> None:
    command = ["sh", "-c", f'echo $PPID >&2; exec taskset -c {A_CPU} "$@"', "sh", *sysc()]
    result = count(way, ["-e", ENTER, "--by", "cpu,pid", "-C", A_CPU, "-m", "16M"], command)
    assert {row["cpu"] for row in result.table("counts")} == {A_CPU}
    counts = by(result, "pid")
    assert counts[int(tool.truth(result.stderr)[0]["pid"])] > 132
    assert int(result.stderr.split()[0]) not in counts


def test_a_cgroup(way: str, cgroup: Path) -> None:
    if way == "kernel" and not (cgroup / "cgroup.controllers").exists():
        pytest.skip("BPF knows only the cgroups of version 2")
    words = attached(way, "-e", PWRITE, "--by", "cgroup", "-G", cgroup.name)
    with background.tracing(*words) as ptrace:
        for command in [str(word) for word in sysc()], inside(cgroup, *sysc()):
            subprocess.run(command, check=True, capture_output=True)
        assert by(ptrace.interrupt(), "cgroup", "count.counts") == {f"/{cgroup.name}": 25}


def test_probes_outlive_the_first_child(way: str) -> None:
    event = f"uretprobe:{program('sysc')}:probe_target(doubled=retval:s32)"
    command = ["sh", "-c", "$0 $@; $0 $@ | cat; $0 $@", *sysc()]
    result = count(way, ["-e", event, "--by", "doubled"], command)
    assert by(result, "doubled") == {2 * i: 3 for i in range(7)}


def test_long_strings_are_whole(way: str, tmp_path: Path) -> None:
    folder = tmp_path.joinpath(*["d" * 200] * 10)
    folder.mkdir(parents=True)
    for name in "ab":
        (folder / name).symlink_to("/bin/sh")
    script = f"for name in a b a; do {folder}/$name -c :; done"
    words: Words = ["-e", EXEC, "--by", "filename", "--filter", 'comm != "sh"']
    counts = by(count(way, words, ["sh", "-c", script]), "filename")
    assert counts == {f"{folder}/a": 2, f"{folder}/b": 1}


def test_no_count_is_lost_between_intervals(way: str) -> None:
    command: Words = [program("sysc"), 200_000, 0, 0, 10, 10]
    events = f"{GETPPID},syscalls:sys_enter_clock_nanosleep"
    rows = count(way, ["-e", events, "--interval", "5ms"], command).table("counts")
    totals: Counter[str] = Counter()
    for row in rows:
        totals[row["event"]] += row["count"]
    assert sorted(totals.values()) == [10, 200_000]
    assert [row["count"] for row in rows if row["event"] != GETPPID] == [1] * 10


def test_a_script_flushes_at_its_own_ticks(way: str) -> None:
    script = f"""local calls = pt.count{{ "syscalls:sys_enter_clock_nanosleep", way = "{way}" }}
        pt.every("10ms", function(time) calls:flush(time) end)"""
    result = tool.report_on(["run", "--eval", script], [program("sysc"), 0, 0, 0, 5, 20])
    assert [row["count"] for row in result.table("counts")] == [1] * 5


@in_kernel
def test_a_full_map_is_loss(way: str) -> None:
    event = f"uprobe:{program('sysc')}:probe_target(arg1)"
    command: Words = ["taskset", "-c", A_CPU, *sysc()]
    result = count(way, ["-e", event, "--by", "arg1", "--max-keys", 3], command)
    assert by(result, "arg1") == {0: 1, 1: 1, 2: 1}
    assert result.quality["lost_events"] == 4 and "--max-keys" in result.stderr


@in_kernel
def test_other_tracers_still_see_the_events(way: str) -> None:
    words = attached(way, "-e", PWRITE, "--filter", "count == 98765", "-a")
    with background.tracing(*words) as ptrace:
        assert by(count("ring", ["-e", PWRITE], sysc()), "event") == {PWRITE: 25}
        assert not ptrace.interrupt().table("count.counts")


@in_kernel
@pytest.mark.parametrize(
    "words, reason",
    [
        (["-e", "syscall.call", "--filter", "number == 18"], "not a tracepoint"),
        (["-e", PWRITE, "--filter", 'comm ~ "*ysc"'], "glob"),
        (["-e", PWRITE, "--by", "common_type"], "cannot read 'common_type'"),
        (["-e", PWRITE, "--time", "1,"], "--time"),
    ],
)
def test_the_ring_buffer_takes_over_silently(way: str, words: Words, reason: str) -> None:
    result = count("auto", words, sysc())
    assert [row["count"] for row in result.table("counts")] == [25]
    assert "counted_in_kernel" not in result.quality and "ptrace" not in result.stderr
    assert reason in tool.run("count", "--way", way, *words, "--", "true", status=1).stderr


def test_software_counters_are_not_sampled() -> None:
    command: Words = [program("sysc"), 0, 0, 0, 0, 0]
    [row] = count("auto", ["-e", "page-faults", "--sum", "period"], command).table("counts")
    assert row["count"] == row["sum"] > 20
