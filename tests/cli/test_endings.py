"""Runs that end badly: a closed pipe, a full disk, Ctrl-C, a script gone wild, a shrinking file."""

import os
import re
import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import pytest
from support import background, capped, live, tool
from support import tracedat as dat
from support.scale import Shape

SHAPE = Shape(turns=20_000)
STREAMS = [
    "script",
    "script --format json",
    "script --format csv",
    "sched timehist",
    "sched map",
    "syscall trace",
    "export --to postgres",
    "export --to perfetto",
    "run --eval pt.on('cpu-clock',function(e)print(e.time)end)",
]
REPORTS = ["sched latency", "collapse -e cpu-clock", "flamegraph -e cpu-clock", "timechart", "view"]
REPORTS += ["export --to sqlite", "export --to pprof -e cpu-clock"]
LOOP = "io.stderr:write('looping\\n')\nwhile true do pcall(function() while true do end end) end"
PLACES = {
    "loading": LOOP,
    "starting": f"pt.on('cpu-clock', function() end) {LOOP}",
    "event": f"pt.on('cpu-clock', function() {LOOP} end)",
    "tick": f"pt.on('cpu-clock', function() end) pt.every('1ms', function() {LOOP} end)",
    "end": f"pt.on_end(function() {LOOP} end)",
}


