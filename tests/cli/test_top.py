"""`top`, on a command with one hot function: as tables, and on a terminal that tmux provides."""

import re
import shlex
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import pytest
from support import tool
from support.live import needs_tracing

pytestmark = needs_tracing

SOURCE = r"""
#include <sys/prctl.h>
__attribute__((noinline)) void hot_loop(void) { for (volatile int i;; i++); }
int main(void) { prctl(PR_SET_NAME, "a\033[2Jb"); hot_loop(); }
"""


@pytest.fixture(scope="module")
def hot(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tool.compile_c(tmp_path_factory.mktemp("top") / "burner", SOURCE)


class Terminal:
    def __init__(self, socket: Path) -> None:
        self.socket = socket

    def tmux(self, *words: str) -> str:
        command = ["tmux", "-f", "/dev/null", "-S", str(self.socket), *words]
        return subprocess.check_output(command, text=True)

    def start(self, *arguments: tool.Argument) -> None:
        top = shlex.join(str(word) for word in (tool.BINARY, "top", *arguments))
        script = f'was=$(stty -g); {top}; s=$?; [ $was = $(stty -g) ] && echo "restored $s"; cat'
        self.tmux("new-session", "-d", "-x100", "-y30", "sh", "-c", script)

    def expect(self, pattern: str) -> None:
        deadline = time.monotonic() + 15
        while not re.search(pattern, shown := self.tmux("capture-pane", "-p")):
            assert time.monotonic() < deadline, shown
            time.sleep(0.03)

    def press(self, key: str, then: str) -> None:
        self.tmux("send-keys", key)
        self.expect(then)


@pytest.fixture
def terminal(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Terminal]:
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed")
    opened = Terminal(tmp_path_factory.mktemp("tmux") / "socket")
    yield opened
    opened.tmux("kill-server")


def test_a_table_for_each_interval(hot: Path) -> None:
    words = ["top", "--format", "json", "-d", "200ms", "--duration", "700ms", "--", str(hot)]
    rows = tool.run(*words).table("profile")
    times = {row["time_ns"] for row in rows}
    assert len(times) >= 3
    for moment in times:
        assert sum(r["overhead"] for r in rows if r["time_ns"] == moment) == pytest.approx(100)
    busiest = max(rows, key=lambda row: int(row["samples"]))
    assert (busiest["dso"], busiest["symbol"]) == ("burner", "hot_loop")


@pytest.mark.parametrize("last_key", ["q", "C-c"])
def test_keys(terminal: Terminal, hot: Path, last_key: str) -> None:
    terminal.start("-d", "100ms", "--", hot)
    terminal.expect(r"lost: 0\nOverhead.*\n +[\d.]+% +burner +\[\.\] hot_loop\n")
    terminal.press("l", r"Library\n +[\d.]+% +burner\n")
    terminal.press("c", r"Command\n +[\d.]+% +a\\x1b\[2Jb\n")
    terminal.press("p", "paused")
    terminal.press("z", "Samples: 0 ")
    terminal.tmux("resize-window", "-x80", "-y10")
    terminal.expect(r"\A(.*\n){9}q quit")
    terminal.press(last_key, "restored 0")


def test_warnings_wait_for_the_end(terminal: Terminal) -> None:
    terminal.start("-F", 2_000_000_000, "--top", 3, "--", "sleep", 60)
    terminal.expect(r"\ASamples(.*\n)*q quit.*\(warnings\)")
    terminal.press("q", r"warning: sampling at(.*\n)*restored 0")


def test_an_error_restores_the_terminal(terminal: Terminal) -> None:
    terminal.start("--", "no-such-command")
    terminal.expect(r"cannot run no-such-command.*\nrestored [1-9]")
