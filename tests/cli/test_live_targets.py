"""What a live run watches and when it ends, on workloads whose counts are known."""

import os
import subprocess
import threading
from pathlib import Path

import pytest
from support import background, tool
from support.live import inside, needs_tracing
from support.workloads import program

pytestmark = needs_tracing

GETPPID = "syscalls:sys_enter_getppid"
JSON = ("--format", "json")


def counting(key: str, settings: str = "{}") -> list[str]:
    return [
        "--eval",
        f"""local calls = pt.counts("calls", {{ keys = {{ "key" }} }})
        pt.on("{GETPPID}", function(e) calls:add({key}) end, {settings})""",
    ]


def counts(result: tool.Result) -> dict[str | int, int]:
    [rows] = result.json()["tables"].values()
    return {row["key"]: row["count"] for row in rows}


def getppid(calls: int) -> list[str]:
    return [str(word) for word in (program("sysc"), calls, 0, 0, 0, 0)]


def pid_after(command: list[str]) -> int:
    return int(tool.truth(subprocess.check_output(command, text=True))[0]["pid"])


def test_a_command_is_traced_alone_by_lua() -> None:
    with background.started(*getppid(10**9)):
        result = tool.report_on(["run", *counting("e.pid")], getppid(1000))
    assert counts(result) == {int(tool.truth(result.stderr)[0]["pid"]): 1000}
    assert result.quality["events"] == 1000


def test_a_command_is_traced_with_its_children_by_c() -> None:
    twice = ["sh", "-c", '"$@"; "$@"', "sh", *getppid(300)]
    events = tool.run("script", "-e", GETPPID, *JSON, "--", *twice).json_lines()
    pids = [event["pid"] for event in events if event["comm"] == "sysc"]
    assert [pids.count(pid) for pid in set(pids)] == [300, 300]


def test_the_whole_machine_until_ctrl_c() -> None:
    with background.tracing(*counting("e.pid"), "-a", *JSON) as ptrace:
        pids = [pid_after(getppid(calls)) for calls in (100, 200)]
        found = counts(ptrace.interrupt())
    assert [found[pid] for pid in pids] == [100, 200]


def test_ctrl_c_ends_a_command_and_prints_the_report() -> None:
    command = ["sh", "-c", '"$@" >/dev/null; echo done; exec sleep 100', "sh", *getppid(50)]
    arguments = ["run", *counting("e.comm"), "--", *command]
    with background.started(tool.BINARY, *arguments) as ptrace:
        ptrace.read_until("done")
        assert ["sysc", "50"] in [line.split() for line in ptrace.interrupt().lines]


def test_a_process_with_old_and_new_threads() -> None:
    with background.crowd(3, 2, 40) as (crowd, _), background.started(*getppid(10**9)):
        with background.tracing(*counting("e.comm"), "-p", crowd.pid, *JSON) as ptrace:
            crowd.finish(b"!")
            assert counts(ptrace.finish()) == {"early": 120, "late": 80}


def test_threads_born_while_ptrace_attaches() -> None:
    go = threading.Event()
    threads: list[threading.Thread] = []
    attached = threading.Event()

    def ask() -> None:
        go.wait()
        os.getppid()

    def keep_starting() -> None:
        while not attached.wait(0.015):
            threads.append(threading.Thread(target=ask, daemon=True))
            threads[-1].start()

    starter = threading.Thread(target=keep_starting, daemon=True)
    starter.start()
    try:
        with background.tracing(*counting("e.tid"), "-p", os.getpid(), *JSON) as ptrace:
            attached.set()
            starter.join()
            go.set()
            for thread in threads:
                thread.join()
            found = counts(ptrace.interrupt())
    finally:
        attached.set()
        go.set()
    if "keeps starting threads" not in ptrace.early_messages:
        assert found == {thread.native_id: 1 for thread in threads}


def test_maps_that_exist_already_give_symbols() -> None:
    with background.crowd(1, 1, 10) as (crowd, _):
        script = counting("tostring(e.stack)", "{ stack = true }")
        with background.tracing(*script, "-p", crowd.pid, *JSON) as ptrace:
            crowd.finish(b"!")
            stacks = counts(ptrace.finish())
    for caller in "early_thread", "late_thread":
        assert sum(n for stack, n in stacks.items() if f"{caller};" in str(stack)) == 10


def test_chosen_threads() -> None:
    with background.crowd(3, 2, 40) as (crowd, tids):
        chosen = f"{tids[0]},{tids[2]}"
        with background.tracing(*counting("e.tid"), "-t", chosen, *JSON) as ptrace:
            crowd.finish(b"!")
            assert counts(ptrace.finish()) == {tids[0]: 40, tids[2]: 40}


