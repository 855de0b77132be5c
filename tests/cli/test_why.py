"""`ptrace why`: critical paths, against the workloads' truth and schedules with known answers."""

import random
from collections import Counter
from pathlib import Path

import pytest
from support import live, tool, workloads
from support.synth import HARDIRQ, IDLE, KERNEL_TEXT, SOFTIRQ, Recording, Task

CLIENT, SERVER = Task(100, "client"), Task(101, "server")


def path_of(report: tool.Result) -> dict[tuple[str, str], int]:
    return {(row["comm"], row["state"]): row["total_ns"] for row in report.table("path")}


def call(rec: Recording, flags: int = 0, stack: list[int] | None = None) -> Recording:
    """The client sleeps from 2000 to 8000, while the server sleeps from 3000 to 7000."""
    rec.switch(1000, 0, IDLE, CLIENT)
    rec.switch(1100, 1, IDLE, SERVER)
    rec.switch(2000, 0, CLIENT, IDLE, "S")
    rec.switch(3000, 1, SERVER, IDLE, "D")
    rec.waking(7000, 1, SERVER, flags=HARDIRQ)
    rec.switch(7500, 1, IDLE, SERVER)
    rec.waking(8000, 1, CLIENT, flags=flags, stack=stack or [])
    rec.switch(8100, 0, IDLE, CLIENT)
    rec.switch(9000, 0, CLIENT, IDLE, "Z")
    return rec


@pytest.mark.parametrize("kernel", tool.KERNELS)
def test_chain_ends_at_the_backends_timer(kernel: str) -> None:
    recorded = tool.recorded(kernel, "offcpu-chain.data")
    report = tool.report("why", "client", *recorded.args)
    path, truth = path_of(report), tool.keyed(recorded.truth("chain"), "name")
    assert path["backend", "sleeping"] == pytest.approx(int(truth["backend"]["waited_ns"]), 0.03)
    assert [
        (row["comm"], row["waker_comm"], row["cause"]) for row in report.table("tree")[1:4]
    ] == [
        ("client", "frontend", "task"),
        ("frontend", "backend", "task"),
        ("backend", None, "timer"),
    ]
    assert sum(path.values()) == report.table("tree")[0]["total_ns"]
    if kernel == "6.12":
        assert round(path["backend", "sleeping"] / 1e6) == 504
        assert round(sum(path.values()) / 1e6) == 602


@live.needs_tracing
@pytest.mark.parametrize("transport", ["tcp", "futex"])
def test_live_chain(transport: str) -> None:
    report = tool.report_on(["why", "client"], [workloads.program("relay"), transport, 10, 20])
    slept = int(tool.keyed(tool.truth(report.stderr), "name")["backend"]["waited_ns"])
    # A busy kernel may drop some switches and wakeups, whose time is then unknown.
    assert 100e6 < path_of(report)["backend", "sleeping"] <= slept


def test_selection_and_clipping(tmp_path: Path) -> None:
    data = call(Recording()).write(tmp_path)
    assert path_of(tool.report("why", 100, "-i", data, "--comm", "client")) == {
        ("client", "running"): 1900,
        ("client", "runnable"): 100,
        ("server", "running"): 1500,
        ("server", "runnable"): 500,
        ("server", "blocked"): 4000,
    }
    clipped = tool.report("why", "client", "-i", data, "--time", "2500ns,4000ns")
    assert path_of(clipped) == {("server", "running"): 500, ("server", "blocked"): 1000}
    assert "no task 'nobody'" in tool.run("why", "nobody", "-i", data, status=1).stderr


