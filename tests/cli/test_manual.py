"""Runs every example in the Markdown files, each block in a scratch folder of its own.

No shell is involved, and of an example's programs only ptrace, and `cc` on the page's plugins, are
run: not `psql` or `ssh` beside it in a pipe, and not the command that it traces. A recording that
an example names is whichever bundled one fits; a live example runs for a moment, on a stand-in.
"""

import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from support import live, manual, tool
from support.manual import Block, Command

# By a pattern for the start of the command. Their own tests cover these.
CANNOT_RUN = {
    r"probe (?!-l$)": "lasting probes change the machine",
    r".*\bk(ret)?probe:": "many kernels have no kprobes",
    r"list .*\bcpu/": "many machines have no hardware counters",
}
# A command that is in neither list fails the test, so that someone decides whether it is safe.
HARMLESS = """--help --version
    archive collapse count diff doctor export flamegraph info kmem list lock offcpu
    probe record report run sched script scripts stat syscall timechart top view why""".split()

ALWAYS_LIVE = re.compile(r"(\w+ )?record\b|(stat|top|list|probe|doctor)\b|scripts new .*-e ")
TARGETS = {"-a", "-p", "--duration", "--"}
INPUT = re.compile(r"[\w.-]+\.(data|dat|txt|folded)")
PROGRAM = re.compile(r"\./[\w-]+|/(usr/|s?bin/|opt/)[\w./-]+")
REACHES_OUT = re.compile(r"://|DEBUGINFOD|\bos\.(execute|remove|rename)|\bio\.(popen|open|output)")
RECORDINGS = [
    tool.recorded("6.12", f"{name}.data")
    for name in """offcpu-chain cpu-fp sched-chain syscalls-raw kmem-stacks lock futex block
        syscalls-named uprobe""".split()
]
EXAMPLES = [b for page in manual.pages() for b in manual.blocks(page) if manual.is_example(b)]


def why_not(arguments: list[str]) -> str | None:
    line = " ".join(arguments)
    return next((why for start, why in CANNOT_RUN.items() if re.match(start, line)), None)


def is_live(arguments: list[str]) -> bool:
    return "-i" not in arguments and bool(
        ALWAYS_LIVE.match(" ".join(arguments)) or TARGETS.intersection(arguments)
    )


def need_tracing() -> None:
    if live.why_no_tracing():
        pytest.skip(live.why_no_tracing())


@pytest.fixture(scope="module")
def stand_in(tmp_path_factory: pytest.TempPathFactory) -> Path:
    program = tmp_path_factory.mktemp("manual") / "client"
    return tool.compile_c(program, tool.ROOT / "tests/workloads/manual.c", "-g", "-O0")


class Scratch:
    """The folder of a reader who has saved the page's files, and runs one block in it."""

    def __init__(self, block: Block, folder: Path, stand_in: Path) -> None:
        self.block, self.folder, self.stand_in = block, folder, stand_in
        self.page = manual.blocks(block.page)
        self.made: set[str] = set()
        self.children: list[subprocess.Popen[bytes]] = []
        (folder / "root").symlink_to(tool.SYMFS)
        shutil.copy(RECORDINGS[0].kallsyms, folder)
        for other in self.page:
            if other.file_name and not REACHES_OUT.search(other.text):
                (folder / other.file_name).write_text(other.text)
            for command in manual.commands(other) if other.language == "sh" else ():
                if command.words[0] == "cp" and command.words[1].startswith("tests/recordings/"):
                    shutil.copy(tool.ROOT / command.words[1], self.path(command.words[2]))
                    self.made.add(command.words[2])

    def path(self, name: str) -> Path:
        assert Path(name).name == name.removeprefix("./"), f"{name} is outside the scratch folder"
        return self.folder / name

    def supply_handlers(self, arguments: list[str]) -> None:
        """Builds the page's plugins. "Your script" is the page's first, or else the README's."""
        for name in re.findall(r"(?<![\w/-])(?:\./)?([\w-]+\.(?:lua|so))\b", " ".join(arguments)):
            path = self.path(name)
            if path.exists() or (tool.ROOT / "scripts" / name).exists():
                continue
            if path.suffix == ".so":
                tool.compile_plugin(path, path.with_suffix(".c"))
            else:
                choices = self.page + manual.blocks(tool.ROOT / "README.md")
                scripts = (other.text for other in choices if other.language == "lua")
                path.write_text(next(text for text in scripts if not REACHES_OUT.search(text)))

    def running_process(self) -> str:
        self.children.append(subprocess.Popen([self.stand_in, "stay"]))
        return str(self.children[-1].pid)

    def shortened(self, arguments: list[str]) -> list[str]:
        """The same options, on the stand-in and for a moment."""
        words: list[str] = []
        for before, word in zip(["", *arguments], arguments):
            if word in ("--", "make") or (PROGRAM.fullmatch(word)):
                return [*words, "--", str(self.stand_in)]
            if before == "-p":
                word = self.running_process()
            words.append("100ms" if before == "--duration" else word)
        ends = "--duration" in words or words[0] in ("list", "probe", "doctor", "scripts")
        return words if ends else [*words, "--duration", "100ms"]

    def run(self, arguments: list[str], command: Command, stdin: bytes) -> tool.Result:
        """With no programs in PATH, so that an overlooked command to trace cannot start."""
        env = {**command.variables, "PATH": str(self.folder)}
        return tool.run(*arguments, status=range(4), cwd=self.folder, env=env, stdin=stdin)

    def supply_input(self, name: str, recording: tool.Recorded) -> None:
        path = self.path(name)
        if path.suffix == ".data":
            shutil.copy(recording.path, path)
        elif path.suffix == ".dat":
            shutil.copy(tool.RECORDINGS / "trace-dat/instances.dat", path)
        else:
            writer = "collapse" if path.suffix == ".folded" else "script"
            tool.run(writer, *recording.args, "-o", path)

    def run_recorded(self, arguments: list[str], command: Command, stdin: bytes) -> tool.Result:
        """On what the block has recorded, or else on the first bundled recording that fits."""
        names = {"perf.data"} | {
            word
            for before, word in zip(["", *arguments], arguments)
            if INPUT.fullmatch(word) and before != "-o"
        }
        if "perf.data" in self.made and not (result := self.run(arguments, command, stdin)).status:
            return result
        results = []
        for recording in RECORDINGS:
            for name in names - (self.made - {"perf.data"}):
                self.supply_input(name, recording)
            if command.piped and not stdin:  # from a program that is not run, such as perf script
                results.append(self.run(arguments, command, recording.path.read_bytes()))
            else:
                results.append(self.run(arguments, command, stdin))
            if not results[-1].status:
                return results[-1]
        return next((r for r in results if "has no event" not in r.stderr), results[0])

    def run_ptrace(self, command: Command, stdin: bytes = b"") -> tool.Result:
        arguments = command.words[1:]
        assert arguments[0] in HARMLESS, "add this command to HARMLESS or CANNOT_RUN"
        assert not REACHES_OUT.search(str(command)), "it may reach another host, or other files"
        for option, value in zip(arguments, arguments[1:]):
            if option in ("-o", "--output"):
                self.path(value)
        if arguments[0] != "scripts":
            self.supply_handlers(arguments)
        if not is_live(arguments):
            result = self.run_recorded(arguments, command, stdin)
            if "has no event" not in result.stderr or arguments[0] != "run":
                return result
            if "-i" in arguments:  # no bundled recording has its events, so take them live
                at = arguments.index("-i")
                arguments = arguments[:at] + arguments[at + 2 :]
        need_tracing()
        if "record" in arguments[:2]:
            self.made.add("perf.data")
        return self.run(self.shortened(arguments), command, stdin)


