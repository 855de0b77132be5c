"""`ptrace scripts`, and the user's own folders in PTRACE_PATH."""

from pathlib import Path

import pytest

from support import tool
from support.live import needs_tracing
from support.synth import Recording, Task

CALLS = tool.recorded("6.12", "syscalls-raw.data")
PLUGIN = """#include <ptrace/plugin.h>
static void start(pt_run *run, void *state) { pt_warn(run, "native ran"); }
PT_PLUGIN(.name = "native", .summary = "In C", .start = start);"""


def listed(*folders: Path) -> dict[str, tool.Row]:
    env = {"PTRACE_PATH": ":".join(map(str, folders))}
    return tool.keyed(tool.table("scripts", "scripts", env=env), "name")


def test_bundled_handlers_are_listed_as_they_describe_themselves() -> None:
    rows = listed()
    assert rows["kmem.stat"]["kind"] == "plugin"
    scripts = {name for name, row in rows.items() if row["kind"] == "script"}
    assert scripts == {path.stem for path in (tool.ROOT / "scripts").glob("*.lua")}
    for name, row in rows.items():
        assert tool.run("run", name, "--help").lines[2] == row["summary"]
    overview = tool.run("--help").stdout
    assert "ptrace scripts" in overview and "sched-latency" not in overview


@pytest.mark.parametrize(
    "code",
    [
        'pt.describe "It\'s so"',
        "\ufeff#!/usr/bin/ptrace run\r\npt.describe('It\\'s so')\r\n",
        '-- pt.describe "no"\n--[=[\npt.describe "no" ]=] pt.describe [[\nIt\'s so\nHelp.]]',
        'pt.describe { help = "summary = \'no\'", summary = "It\'s" .. " so" }',
    ],
)
def test_summaries(code: str, tmp_path: Path) -> None:
    (tmp_path / "mine.lua").write_text(code)
    assert listed(tmp_path)["mine"]["summary"] == "It's so"


def test_listing_runs_nothing_and_survives_broken_files(tmp_path: Path) -> None:
    mark = tmp_path / "ran"
    (tmp_path / "eager.lua").write_text(f'io.open("{mark}", "w") pt.describe "Eager\\27[2J"')
    (tmp_path / "broken.lua").write_text('pt.describe { summary = "never closed \\')
    (tmp_path / "junk.so").write_text("junk")
    (tmp_path / "folder.lua").mkdir()
    tool.compile_plugin(tmp_path / "native.so", PLUGIN)
    quits = "#include <unistd.h>\n__attribute__((constructor)) void f(void) { _exit(9); }"
    tool.compile_plugin(tmp_path / "quits.so", quits)
    rows = listed(tmp_path, tmp_path / "absent", tmp_path)
    own = {name for name, row in rows.items() if row["folder"]}
    assert own == {"eager", "broken", "junk", "native", "quits"}
    assert rows["native"]["summary"] == "In C" and "cannot be loaded" in rows["quits"]["summary"]
    assert "Eager\\x1b[2J" in tool.run("scripts", env={"PTRACE_PATH": str(tmp_path)}).stdout
    assert not mark.exists()


def test_folders_are_searched_in_order(tmp_path: Path) -> None:
    first, second = tmp_path / "first", tmp_path / "second"
    for folder in first, second:
        folder.mkdir()
        (folder / "sched-latency.lua").write_text(f'print("{folder.name}", require "shared")')
    (second / "shared.lua").write_text('return "module"')
    tool.compile_plugin(second / "native.so", PLUGIN)
    env = {"PTRACE_PATH": f":{first}::{second}"}
    for name in "sched-latency", "sched-latency.lua":
        assert tool.run("run", name, *CALLS.args, env=env).lines == ["first\tmodule"]
    for name in "native", "native.so":
        assert "native ran" in tool.run("run", name, *CALLS.args, env=env).stderr
    assert listed(first, second)["sched-latency"]["folder"] == str(first)
    assert '"first"' in tool.run("scripts", "show", "sched-latency", env=env).stdout
    assert (
        "ptrace scripts"
        in tool.run("run", "native", cwd=second, env=env | {"PTRACE_PATH": ":"}, status=2).stderr
    )


