"""`sched timehist`, `summary` and `map`, and the worst waits of `sched latency`."""

import csv
import re
from pathlib import Path

import pytest
from support import tool
from support.live import needs_tracing
from support.synth import HARDIRQ, IDLE, Recording, Task

A, B, C = Task(100, "a"), Task(200, "b"), Task(300, "c")
TABLES = {"latency": "latency", "timehist": "timehist", "summary": "threads", "map": "map"}
TIMES = "running_ns runnable_ns sleeping_ns blocked_ns unknown_ns"


def rows(command: str, path: Path, *options: tool.Argument, table: str = "") -> list[tool.Row]:
    return tool.table(table or TABLES[command], "sched", command, "-i", path, *options)


def pick(table: list[tool.Row], columns: str) -> list[tuple[object, ...]]:
    return [tuple(row[column] for column in columns.split()) for row in table]


def migrate(rec: Recording, time: int, by: Task, task: Task, source: int, target: int) -> None:
    event = "sched:sched_migrate_task"
    rec.event(
        time, source, by, event, comm=task.comm, pid=task.tid, orig_cpu=source, dest_cpu=target
    )


@pytest.fixture
def scene(tmp_path: Path) -> Path:
    """It starts and ends in the middle of runs and waits."""
    rec = Recording()
    rec.waking(100, 0, B, A)
    rec.switch(110, 0, A, B, "R+")
    rec.waking(120, 0, C, flags=HARDIRQ)
    rec.switch(190, 0, B, C, "D")
    migrate(rec, 195, C, A, 0, 1)
    rec.switch(200, 1, IDLE, A)
    rec.switch(260, 1, A, IDLE, "R")
    return rec.write(tmp_path)


# Real recordings.


@pytest.mark.parametrize("name", ["sched-chain", "offcpu-chain", "fmt-pipe", "fmt-pipe-zstd"])
def test_chain_sleeps_as_it_measured(kernel: str, name: str) -> None:
    recording = tool.recorded(kernel, f"{name}.data")
    threads = tool.keyed(rows("summary", recording.path), "tid")
    waits = tool.keyed(rows("latency", recording.path, "--by", "thread"), "tid")
    history = rows("timehist", recording.path, "-w")
    truth = {each["name"]: each for each in recording.truth("chain")}
    assert len(truth) == 3
    for each in truth.values():
        tid = int(each["pid"])
        asleep = threads[tid]["sleeping_ns"] + threads[tid]["blocked_ns"]
        assert asleep == pytest.approx(int(each["waited_ns"]), rel=0.08)
        own = [row for row in history if row["tid"] == tid and row["event"] == "switch"]
        assert len(own) == threads[tid]["switches"] >= waits[tid]["count"] >= 10
    for waker, woken in (("backend", "frontend"), ("frontend", "client")):
        link = int(truth[waker]["pid"]), "wakeup", int(truth[woken]["pid"])
        assert 10 <= pick(history, "tid event target_tid").count(link) <= 12


def test_spinners_are_delayed_after_preemption(kernel: str) -> None:
    recording = tool.recorded(kernel, "sched-spin.data")
    threads = tool.keyed(rows("summary", recording.path), "tid")
    history = rows("timehist", recording.path)
    spinners = re.findall(r"pid (\d+): run \S+/(\S+) ms, runq \S+/(\S+) ms", recording.checks())
    assert len(spinners) == 6
    for tid, run, delay in spinners:
        own = [row for row in history if row["tid"] == int(tid)]
        times = [sum(row[key] or 0 for row in own) for key in ("run_ns", "delay_ns")]
        assert times == pytest.approx([float(run) * 1e6, float(delay) * 1e6], abs=51_000)
        assert times == [threads[int(tid)][key] for key in ("running_ns", "runnable_ns")]
    for row in rows("latency", recording.path, "--comm", "spinner*", table="worst_waits"):
        assert row["instead_comm"].startswith("spin") and row["instead_tid"] != row["tid"]