@pytest.fixture
def scratch(block: Block, tmp_path: Path, stand_in: Path) -> Iterator[Scratch]:
    made = Scratch(block, tmp_path, stand_in)
    yield made
    for child in made.children:
        child.kill()
        child.wait()


def check_shown_output(scratch: Scratch, output: str) -> None:
    """A `text` block just after a block of commands shows what the last of them prints."""
    block = scratch.block
    end = block.line + block.text.count("\n") + 3
    for shown in scratch.page:
        if shown.language == "text" and shown.line == end:
            assert shown.text in output


def examples_in(*languages: str) -> pytest.MarkDecorator:
    chosen = [block for block in EXAMPLES if block.language in languages]
    assert chosen
    return pytest.mark.parametrize("block", chosen, ids=str)


@examples_in("sh", "shell", "bash", "console")
def test_commands(block: Block, scratch: Scratch) -> None:
    output, reasons = b"", []
    for command in manual.commands(block):
        program, *arguments = command.words
        stdin, output = output if command.piped else b"", b""
        if program == "cc" and "-shared" in arguments:
            *flags, source, _, plugin = arguments
            flags = [flag.replace("-Icore", f"-I{tool.ROOT}/core") for flag in flags]
            tool.compile_c(scratch.path(plugin), scratch.path(source), *flags, cc=tool.PLUGIN_CC)
        elif program in ("ptrace", "build/ptrace"):
            reasons.append(why_not(arguments))
            if reasons[-1]:
                continue
            result = scratch.run_ptrace(command, stdin)
            assert result.status == 0, f"{' '.join(command.words)}\n{result.stderr}"
            output = result.raw
            if command.output:
                scratch.path(command.output).write_bytes(output)
                scratch.made.add(command.output)
    if all(reasons):
        pytest.skip(str(reasons[0]))
    check_shown_output(scratch, tool.decode(output))


@examples_in("lua")
def test_lua(block: Block, scratch: Scratch) -> None:
    if reason := why_not(["run", "--eval", *block.text.split()]):
        pytest.skip(reason)
    result = scratch.run_ptrace(Command(["ptrace", "run", "--eval", block.text], {}, False, None))
    assert result.status == 0, result.stderr


@examples_in("c")
def test_c(block: Block, scratch: Scratch) -> None:
    source = block.text
    if source.startswith("."):  # members of a plugin's description
        source = f"""#include <ptrace/plugin.h>
            static void start(pt_run *run, void *state) {{}}
            PT_PLUGIN(.name = "example", .start = start, {source});"""
    tool.compile_plugin(scratch.path("example.so"), source, "-Wall", "-Werror")
    result = scratch.run_ptrace(Command(["ptrace", "run", "./example.so"], {}, False, None))
    assert result.status == 0, result.stderr


def test_every_exception_is_still_needed() -> None:
    lines = [
        " ".join(c.words[1:]) for b in EXAMPLES if b.language == "sh" for c in manual.commands(b)
    ]
    assert [start for start in CANNOT_RUN if not any(re.match(start, x) for x in lines)] == []


def test_the_tutorials_script_and_plugin_find_the_failures(tmp_path: Path) -> None:
    files = {b.file_name: b.text for b in manual.blocks(tool.ROOT / "docs/tutorial.md")}
    recording = tool.recorded("6.12", "syscalls-raw.data")
    plugin = tool.compile_plugin(tmp_path / "failures.so", files["failures.c"])
    rows = tool.table("failures", "run", "--eval", files["failures.lua"], *recording.args)
    assert rows == tool.table("failures", "run", plugin, *recording.args)
    (opens,) = (row for row in rows if row["call"] == "openat")
    assert f"{opens['error']} {opens['count']}\n" in recording.checks()