@pytest.fixture(name="data", scope="module")
def write_data(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    path = tmp_path_factory.mktemp("endings") / "scale.data"
    SHAPE.write(path)
    yield path
    path.unlink()


def ending(ptrace: background.Background) -> tuple[int, str]:
    """Its status and messages. Unlike communicate(), this leaves its input open."""
    assert ptrace.process.stderr
    return ptrace.process.wait(background.PATIENCE), tool.decode(ptrace.process.stderr.read())


def feed(ptrace: background.Background, data: bytes) -> None:
    assert ptrace.process.stdin
    ptrace.process.stdin.write(data)
    ptrace.process.stdin.flush()


def script_file(folder: Path, text: str) -> Path:
    (folder / "wild.lua").write_text(text)
    return folder / "wild.lua"


@pytest.mark.parametrize("command", STREAMS)
def test_a_closed_pipe_ends_it_quietly_before_the_input_ends(data: Path, command: str) -> None:
    reader, writer = os.pipe()
    os.close(reader)
    with subprocess.Popen(["cat", data, "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as cat:
        words = [str(tool.BINARY), *command.split(), "-i", "-"]
        process = subprocess.run(
            words, stdin=cat.stdout, stdout=writer, stderr=subprocess.PIPE, timeout=30
        )
    os.close(writer)
    assert (process.returncode, process.stderr) == (0, b"")


@pytest.mark.parametrize("command", STREAMS + REPORTS)
def test_a_failed_write_leaves_the_old_file(data: Path, tmp_path: Path, command: str) -> None:
    output = tmp_path / "output"
    output.write_text("before")
    result = capped.run(*command.split(), "-i", data, "-o", output, file_size=20, status=1)
    assert f"cannot write {output}" in result.stderr
    assert list(tmp_path.iterdir()) == [output] and output.read_text() == "before"


@pytest.mark.parametrize("command", ["script", "sched latency", "view", "export --to sqlite"])
def test_a_full_disk_is_named(data: Path, command: str) -> None:
    result = tool.run(*command.split(), "-i", data, "-o", "/dev/full", status=1)
    assert "No space left on device" in result.stderr


def test_ctrl_c_on_a_file_ends_it_at_once(data: Path) -> None:
    with background.started(tool.BINARY, "script", "-i", data) as ptrace:
        ptrace.line()
        ptrace.process.send_signal(signal.SIGINT)
        assert ending(ptrace) == (-signal.SIGINT, "")


@pytest.mark.parametrize("writer_finishes", [True, False])
def test_ctrl_c_on_a_pipe_still_gives_the_report(data: Path, writer_finishes: bool) -> None:
    content = data.read_bytes()
    with background.started(tool.BINARY, "info", "-i", "-", "--format", "json") as ptrace:
        feed(ptrace, content[:-1000])
        ptrace.process.send_signal(signal.SIGINT)
        time.sleep(0.2)
        feed(ptrace, content[-1000:])
        if not writer_finishes:
            ptrace.process.wait(background.PATIENCE)
        result = ptrace.finish()
    assert result.quality["events"] == SHAPE.events
    assert ("before its writer had finished" in result.stderr) != writer_finishes


@pytest.mark.parametrize("place", PLACES)
def test_ctrl_c_names_the_line_of_a_loop(data: Path, tmp_path: Path, place: str) -> None:
    script = script_file(tmp_path, PLACES[place])
    with background.started(tool.BINARY, "run", script, "-i", data, "-o", tmp_path / "o") as ptrace:
        ptrace.read_until("looping", stderr=True)
        time.sleep(0.1)
        ptrace.process.send_signal(signal.SIGINT)
        status, messages = ending(ptrace)
    assert status == -signal.SIGINT and "wild.lua:2: interrupted" in messages
    assert list(tmp_path.iterdir()) == [script]


def test_ctrl_c_ends_a_loop_in_a_coroutine(data: Path, tmp_path: Path) -> None:
    script = script_file(tmp_path, f"pt.on('cpu-clock', coroutine.wrap(function() {LOOP} end))")
    with background.started(tool.BINARY, "run", script, "-i", data) as ptrace:
        ptrace.read_until("looping", stderr=True)
        ptrace.process.send_signal(signal.SIGINT)
        assert ending(ptrace)[0] == -signal.SIGINT


@live.needs_tracing
def test_one_ctrl_c_ends_a_live_loop_and_removes_its_probe(tmp_path: Path) -> None:
    program = tool.compile_c(tmp_path / "probed", "int main(void) { return 0; }")
    script = script_file(tmp_path, f"pt.on('uprobe:{program}:main', function() {LOOP} end)")
    with background.started(tool.BINARY, "run", script, "--", program) as ptrace:
        ptrace.read_until("looping", stderr=True)
        ptrace.process.send_signal(signal.SIGINT)
        status, messages = ending(ptrace)
    assert status == -signal.SIGINT and "wild.lua:2: interrupted" in messages
    assert str(program) not in Path("/sys/kernel/tracing/uprobe_events").read_text()


@live.needs_tracing
def test_ctrl_c_leaves_a_slow_report_time_to_finish() -> None:
    slow = (
        "pt.on('faults', function() end) pt.on_end(function() os.execute('sleep 1.5') print(1) end)"
    )
    with background.tracing("--eval", slow, "--", "sleep", "30") as ptrace:
        assert ptrace.interrupt().lines[0] == "1"


@pytest.mark.parametrize(
    "body",
    [
        "local function f() return 1 + f() end f()",
        "local function f() string.gsub('a', 'a', f) end f()",
        "local function f() coroutine.wrap(f)() end f()",
    ],
)
def test_endless_recursion(data: Path, tmp_path: Path, body: str) -> None:
    script = script_file(tmp_path, f"pt.on('cpu-clock', function() {body} end)")
    messages = capped.run("run", script, "-i", data, status=1).stderr
    assert "stack overflow" in messages and "wild.lua:1" in messages


@pytest.mark.skipif(capped.is_sanitized(), reason="it needs the cap on memory")
@pytest.mark.parametrize(
    "body, message",
    [
        ("kept[n] = {n}", "wild.lua: not enough memory"),
        ("rows:add(('x'):rep(9999) .. n)", "memory"),
    ],
)
def test_endless_memory(data: Path, tmp_path: Path, body: str, message: str) -> None:
    start = "local kept, rows = {}, pt.table('rows', {columns = {'text'}})"
    script = script_file(
        tmp_path, f"{start} pt.on_end(function() for n = 1, 1e12 do {body} end end)"
    )
    arguments: list[tool.Argument] = ["run", script, "-i", data, "-o", tmp_path / "output"]
    assert message in capped.run(*arguments, memory=256 * capped.MB, status=1).stderr
    assert list(tmp_path.iterdir()) == [script]


@pytest.mark.parametrize("kind", ["rounds", "no rounds", "text", "trace.dat"])
def test_a_file_that_shrinks(tmp_path: Path, data: Path, kind: str) -> None:
    path = tmp_path / "shrinking"
    if kind == "text":
        tool.run("script", "-i", data, "-o", path)
    elif kind == "trace.dat":
        trace = dat.Trace()
        event = trace.event(dat.EXIT, 7, trace.pack("LL", 110, 0))
        path.write_bytes(trace.build([trace.page(1000, [(0, event)] * 100)] * 2000))
    else:
        Shape(turns=60_000, round_turns=200 if kind == "rounds" else 60_000).write(path)
    with background.started(tool.BINARY, "script", "-i", path) as ptrace:
        ptrace.line()
        os.truncate(path, 4096)
        messages = tool.decode(ptrace.process.communicate(timeout=background.PATIENCE)[1])
    assert ptrace.process.returncode == 3 and re.search(
        "while it was (being )?read", messages
    ), messages
