"""Runs make as a user would, and checks a ptrace that has been installed."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from support import manual, tool

OF_AN_OUTER_MAKE = ("MAKEFLAGS", "MAKELEVEL", "MFLAGS", "PREFIX", "DESTDIR", "BUILD", "WITHOUT")


def output(*command: tool.Argument, cwd: Path | None = None, **variables: str) -> str:
    """Of a command that must succeed."""
    inherited = {name: value for name, value in os.environ.items() if name not in OF_AN_OUTER_MAKE}
    words = [str(word) for word in command]
    process = subprocess.run(
        words, cwd=cwd, env={**inherited, **variables}, capture_output=True, text=True
    )
    assert process.returncode == 0, f"{shlex.join(words)}\n{process.stderr}"
    return process.stdout


def optional_libraries() -> list[str]:
    text = (tool.ROOT / "core/libraries.mk").read_text()
    lists = " ".join(re.findall(r"^OPTIONAL\w* := (.*)", text, re.MULTILINE))
    return [word.partition("=")[0] for word in lists.split()]


def features(binary: Path) -> dict[str, bool]:
    lines = output(binary, "--version").splitlines()[1:]
    return {line.split()[1]: line.split()[0] == "yes" for line in lines}


def check_works(prefix: Path, scratch: Path, sysroot: Path | None = None) -> None:
    """Away from the checkout, it runs a bundled script, and a plugin built through pkg-config."""
    ptrace, recording = prefix / "bin/ptrace", tool.recorded("6.12", "syscalls-raw.data")
    shutil.copy(tool.recorded("6.12", "sched-spin.data").path, scratch / "perf.data")
    assert "spin" in output(ptrace, "run", "sched-latency", cwd=scratch)

    search = {"PKG_CONFIG_LIBDIR": f"{prefix}/share/pkgconfig", "PKG_CONFIG_PATH": ""}
    if sysroot:
        search |= {"PKG_CONFIG_SYSROOT_DIR": str(sysroot), "PKG_CONFIG_ALLOW_SYSTEM_CFLAGS": "1"}
    flags = shlex.split(output("pkg-config", "--cflags", "--libs", "ptrace", cwd=scratch, **search))
    assert flags == [f"-I{prefix}/include"]

    tutorial = manual.blocks(prefix / "share/doc/ptrace/docs/tutorial.md")
    source = next(block.text for block in tutorial if block.file_name == "failures.c")
    tool.compile_c(scratch / "failures.so", source, "-shared", "-fPIC", *flags)
    shutil.copy(recording.path, scratch / "perf.data")
    report = json.loads(output(ptrace, "run", "./failures.so", "--format", "json", cwd=scratch))
    counts = [f"{row['error']} {row['count']}\n" for row in report["tables"]["failures"]]
    assert any(count in recording.checks() for count in counts)
