"""System calls, and the filters that reach the kernel, on the running kernel."""

import platform
import subprocess
from pathlib import Path

import pytest
from support import tool
from support.live import needs_tracing

pytestmark = needs_tracing

CALLER = """
#include <fcntl.h>
#include <unistd.h>
int main(void)
{
    for (int i = 0; i < 3000; i++)
        getppid();
    for (int i = 0; i < 7; i++)
        chdir("/no/such/place");
}
"""
NARROW = """
static void call(int number, int first)
{ __asm__ volatile("int $0x80" : "+a"(number) : "b"(first)); }
void _start(void) { call(3, -1); call(20, 0); call(1, 0); }
"""


@pytest.fixture(name="caller")
def build_caller(tmp_path: Path) -> Path:
    return tool.compile_c(tmp_path / "caller", CALLER, "-w")


def report(*words: tool.Argument, command: Path) -> tool.Result:
    return tool.run(*words, "--format", "json", "--", command)


def test_chosen_calls_are_captured_alone(caller: Path) -> None:
    whole = report("syscall", "summary", command=caller)
    rows = tool.keyed(whole.table("syscalls"), "syscall")
    assert (rows["getppid"]["count"], rows["chdir"]["errors"]) == (3000, 7)
    chosen = report("syscall", "summary", "--call", "chdir", "--failed", command=caller)
    assert [(r["syscall"], r["count"]) for r in chosen.table("syscalls")] == [("chdir", 7)]
    assert chosen.quality["events"] < 100 < 6000 < whole.quality["events"]


@pytest.mark.parametrize(
    "event, test, count",
    [
        ("syscall.call", "!(name != chdir || failed == false)", 7),
        ("syscall.call", "name == chdir || (name ~ getpp* && duration < 60s)", 3007),
        ("syscall.call", "!(name == chdir && ret == 0) && ret == -2 && name ~ ch*", 7),
        ("syscalls:sys_exit_chdir", "COMM == caller && !!(ret == -2)", 7),
        ("syscalls:sys_exit_chdir", "comm ~ !call*", 0),
        ("syscalls:sys_enter_chdir", "filename != 0", 7),
    ],
)
def test_filters_in_our_own_syntax(caller: Path, event: str, test: str, count: int) -> None:
    script = f"""local pt, n = require "ptrace", 0
        pt.on("{event}", function() n = n + 1 end, {{ filter = "{test}" }})
        pt.on_end(function() print(n) end)"""
    assert tool.run("run", "--eval", script, "--", caller).lines[0] == str(count)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the program is for x86")
def test_a_32_bit_task(tmp_path: Path) -> None:
    program = tool.compile_c(tmp_path / "narrow", NARROW, "-m32", "-nostdlib", "-static")
    try:
        subprocess.run([program], check=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("this kernel does not run 32-bit programs")
    rows = report("syscall", "trace", command=program).table("calls")
    expected = [("read", "EBADF"), ("getpid", None), ("exit", None)]
    assert [(row["syscall"], row["errno"]) for row in rows] == expected
    rows = report("syscall", "trace", "--call", "read", command=program).table("calls")
    assert [row["number"] for row in rows] == [3]
    counting = "count", "-e", "raw_syscalls:sys_enter", "--by", "id.syscall"
    for way in list[str](), ["--way", "ring"]:
        rows = report(*counting, *way, command=program).table("counts")
        assert {row["id"]: row["count"] for row in rows} == {"read": 1, "getpid": 1, "exit": 1}