@pytest.mark.parametrize("name", ["sched-names", "sched-spin", "fmt-pipe"])
def test_switches_are_those_that_perf_decodes(kernel: str, name: str) -> None:
    recording = tool.recorded(kernel, f"{name}.data")
    pattern = r"prev_pid=(\d+) prev_prio=\S+ prev_state=(\S+) ==> .*?next_pid=(\d+) next_prio"
    found = re.findall(pattern, recording.reference("script"), re.DOTALL)
    history = rows("timehist", recording.path, "-n", "--state")
    assert pick(history, "tid state next_tid") == [(int(p), s, int(n)) for p, s, n in found]
    assert pick(rows("map", recording.path), "prev_tid tid") == pick(history, "tid next_tid")


def test_names_and_reused_pids(kernel: str) -> None:
    recording = tool.recorded(kernel, "sched-names.data")

    def named(*kinds: str) -> list[tuple[int, str]]:
        return [
            (int(each["tid"]), bytes.fromhex(each["comm_hex"]).decode(errors="backslashreplace"))
            for kind in kinds
            for each in recording.truth(kind)
        ]

    everyone = named("thread", "rename", "exec", "reuse")
    assert len(everyone) == 28
    assert set(everyone) <= set(pick(rows("timehist", recording.path), "tid comm"))
    for table in rows("summary", recording.path), rows("latency", recording.path, "--by=thread"):
        last_names = pick(table, "tid comm")
        for task in [*named("thread", "reuse"), named("rename")[1], named("exec")[1]]:
            assert last_names.count(task) == 1
    for command in TABLES:
        text = tool.run("sched", command, "-i", recording.path, "--top", 0).raw.decode()
        assert "new\\x0aline" in text


def test_stacks_begin_at_the_scheduler_s_caller(kernel: str) -> None:
    recording = tool.recorded(kernel, "offcpu-chain.data")
    options = *recording.symbols, "--comm", "backend", "--max-stack", 2
    stacks = [row["stack"] for row in rows("timehist", recording.path, *options)]
    assert stacks.count(["hrtimer_nanosleep", "do_nanosleep"]) == 10
    text = tool.run("sched", "timehist", "-i", recording.path, *options).stdout
    assert text.count("do_nanosleep <- hrtimer_nanosleep\n") == 10
    assert "stack" not in rows("timehist", recording.path, "--no-call-graph")[0]


# Synthetic recordings.


def test_timehist_leaves_the_unseen_unknown(scene: Path) -> None:
    assert pick(rows("timehist", scene), "time_ns tid off_ns delay_ns run_ns state") == [
        (110, 100, None, None, None, "R+"),
        (190, 200, None, 10, 80, "D"),
        (200, 0, None, None, None, "R"),
        (260, 100, 90, 90, 60, "R"),
    ]
    last = tool.run("sched", "timehist", "-i", scene).lines[5]
    assert last.split() == "0.000000 1 100 a 90 ns 90 ns 60 ns R".split()


def test_timehist_wakeups_migrations_and_selection(scene: Path) -> None:
    deeds = [row for row in rows("timehist", scene, "-wM") if row["event"] != "switch"]
    assert pick(deeds, "event tid target_comm from_cpu to_cpu") == [
        ("wakeup", 100, "b", None, None),
        ("irq_wakeup", 200, "c", None, None),
        ("migration", 300, "a", 0, 1),
    ]
    assert "moved a[100] from cpu 0 to 1" in tool.run("sched", "timehist", "-Mi", scene).stdout
    assert pick(rows("timehist", scene, "-w", "-t", 300), "time_ns") == [(120,)]
    assert pick(rows("timehist", scene, "--time", "150ns,160ns"), "run_ns") == [(80,)]
    assert pick(rows("timehist", scene, "-I"), "time_ns") == [(200,), (260,)]


def test_summary(scene: Path) -> None:
    threads = rows("summary", scene)
    assert pick(threads, f"tid {TIMES} switches preemptions migrations") == [
        (200, 80, 10, 0, 70, 0, 1, 0, 0),
        (300, 70, 70, 0, 0, 0, 0, 0, 0),
        (100, 60, 90, 0, 0, 0, 2, 2, 1),
    ]
    cpus = rows("summary", scene, table="cpus")
    assert pick(cpus, "cpu busy_ns idle_ns unknown_ns") == [(0, 150, 0, 10), (1, 60, 0, 100)]
    assert pick(rows("summary", scene, "--cpu", 1), "tid") == [(100,)]
    for flag, tables in ("-s", ["threads", "cpus"]), ("-S", ["timehist", "threads", "cpus"]):
        found = tool.report("sched", "timehist", flag, "-i", scene).json()["tables"]
        assert list(found) == tables and found["threads"] == threads


