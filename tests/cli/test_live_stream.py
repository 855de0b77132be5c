"""What a live run delivers: order, filters, loss, symbols, and whole analyses."""

import os
import subprocess
from pathlib import Path

import pytest
from support import background, tool
from support.live import needs_perf, needs_tracing
from support.workloads import program

pytestmark = needs_tracing

SYSCALLS = "raw_syscalls:sys_enter,raw_syscalls:sys_exit"
A_CPU = min(os.sched_getaffinity(0))


def test_printing_does_not_feed_back() -> None:
    """With `all`, a script would see ptrace's own calls if the kernel sent any."""
    script = "pt.on('raw_syscalls:*', function(e) print(e.pid) end, { all = true })"
    for handler in ["--eval", script], ["script", "-e", "raw_syscalls:*"]:
        command = ["sh", "-c", "echo $PPID >&2; sleep 0.1"]
        result = tool.run("run", *handler, "-a", "-m", "16", "--", *command)
        pids = {word for line in result.lines for word in line.split()[:2]}
        assert pids and result.stderr.split()[0] not in pids


def test_a_quiet_stream_prints_while_it_runs() -> None:
    with background.crowd(1, 0, 1) as (crowd, [tid]):
        arguments = ["script", "-e", "syscalls:sys_enter_getppid", "-p"]
        with background.tracing(*arguments, f"{crowd.pid},{os.getpid()}") as ptrace:
            crowd.finish(b"!")
            assert ptrace.line().split()[:2] == ["early", str(tid)]
            assert ptrace.process.poll() is None


def test_events_of_all_cpus_come_in_order() -> None:
    command: list[tool.Argument] = [program("chain"), 200, 0, "a", "b", "c"]
    events = tool.report_on(["script", "-e", SYSCALLS], command).json_lines()
    times = [event["time_ns"] for event in events]
    assert len(times) > 3600 and times == sorted(times)


def filtered(*subscriptions: tuple[str, str]) -> list[str]:
    script = "local hits = pt.counts('hits', { keys = { 'filter' } })\n" + "".join(
        f"pt.on('{event}', function() hits:add([[{text}]]) end, {{ filter = [[{text}]] }})\n"
        for event, text in subscriptions
    )
    return ["run", "--eval", script]


def hits(result: tool.Result) -> dict[str, int]:
    return {row["filter"]: row["count"] for row in result.table("hits")}


def test_filters_run_in_the_kernel_and_each_keeps_its_own() -> None:
    exact, small = "count == 123", "count < 200 && pos == 0"
    script = filtered(*(("syscalls:sys_enter_pwrite64", text) for text in (exact, small)))
    script[-1] += "pt.on('syscalls:sys_enter_getppid', error, { filter = 'common_pid == 1' })"
    result = tool.report_on(script, [program("sysc"), 1000, 0, 25, 0, 0])
    assert hits(result) == {exact: 25, small: 25}
    assert result.quality["events"] == 25


@needs_perf
def test_filters_keep_the_same_events_as_on_a_file(tmp_path: Path) -> None:
    leave, execute = "raw_syscalls:sys_exit", "sched:sched_process_exec"
    subscriptions = [
        (leave, "ret < 0"),
        (leave, "ret == -2 || ret == 123"),
        (leave, "!(ret != 123) && id & 0xffff"),
        (leave, 'COMM == "sysc" && ret == 0x7b'),
        (execute, 'filename ~ "*/sys?"'),
    ]
    command = [str(word) for word in (program("sysc"), 10, 37, 25, 0, 0)]
    path = tmp_path / "perf.data"
    record = [
        "perf",
        "record",
        "-NB",
        "--no-bpf-event",
        "-o",
        str(path),
        "-e",
        leave,
        "-e",
        execute,
    ]
    subprocess.run([*record, "--", *command], check=True, capture_output=True)
    for subscription in subscriptions:
        on_file = hits(tool.report(*filtered(subscription), "-i", path))
        assert on_file and hits(tool.report_on(filtered(subscription), command)) == on_file


def doubtful(result: tool.Result) -> int:
    """Waits that ptrace says it left out: a busy kernel does not report every switch."""
    return result.quality["discarded_intervals"] + result.quality.get("switch_gaps", 0)


def test_waits_of_a_command_agree_with_schedstat() -> None:
    command: list[tool.Argument] = [program("spin"), 3, A_CPU, 60, "spinner"]
    result = tool.report_on(["sched", "latency", "--by", "thread"], command)
    rows = tool.keyed(result.table("latency"), "tid")
    spinners = tool.truth(result.stderr)
    assert len(spinners) == 3
    assert {row["comm"] for row in rows.values()} <= {"spin", "spinner0", "spinner1", "spinner2"}
    for spinner in spinners:
        row, delay = rows[int(spinner["pid"])], int(spinner["runq_delay_ns"])
        # It may wait a few times more between reading schedstat and its end.
        later = row["count"] - int(spinner["slices"])
        assert -doubtful(result) <= later <= 5
        assert row["total_ns"] <= 1.1 * delay + 5 * row["max_ns"]
        assert row["total_ns"] >= delay * (0.5 if doubtful(result) else 0.9)