def test_more_descriptors_than_the_soft_limit() -> None:
    limited = ("sh", "-c", 'ulimit -S -n 32 && exec "$@"', "sh")
    with background.crowd(40, 0, 5) as (crowd, _):
        arguments = [*counting("e.comm"), "-p", str(crowd.pid), *JSON]
        with background.tracing(*arguments, before=limited) as ptrace:
            crowd.finish(b"!")
            assert counts(ptrace.finish()) == {"early": 200}


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
def test_one_cpu() -> None:
    cpus = [str(cpu) for cpu in sorted(os.sched_getaffinity(0))[:2]]
    with background.tracing(*counting("e.pid"), "-C", cpus[1], *JSON) as ptrace:
        pids = [pid_after(["taskset", "-c", cpu, *getppid(100)]) for cpu in cpus]
        found = counts(ptrace.interrupt())
    assert [found.get(pid) for pid in pids] == [None, 100]


def test_a_cgroup(cgroup: Path) -> None:
    with background.tracing(*counting("e.pid"), "-G", cgroup.name, *JSON) as ptrace:
        pid_after(getppid(70))
        member = pid_after(inside(cgroup, *getppid(100)))
        assert counts(ptrace.interrupt()) == {member: 100}


def test_waits_of_a_cgroup_are_its_own_and_complete(cgroup: Path) -> None:
    with background.tracing("sched.latency", "-G", cgroup.name, *JSON) as ptrace:
        pid_after([str(program("chain")), "20", "1", "outer", "other"])
        pid_after(inside(cgroup, program("chain"), 20, 1, "asker", "sleeper"))
        rows = ptrace.interrupt().table("sched.latency.latency")
    waits = {row["comm"]: row["count"] for row in rows}
    assert set(waits) <= {"sh", "chain", "asker", "sleeper"}
    assert waits["sleeper"] >= 20


def test_duration_ends_the_run_and_its_command() -> None:
    command = ["sh", "-c", "echo $$; exec sleep 100"]
    result = tool.report_on(["run", *counting("e.pid"), "--duration", "500ms"], command)
    assert not Path("/proc", result.stderr.split()[0]).exists()


def test_a_script_stops_the_run() -> None:
    script = f"""local seen = 0
        pt.on("{GETPPID}", function() seen = seen + 1; if seen == 5 then pt.stop() end end)
        pt.on_end(function() print(seen) end)"""
    assert tool.run("run", "--eval", script, "--", *getppid(2 * 10**9)).lines == ["5"]


def test_a_command_that_cannot_run(tmp_path: Path) -> None:
    (tmp_path / "text").write_text("no program")
    for name, cause in ("absent", "No such file"), ("text", "Permission denied"):
        result = tool.run("sched", "latency", "--", tmp_path / name, status=1)
        assert f"cannot run {tmp_path / name}: {cause}" in result.stderr
        assert not result.stdout


@pytest.mark.parametrize(
    "option, value, status, message",
    [
        ("-p", "99999999", 1, "no process 99999999"),
        ("-t", "99999999", 1, "no thread 99999999"),
        ("-p", "me", 2, "-p takes numbers"),
        ("-C", "9999", 1, "no CPU of 9999 is online"),
        ("-G", "no-such-cgroup", 1, "cgroup"),
    ],
)
def test_a_target_that_is_not_there(option: str, value: str, status: int, message: str) -> None:
    assert message in tool.run("sched", "latency", option, value, status=status).stderr


def test_recording_a_cgroup(cgroup: Path, tmp_path: Path) -> None:
    data, event = tmp_path / "perf.data", "syscalls:sys_enter_write"
    dd = "dd if=/dev/zero of=/dev/null bs=7 count=5 status=none".split()
    both = ["sh", "-c", f'{" ".join(dd)}; "$@"', "sh", *inside(cgroup, *dd)]
    tool.run(
        "record", "-o", data, "-e", event, "--filter", "count == 7", "-G", cgroup.name, "--", *both
    )
    assert len(tool.report("script", "-i", data).json_lines()) == 5


def test_a_script_asks_for_cgroups_stacks_and_all_tasks(cgroup: Path) -> None:
    code = """pt.on("syscalls:sys_enter_write", function(e)
      if e.comm == "dd" then io.stderr:write(e.cgroup, " ", #e.stack, "\\n") end
    end, {filter = "count == 7717", cgroup = true, stack = true, system_wide = true, all = true})"""
    with background.started("cat") as idle:
        with background.tracing("--eval", code, "-p", idle.pid) as ptrace:
            # Every task is traced, so the size is one that no other test writes.
            write = ["dd", "if=/dev/zero", "of=/dev/null", "bs=7717", "count=1"]
            subprocess.run(inside(cgroup, *write), check=True)
            path, depth = ptrace.line(stderr=True).split()
    assert path.endswith(cgroup.name) and int(depth) > 0
