"""The bundled scripts on workloads: live, and on what `record --for` makes of them."""

import dataclasses
import subprocess
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import pytest
from support import tool, workloads
from support.live import needs_tracing

pytestmark = needs_tracing
Words = Sequence[tool.Argument]
Trace = Callable[[Words, Words], tool.Result]


@pytest.fixture(params=["live", "recorded"])
def trace(request: pytest.FixtureRequest, tmp_path: Path) -> Trace:
    """Runs a script on a command, whose own output is in the result's stderr."""

    def recorded(script: Words, command: Words) -> tool.Result:
        path = tmp_path / "perf.data"
        output = tool.run("record", "-o", path, "--for", *script, "--", *command).stdout
        return dataclasses.replace(tool.report("run", *script, "-i", path), stderr=output)

    def live(script: Words, command: Words) -> tool.Result:
        return tool.report_on(["run", *script], command)

    return live if request.param == "live" else recorded


def chore(*words: tool.Argument) -> Words:
    return [workloads.program("chores"), *words]


def pid_of(result: tool.Result) -> int:
    return int(tool.truth(result.stderr, "chores")[0]["pid"])


def test_execsnoop(trace: Trace) -> None:
    program = workloads.program("chores")
    line = f"{program} one 'two words'; {program} 1 2 3 4 5; /no/such/program; true"
    result = trace(["execsnoop", "--max-args", 4], ["sh", "-c", line])
    shell, first, second = result.table("execs")
    assert (first["pid"], first["ppid"]) == (pid_of(result), shell["pid"])
    assert (first["file"], first["args"]) == (str(program), f"{program} one two words")
    assert second["args"] == f"{program} 1 2 3 ..."


@pytest.mark.parametrize("options", [[], ["--paths", "uprobe"]], ids=["best", "uprobe"])
def test_opensnoop(trace: Trace, options: list[str]) -> None:
    result = trace(["opensnoop", *options], [workloads.program("sysc"), 0, 37, 0, 0, 0])
    opens = Counter((row["path"], row["fd"] >= 0, row["error"]) for row in result.table("opens"))
    assert opens["/opt/work/no such file", False, "ENOENT"] == 37
    assert opens["/dev/null", True, None] == 1


def test_killsnoop(trace: Trace) -> None:
    result = trace(["killsnoop"], chore("signal"))
    assert [(row["tpid"], row["signal"], row["error"]) for row in result.table("signals")] == [
        (pid_of(result), 10, None),
        (pid_of(result), 0, None),
        (-0x7FFFFFF0, 0, "ESRCH"),
    ]


def test_syscount_by_interval(trace: Trace) -> None:
    result = trace(
        ["syscount", "--interval", "30ms"], [workloads.program("sysc"), 999, 0, 0, 1, 99]
    )
    rows = result.table("syscalls")
    assert sum(row["count"] for row in rows if row["syscall"] == "getppid") == 999
    assert len({row["time_ns"] for row in rows}) > 1


def test_funccount(trace: Trace) -> None:
    rows = trace(["funccount", f"{chore()[0]}:desc*"], chore("recurse")).table("calls")
    assert rows == [{"function": "descend", "count": 8}]


def test_functrace(trace: Trace) -> None:
    rows = trace(["functrace", f"{chore()[0]}:descend n=arg1:s32"], chore("recurse")).table("calls")
    assert [row["args"] for row in rows] == [f"n={n}" for n in (3, 2, 1, 5, 4, 3, 2, 1)]


@pytest.mark.parametrize("job, levels, each_ns", [("recurse", 5, 2_000_000), ("deep", 80, 500_000)])
def test_funcslower_in_recursion(trace: Trace, job: str, levels: int, each_ns: int) -> None:
    """The kernel probes the returns of the outer 64 levels only."""
    rows = trace(["funcslower", f"{chore()[0]}:descend", "0"], chore(job)).table("calls")
    assert len(rows) == min(levels, 64)
    for level, row in enumerate(reversed(rows)):
        assert row["duration_ns"] >= (levels - level) * each_ns


def test_malloc_leaks(trace: Trace) -> None:
    result = trace(["malloc-leaks"], chore("leak"))
    rows = [row for row in result.table("leaks") if row["stack"][-1] == "leak"]
    assert [(row["bytes"], row["count"]) for row in rows] == [(16729, 15)]
    assert result.quality["untracked_allocations"] == 1


def test_page_faults(trace: Trace) -> None:
    rows = trace(["page-faults", "--by", "function"], chore("fault")).table("faults")
    assert (rows[0]["function"], rows[0]["kind"]) == ("touch_pages", "minor")
    assert 300 <= rows[0]["count"] <= 302  # its own code and stack may fault too


def test_tcpretrans(trace: Trace) -> None:
    if subprocess.run(["unshare", "--net", "true"]).returncode:
        pytest.skip("network namespaces are not allowed")
    result = trace(["tcpretrans"], chore("retransmit"))
    port = int(tool.truth(result.stderr, "retransmit")[0]["port"])
    rows = [row for row in result.table("retransmits") if row["lport"] == port]
    assert {(r["raddr"], r["rport"], r["state"]) for r in rows} == {("127.0.0.1", 4567, "SYN_SENT")}


def test_cachestat(tmp_path: Path) -> None:
    path = tmp_path / "file"
    path.write_bytes(b"x" * 50 * 4096)
    rows = tool.report_on(["run", "cachestat", "--comm", "reader"], chore("read", path)).table(
        "cache"
    )
    if rows[0]["hits"] is None or b"tmpfs" in subprocess.check_output(["stat", "-fc%T", path]):
        pytest.skip("lookups are not traced here")
    assert [sum(row[name] for row in rows) for name in ("hits", "misses")] == [100, 50]