def test_map_shows_the_bank_that_switches(tmp_path: Path) -> None:
    rec = Recording(cpus=40)
    rec.switch(100, 0, IDLE, A)
    rec.switch(200, 2, IDLE, B)
    rec.switch(300, 33, IDLE, C)
    rec.switch(400, 0, A, IDLE, "S")
    rec.lost(450, 2, 3)
    rec.switch(500, 1, IDLE, A)
    lines = tool.run("sched", "map", "-i", rec.write(tmp_path)).lines[2:7]
    drawn = [" ".join(line.split()[5:]) for line in lines]
    assert drawn[:3] == ["0: *A0", "0: A0 ? *B0", "32: ? *C0"]
    assert drawn[4] == "0: . *A0" + " ?" * 14


def test_who_ran_instead_is_not_merely_the_last(scene: Path) -> None:
    columns = "waited_ns tid cause waker_comm instead_comm instead_ns"
    assert pick(rows("latency", scene, table="worst_waits"), columns) == [
        (90, 100, "preempted", None, "b", 80),  # on the CPU that it was moved from
        (70, 300, "interrupt", None, "b", 70),
        (10, 200, "woken", "a", "a", 10),
    ]


@pytest.mark.parametrize("hog_first, expected", [(False, 300), (True, None)])
def test_a_wait_longer_than_the_history(tmp_path: Path, hog_first: bool, expected: int) -> None:
    rec = Recording()
    rec.switch(1, 0, A, C, "R")
    time = 10**6 if hog_first else 2
    for turn in range(17_000):
        rec.switch(time + turn, 0, *((C, B) if turn % 2 == 0 else (B, C)), "R")
    rec.switch(10**6 + 20_000, 0, C, A, "S")
    worst = rows("latency", rec.write(tmp_path), "--tid", 100, table="worst_waits")
    assert pick(worst, "instead_tid") == [(expected,)]


def test_latency_options(tmp_path: Path) -> None:
    rec = Recording()
    rec.waking(100, 0, A)
    rec.switch(150, 0, IDLE, A)
    command = "sched", "latency", "-i", rec.write(tmp_path)
    text = tool.run(*command).stdout
    assert "longest" in text and "Still waiting" not in text
    assert "longest" not in tool.run(*command, "--worst", 0).stdout
    assert "0 to 1000" in tool.run(*command, "--worst", 1001, status=2).stderr
    assert tool.table("histogram", *command, "--hist") == [
        {"low_ns": 32, "high_ns": 64, "count": 1}
    ]
    assert "--all-cgroups" in tool.run(*command, "--by", "cgroup").stderr


@pytest.mark.parametrize("command", TABLES)
def test_edges_of_recordings(scene: Path, tmp_path: Path, command: str) -> None:
    assert rows(command, scene, "--time", "5,6") == []
    lines = tool.run("sched", command, "-i", scene, "--format", "csv").lines
    header = next(csv.reader(line for line in lines if not line.startswith("#")))
    assert header == list(rows(command, scene)[0])
    assert rows(command, Recording("sched:sched_switch").write(tmp_path / "empty")) == []
    unsuitable = Recording().write(tmp_path / "other")
    assert "sched:sched_switch" in tool.run("sched", command, "-i", unsuitable, status=1).stderr


@needs_tracing
@pytest.mark.parametrize("command", TABLES)
def test_live(command: str) -> None:
    result = tool.run("sched", command, "--format", "json", "--", "sleep", "0.1")
    own = [row for row in result.table(TABLES[command]) if row["comm"] == "sleep"]
    assert own
    if command == "summary":
        assert own[0]["sleeping_ns"] + own[0]["unknown_ns"] > 90_000_000