def test_a_linked_script_finds_the_modules_beside_its_file(tmp_path: Path) -> None:
    (tmp_path / "real").mkdir()
    (tmp_path / "real/main.lua").write_text('print(require "beside")')
    (tmp_path / "real/beside.lua").write_text('return "found"')
    (tmp_path / "link.lua").symlink_to("real/main.lua")
    assert tool.run("run", tmp_path / "link.lua", *CALLS.args).lines == ["found"]


def test_show() -> None:
    source = (tool.ROOT / "scripts/sched-latency.lua").read_bytes()
    assert tool.run("scripts", "show", "sched-latency").raw == source
    assert "C plugin" in tool.run("scripts", "show", "kmem.stat", status=1).stderr
    assert "no script 'nope'" in tool.run("scripts", "show", "nope", status=2).stderr
    assert "one name" in tool.run("scripts", "show", status=2).stderr
    assert "unexpected 'nope'" in tool.run("scripts", "nope", status=2).stderr


def test_a_reserved_letter_is_refused() -> None:
    code = 'pt.options { pattern = { letter = "p" } }'
    assert "-p, which is --pid" in tool.run("run", "--eval", code, status=1).stderr


def test_a_starter_has_the_inputs_events_and_replaces_nothing(tmp_path: Path) -> None:
    (tmp_path / "perf.data").symlink_to(CALLS.path)
    tool.run("scripts", "new", "mine", cwd=tmp_path)
    code = (tmp_path / "mine.lua").read_text()
    assert "args.ret " in code and '"syscall.call"' in code and "sched.wait" not in code
    rows = tool.table("events", "run", "mine.lua", cwd=tmp_path)
    recorded = sum(row["count"] for row in rows if row["event"].startswith("raw_syscalls:"))
    assert f"({recorded} samples)" in CALLS.log
    (tmp_path / "mine.lua").write_text("edited")
    assert "exists" in tool.run("scripts", "new", "mine.lua", cwd=tmp_path, status=1).stderr
    tool.run("scripts", "new", "-o", "mine.lua", cwd=tmp_path, status=2)
    assert (tmp_path / "mine.lua").read_text() == "edited"
    tool.run("scripts", "new", "none.lua", "-e", "no:such", *CALLS.args, cwd=tmp_path, status=1)
    assert not (tmp_path / "none.lua").exists()


@pytest.mark.parametrize("name", ["cpu-fp", "fmt-pipe", "kmem", "lock", "futex", "block", "uprobe"])
def test_a_starter_runs(name: str) -> None:
    recording = tool.recorded("6.12", f"{name}.data")
    code = tool.run("scripts", "new", *recording.args).stdout
    assert tool.table("events", "run", "--eval", code, *recording.args)


def test_odd_names_stay_text_in_a_starter(tmp_path: Path) -> None:
    name = 'app:a",print(1))--|[x]*\\\x1b'
    rec = Recording()
    rec.define(name, "int end; int plain")
    rec.event(10, 0, Task(100, "a"), name, (), end=1, plain=2)
    path = rec.write(tmp_path)
    code = tool.run("scripts", "new", "-i", path).stdout
    assert 'args["end"]' in code and "args.plain" in code and "\x1b" not in code
    rows = tool.table("events", "run", "--eval", code, "-i", path)
    assert rows == [{"event": name, "comm": "a", "count": 1}]


@needs_tracing
@pytest.mark.parametrize(
    "event, field",
    [("syscalls:sys_enter_openat", "filename"), ("uprobe:libc:malloc(size=arg1:u64)", "size")],
)
def test_a_starter_from_the_running_kernel(event: str, field: str) -> None:
    code = tool.run("scripts", "new", "-e", event).stdout
    code = code.replace(f"-- args.{field} ", f"assert(args.{field}) --")
    assert "assert" in code
    assert tool.report_on(["run", "--eval", code], ["ls"]).table("events")