def schedstat(tid: int) -> list[int]:
    return [int(word) for word in Path(f"/proc/{tid}/schedstat").read_text().split()]


def test_waits_of_a_process_are_seen_from_other_tasks() -> None:
    """`cat` is woken by this test, and switched in by whatever ran before it."""
    with background.started("cat") as cat:

        def echo() -> None:
            assert cat.process.stdin
            os.write(cat.process.stdin.fileno(), b"\n")
            cat.line()
            while "pipe_read" not in Path(f"/proc/{cat.pid}/wchan").read_text():
                os.sched_yield()

        echo()
        with background.tracing("sched.latency", "-p", cat.pid, "--format", "json") as ptrace:
            before = schedstat(cat.pid)
            for _ in range(50):
                echo()
            _, delay, slices = (now - then for now, then in zip(schedstat(cat.pid), before))
            result = ptrace.interrupt()
    [row] = result.table("sched.latency.latency")
    assert row["comm"] == "cat" and slices >= 50
    assert 25 <= row["count"] <= slices <= row["count"] + doubtful(result)
    # schedstat starts a wait at the enqueue, which comes after sched_waking.
    assert row["count"] < slices or row["total_ns"] >= 0.9 * delay


def test_a_pid_namespace_is_refused_where_ids_would_not_match() -> None:
    isolated = ["unshare", "--pid", "--fork", "--mount-proc", str(tool.BINARY)]
    refused = subprocess.run([*isolated, "sched", "latency", "--", "true"], capture_output=True)
    assert refused.returncode == 1 and b"--pid=host" in refused.stderr
    calls = ["script", "-e", "syscalls:sys_enter_getppid", "--", str(program("sysc")), *"70000"]
    assert subprocess.check_output([*isolated, *calls]).count(b"sys_enter_getppid") == 7


def test_slab_figures_are_exact() -> None:
    """Few enough messages for a queue of the default size."""
    result = tool.report_on(["kmem", "stat", "--caller"], [program("kmem"), 25, 15, 600, 1])
    [truth] = tool.truth(result.stderr)
    subprocess.run(["ipcrm", "-q", truth["queue"]], check=True)
    [row] = [row for row in result.table("callers") if "_msg" in row["caller"]]
    assert (row["count"], row["bytes_requested"]) == (25, 25 * 648)
    assert (row["bytes_allocated"], row["bytes_live"]) == (25 * 1024, 10 * 1024)


@pytest.mark.parametrize("scope", [[], ["-a"]])
def test_a_process_that_lives_5_ms_has_symbols(scope: list[str]) -> None:
    command = ["sh", "-c", '"$0" 1 4 1 >/dev/null; true', str(program("prof_fp"))]
    result = tool.run("collapse", "-g", "-e", "cpu-clock", *scope, "--", *command)
    assert any(
        line.startswith("prof_fp;") and "main;run_outer;run_middle;leaf_heavy" in line
        for line in result.lines
    )


def test_loss_is_counted_and_no_span_crosses_it() -> None:
    """All calls are of one kind, so a span over a gap would pair two different ones."""
    script = """local calls, spans = pt.spans(), {}
        local gaps, crossings = {}, pt.counts("crossings")
        pt.on("syscalls:sys_enter_getppid", function(e) calls:open(e.tid, e.time) end)
        pt.on("syscalls:sys_exit_getppid", function(e)
          local took = calls:close(e.tid, e.time)
          if took then spans[#spans + 1] = { e.time - took, e.time } end
        end)
        pt.on_gap(function(gap) gaps[#gaps + 1] = { gap.start, gap.stop } end)
        pt.on_end(function()
          assert(#gaps > 0 and #spans > 0)
          local at = 1
          for _, gap in ipairs(gaps) do
            while spans[at] and spans[at][2] < gap[2] do at = at + 1 end
            if spans[at] and spans[at][1] <= gap[1] then crossings:add() end
          end
        end)"""
    command = ["taskset", "-c", str(A_CPU), str(program("sysc")), "200000", "0", "0", "0", "0"]
    result = tool.report_on(["run", "--eval", script, "-m", "1"], command)
    assert result.quality["lost_events"] > 0
    # The kernel also counts the few records of maps and exits that it had no room for.
    assert 0 <= result.quality["events"] + result.quality["lost_events"] - 400000 < 20
    assert not any(row["count"] for row in result.table("crossings"))
