"""Probes on a program whose calls are known."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import tool
from support.live import needs_tracing

TABLE = Path("/sys/kernel/tracing/uprobe_events")
pytestmark = [
    needs_tracing,
    pytest.mark.skipif(not os.access(TABLE, os.W_OK), reason="uprobes cannot be placed"),
]

SOURCE = """
#include <unistd.h>
long work(const char *s, int b, int c, int d, int e, int f, long g) { return b + g; }
void work_more(void) {}
int main(void) {
    for (int i = 0; i < 3; i++) work("hello", -i, 0, 0, 0, 0, 70);
    work_more();
    access("/no/such/file", F_OK);
}
"""


@pytest.fixture(name="program")
def build_program(tmp_path: Path) -> Path:
    return tool.compile_c(tmp_path / "calls", SOURCE, "-O0", "-no-pie")


def trace(program: Path, event: str) -> str:
    return tool.run("script", "-e", event, "--", program).stdout


def test_arguments(program: Path) -> None:
    text = trace(program, f"uprobe:{program}:work(s=arg1:string, b=arg2:s32, arg7:s64)")
    assert re.findall(r"s=\S+ b=.*", text) == [f's="hello" b={-i} arg7=70' for i in range(3)]
    assert str(program) not in TABLE.read_text()


def test_return_value(program: Path) -> None:
    text = trace(program, f"uretprobe:{program}:work")
    assert [int(value, 16) for value in re.findall(r"ret=(\S+)", text)] == [70, 69, 68]


def test_glob(program: Path) -> None:
    text = trace(program, f"uprobe:{program}:work*")
    assert re.findall(r":(work\w*):", text) == ["work"] * 3 + ["work_more"]


def test_library_by_short_name(program: Path) -> None:
    assert trace(program, "uprobe:libc:access path=arg1:string").count('path="/no/such/file"') == 1


@pytest.mark.parametrize(
    "event, message",
    [
        ("uprobe:{}:wurk", "did you mean work?"),
        ("uprobe:{}:work+9999", "has only"),
        ("uprobe:{}:0xffffff", "no code at"),
        ("uprobe:{}:work(retval)", "needs a return probe"),
        ("uretprobe:{}:work(arg1)", "only at a function's entry"),
        ("uprobe:{}:work(x=arg1:nonsense)", "the kernel refuses"),
        ("uprobe:libc:strlen", "IFUNC"),
        ("uprobe:libc:*alloc*x*y*z", "has no function"),
        ("uprobe:libc:[a-h]*", "the limit is 256"),
    ],
)
def test_mistakes(program: Path, event: str, message: str) -> None:
    result = tool.run("script", "-e", event.format(program), "--", program, status=(1, 2))
    assert message in result.stderr
    assert str(program) not in TABLE.read_text()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_probes_go_with_their_owner_and_no_sooner(program: Path, ending: int) -> None:
    command = [str(tool.BINARY), "script", "-e", f"uprobe:{program}:work", "--duration", "20s"]
    with subprocess.Popen(command) as owner:
        while str(program) not in TABLE.read_text():
            assert owner.poll() is None
            time.sleep(0.01)
        tool.run("probe", "--list")
        assert str(program) in TABLE.read_text()
        owner.send_signal(ending)
    if ending == signal.SIGKILL:
        tool.run("script", "-e", "faults", "--", "true")
    assert str(program) not in TABLE.read_text()


def test_lasting_probe(program: Path) -> None:
    name = f"test_{os.getpid()}:work"
    add: list[tool.Argument] = ["probe", "-x", program, "-a", f"{name}=work%return"]
    tool.run(*add)
    try:
        assert "exists already" in tool.run(*add, status=1).stderr
        assert tool.keyed(tool.table("probes", "probe", "-l"), "event")[name]["kind"] == "uretprobe"
        assert name in tool.run("list", "probe").stdout
        assert trace(program, name).count("ret=") == 3
    finally:
        tool.run("probe", "-d", name)
    assert str(program) not in TABLE.read_text()
