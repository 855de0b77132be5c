"""`ptrace complete` and `--version` agree with --help and with the build's list of libraries."""

import re
from pathlib import Path

import pytest

from support import installed, tool


def offered(line: str, folder: Path | None = None) -> list[str]:
    variables = {"PTRACE_PATH": str(folder or "")}
    result = tool.run("complete", *line.split(" "), cwd=folder, env=variables)
    return [candidate.partition("\t")[0] for candidate in result.lines]


def test_every_command_and_option_of_help_is_offered_once() -> None:
    commands = re.findall(r"^  ([a-z]+(?: [a-z]+)?)(?: HANDLER...)?  ", tool.run("-h").stdout, re.M)
    assert sorted(offered("")) == sorted({command.split()[0] for command in commands})
    for command in [*commands, "sched record", "timechart record", "run sched-latency"]:
        text = tool.run(*command.split(), "--help").stdout
        options = {"--help", *re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.MULTILINE)}
        options |= {"--eval"} if command.startswith("run") else set()
        assert sorted(offered(f"{command} --")) == sorted(options), command


@pytest.mark.parametrize(
    "line, expected",
    [
        ("kmem ", "leaks stat record"),
        ("help sched la", "latency"),
        ("-i perf.data kmem st", "stat"),
        ("top --by ", "symbol library comm"),
        ("top --by=s", "--by=symbol"),
        ("info --format ", "text json csv html svg"),
        ("list --format ", "text json csv"),
        ("list tr", "tracepoint"),
        ("scripts ", "show new definitions"),
        ("info -i ", ":files"),
        ("info --top ", ""),
        ("run kmem.stat --calle", "--caller"),
        ("record --for kmem.stat,sched.la", "kmem.stat,sched.latency"),
        ("record -a -- make -", ":command"),
        ("nonsense ", ""),
        ("info --nonsense=", ""),
    ],
)
def test_candidates(line: str, expected: str) -> None:
    assert offered(line) == expected.split()


def test_a_users_script_is_offered_but_never_run(tmp_path: Path) -> None:
    for name in ("mine.lua", "sched-latency"):
        (tmp_path / name).write_text('io.open("ran", "w")')
    assert offered("run min", tmp_path) == ["mine", ":files"]
    for name in ("mine", "mine.lua", "sched-latency"):
        assert offered(f"run {name} --inp", tmp_path) == ["--input"]
    assert not (tmp_path / "ran").exists()


def test_version_lists_every_optional_library() -> None:
    assert sorted(installed.features(tool.BINARY)) == sorted(installed.optional_libraries())
