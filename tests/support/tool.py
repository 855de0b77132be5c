"""Runs the binary named by $PTRACE as a user would, and finds the bundled recordings.

    result = tool.run("sched", "latency", "-i", path)           # must exit with 0
    rows = tool.table("latency", "sched", "latency", *tool.recorded("6.1", "sched-spin.data").args)
    assert "not a recording" in tool.run("info", "-i", "/dev/null", status=1).stderr

A timeout, a signal or a sanitizer's report always fails the test.
"""

import json
import os
import re
import shlex
import subprocess
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("PTRACE", ROOT / "build/ptrace")).resolve()
RECORDINGS = ROOT / "tests/recordings"
SYMFS = RECORDINGS / "symfs"
EMULATED = bool(os.environ.get("EMULATOR"))  # the binary is for another machine
PLUGIN_CC = os.environ.get("PLUGIN_CC")  # the compiler for that machine
KERNELS = ("6.1", "6.12")

SANITIZER_REPORT = re.compile(r"\w+Sanitizer|\.[ch]:\d+:\d+: runtime error:")

Argument = str | int | Path
Row = dict[str, Any]


def decode(data: bytes) -> str:
    """Text in which invalid UTF-8 survives, as surrogates."""
    return data.decode(errors="surrogateescape")


@dataclass(frozen=True)
class Result:
    status: int
    raw: bytes
    stderr: str

    @property
    def stdout(self) -> str:
        return decode(self.raw)

    @property
    def lines(self) -> list[str]:
        return self.stdout.removesuffix("\n").split("\n") if self.raw else []

    def json(self) -> Any:
        return json.loads(self.raw)

    def json_lines(self) -> list[Row]:
        return [json.loads(line) for line in self.raw.splitlines()]

    def table(self, name: str) -> list[Row]:
        rows: list[Row] = self.json()["tables"][name]
        return rows

    @property
    def quality(self) -> dict[str, int]:
        counters: dict[str, int] = self.json()["quality"]
        return counters


def run(
    *arguments: Argument,
    status: int | Collection[int] = 0,
    stdin: bytes = b"",
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    timeout: float = 30,
    before: Sequence[str] = (),
) -> Result:
    """Runs ptrace with `stdin` on a pipe, and checks that it exits with (one of) `status`."""
    command = [str(word) for word in (*before, BINARY, *arguments)]
    process = subprocess.run(
        command,
        input=stdin,
        capture_output=True,
        cwd=cwd,
        env={**os.environ, **(env or {})},
        timeout=timeout,
    )
    result = Result(process.returncode, process.stdout, decode(process.stderr))
    story = f"{shlex.join(command)} exited with {result.status}:\n{result.stderr}"
    assert not SANITIZER_REPORT.search(result.stderr), story
    assert result.status in ([status] if isinstance(status, int) else status), story
    return result


def report(*arguments: Argument, **options: Any) -> Result:
    """Like run(), with --format json."""
    return run(*arguments, "--format", "json", **options)


def report_on(arguments: Sequence[Argument], command: Sequence[Argument]) -> Result:
    """Like report(), live on a command, whose own output goes to stderr."""
    return run(*arguments, "--format", "json", "--", *command)


def table(name: str, *arguments: Argument, **options: Any) -> list[Row]:
    """The rows of one table of a command's JSON report."""
    return report(*arguments, **options).table(name)


def keyed(rows: list[Row], column: str) -> dict[Any, Row]:
    """The rows by one column, whose values must be distinct."""
    by_key = {row[column]: row for row in rows}
    assert len(by_key) == len(rows), f"{column} repeats in {rows}"
    return by_key


def truth(output: str, kind: str | None = None) -> list[dict[str, str]]:
    """What a workload measured itself: its lines `truth KIND key=value...`."""
    return [
        dict(pair.split("=", 1) for pair in pairs.split())
        for found, pairs in re.findall(r"^truth (\S+) (.*)$", output, re.MULTILINE)
        if kind in (None, found)
    ]


@dataclass(frozen=True)
class Recorded:
    """One of the real recordings in tests/recordings."""

    path: Path

    @property
    def kallsyms(self) -> Path:
        return self.path.parent / "kallsyms"

    @property
    def symbols(self) -> list[Argument]:
        return ["--kallsyms", self.kallsyms, "--symfs", SYMFS]

    @property
    def args(self) -> list[Argument]:
        """The options that read this recording with its symbols."""
        return ["-i", self.path, *self.symbols]

    @property
    def log(self) -> str:
        return decode((self.path.parent / "log" / f"{self.path.name}.log").read_bytes())

    def truth(self, kind: str | None = None) -> list[dict[str, str]]:
        return truth(self.log, kind)

    def checks(self) -> str:
        """This recording's entry in checks.txt: its first line and the indented ones below."""
        text = (self.path.parent / "checks.txt").read_text()
        entry = re.search(rf"^ *{re.escape(self.path.name)}\b.*\n(?:  .*\n)*", text, re.MULTILINE)
        assert entry, f"checks.txt says nothing of {self.path.name}"
        return entry[0]

    def reference(self, name: str) -> str:
        """What perf printed: "script", "latency", ... for stdout, "contention.err" for stderr."""
        suffix = "" if name.endswith(".err") else ".txt"
        path = self.path.parent / "ref" / f"{self.path.name}.{name}{suffix}"
        if path.exists():
            return decode(path.read_bytes())
        return decode(subprocess.check_output(["zstd", "-dcq", f"{path}.zst"]))


def recorded(kernel: str, name: str) -> Recorded:
    path = RECORDINGS / kernel / name
    assert path.exists(), f"no recording {path}"
    return Recorded(path)


def compile_c(output: Path, source: str | Path, *flags: str, cc: str | None = None) -> Path:
    """Compiles C, given as text or as a file, into `output`."""
    if isinstance(source, str):
        text, source = source, output.with_name(f"{output.name}.c")
        source.write_text(text)
    compiler = shlex.split(cc or os.environ.get("CC") or "cc")
    subprocess.run([*compiler, "-o", str(output), str(source), *flags], check=True)
    return output


def compile_plugin(output: Path, source: str | Path, *flags: str) -> Path:
    """Builds a plugin out of tree, against the public headers alone."""
    flags = ("-shared", "-fPIC", f"-I{ROOT}/core/include", *flags)
    return compile_c(output, source, *flags, cc=PLUGIN_CC)
