"""Presses Tab in real shells."""

import os
import pty
import select
import shutil
import subprocess
from pathlib import Path

import pytest

from support import tool

FOLDER = tool.ROOT / "core/install"
SHELLS = {
    "bash": (["bash", "--norc", "-i"], f"source '{FOLDER}/bash/ptrace'"),
    "zsh": (["zsh", "-f", "-i"], f"fpath+=('{FOLDER}/zsh'); autoload compinit; compinit -uD"),
}
COMPLETED = {
    "sche\tlate\t": "sched latency",
    "top --b\tlib\t": "top --by library",
    "top --by=lib\t": "top --by=library",
    "info -i rec\t": "info -i recorded.data",
    "info --input=rec\t": "info --input=recorded.data",
    "info -i with\t": "info -i with space",
    "run sched-lat\t": "run sched-latency",
    "script -e cpu-clock,sched.wai\t": "script -e cpu-clock,sched.wait",
    "record -- unam\t": "record -- uname",
}


def read_until(terminal: int, end: bytes) -> None:
    seen = b""
    while end not in seen:
        assert select.select([terminal], [], [], 60)[0], seen
        seen += os.read(terminal, 4096)


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes(shell: str, tmp_path: Path) -> None:
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    (tmp_path / "recorded.data").touch()
    (tmp_path / "with space").touch()
    command, set_up = SHELLS[shell]
    # A function stands in for ptrace, so that a completed line is noted rather than run.
    note = f"""ptrace() case $1 in complete) '{tool.BINARY}' "$@";; *) echo "$*" >>log;; esac"""
    terminal, its_end = pty.openpty()
    variables = {**os.environ, "TERM": "vt100", "INPUTRC": "/dev/null", "PATH": os.defpath}
    with subprocess.Popen(
        command,
        stdin=its_end,
        stdout=its_end,
        stderr=its_end,
        cwd=tmp_path,
        env=variables,
        start_new_session=True,
    ) as process:
        try:
            for line in [f"{set_up}; {note}", *(f"ptrace {x}" for x in COMPLETED)]:
                os.write(terminal, f"{line}\necho done$((6*7))\n".encode())
                read_until(terminal, b"done42")
        finally:
            process.kill()
            os.close(terminal)
            os.close(its_end)
    assert (tmp_path / "log").read_text().splitlines() == list(COMPLETED.values())