@pytest.mark.parametrize(
    "frames, link",
    [
        ("process_backlog __local_bh_enable_ip __dev_queue_xmit", ("task", 101, False)),
        ("net_rx_action irq_exit_rcu __local_bh_enable_ip ip_output", ("network", None, False)),
        ("call_timer_fn __local_bh_enable_ip __dev_queue_xmit", ("timer", None, False)),
        ("bio_endio irq_exit_rcu tcp_sendmsg", ("block I/O", None, False)),
        ("", ("task", 101, True)),
    ],
)
def test_soft_interrupts(tmp_path: Path, frames: str, link: tuple[str, int | None, bool]) -> None:
    names = ["_text", *frames.split(), "_etext"]
    kallsyms = tmp_path / "kallsyms"
    kallsyms.write_text("".join(f"{KERNEL_TEXT + 256 * i:x} T {n}\n" for i, n in enumerate(names)))
    rec = Recording()
    rec.kernel_mmap(size=256 * (len(names) - 1))
    call(rec, SOFTIRQ, [KERNEL_TEXT + 256 * i + 8 for i in range(1, len(names) - 1)])
    row = tool.table("tree", "why", 100, "-i", rec.write(tmp_path), "--kallsyms", kallsyms)[1]
    assert (row["cause"], row["waker_tid"], row["probable"]) == link


def baton(rec: Recording, seed: int, passes: int) -> Counter[tuple[str, str]]:
    """Three tasks pass a baton while the client sleeps. The path is whoever holds it."""
    rng, expected = random.Random(seed), Counter[tuple[str, str]]()
    tasks = [CLIENT, *(Task(200 + n, f"runner{n}") for n in range(3))]
    for cpu, task in enumerate(tasks):
        rec.switch(1000 + cpu, cpu, IDLE, task)
        if cpu:
            rec.switch(1010 + cpu, cpu, task, IDLE, "S")
    holder, since, now = 0, 1000, 2000
    for left in reversed(range(passes)):
        taker = rng.choice([n for n in (1, 2, 3) if n != holder]) if left else 0
        wait = rng.randint(2, 50)
        rec.waking(now, holder, tasks[taker])
        rec.switch(now, holder, tasks[holder], IDLE, "S")
        rec.switch(now + wait, taker, IDLE, tasks[taker])
        expected[tasks[holder].comm, "running"] += now - since
        expected[tasks[taker].comm, "runnable"] += wait
        holder, since, now = taker, now + wait, now + wait + rng.randint(1, 500)
    rec.switch(now, 0, CLIENT, IDLE, "Z")
    expected["client", "running"] += now - since
    return expected


@pytest.mark.parametrize("seed", range(4))
def test_generated_schedules(tmp_path: Path, seed: int) -> None:
    rec = Recording()
    expected = baton(rec, seed, 200)
    assert path_of(tool.report("why", "client", "-i", rec.write(tmp_path, seed=seed))) == expected
    rng = random.Random(seed)
    rec.entries[9:-1] = [entry for entry in rec.entries[9:-1] if rng.random() > 0.1]
    damaged = tool.report("why", "client", "-i", rec.write(tmp_path, seed=seed))
    assert sum(path_of(damaged).values()) == expected.total()


def test_history_is_bounded_and_the_excess_counted(tmp_path: Path) -> None:
    rec = Recording()
    expected = baton(rec, 0, 2000)
    data = rec.write(tmp_path)
    assert path_of(tool.report("why", "client", "-i", data)) == expected
    short = tool.report("why", "client", "-i", data, "--history", 0)
    unknown = sum(ns for (_, state), ns in path_of(short).items() if state == "unknown")
    assert short.quality["beyond_history_ns"] == unknown > 0
    assert sum(path_of(short).values()) == expected.total()


def test_path_goes_on_into_the_parent(tmp_path: Path) -> None:
    rec, child = Recording(), Task(102, "child")
    rec.switch(1000, 0, IDLE, CLIENT)
    rec.switch(1100, 1, IDLE, SERVER)
    rec.switch(2000, 0, CLIENT, IDLE, "S")
    rec.fork(3000, 1, SERVER, child)
    rec.wakeup_new(3100, 1, child)
    rec.switch(3500, 2, IDLE, child)
    rec.waking(5000, 2, CLIENT)
    rec.switch(5100, 2, child, CLIENT, "Z")
    path = path_of(tool.report("why", "client", "-i", rec.write(tmp_path)))
    assert (path["server", "running"], path["child", "runnable"]) == (1100, 400)
