"""How a script is loaded: its text, modules, options, output and errors."""

from pathlib import Path

import pytest
from support import tool
from support.synth import Recording, Task


@pytest.fixture
def data(tmp_path: Path) -> Path:
    rec = Recording()
    for time in (1_000_000_000, 3_500_000_000):
        rec.event(time, 0, Task(7, "a\x1b[2J"), "kmem:kfree", ptr=16)
    return rec.write(tmp_path)


def run(data: Path, code: str, *arguments: str, status: int = 0) -> tool.Result:
    script = data.with_name("mine.lua")
    script.write_bytes(code.encode())
    return tool.run("run", script, *arguments, "-i", data, status=status)


OPTIONS = """
pt.describe { summary = "Shows options", help = "At length.", example = "try this" }
local o = pt.options {
  { "first", positional = true, required = true },
  min_time = { type = "duration", default = "2ms", letter = "m", help = "the shortest" },
  by = { choices = { "comm", "tid" }, default = "comm" },
  rows = 3, ratio = 0.5, loud = false, label = { type = "string" },
}
print(o.first, o.min_time, o.by, o.rows, o.ratio, o.loud, o.label)
"""


def test_options_have_types_and_defaults(data: Path) -> None:
    assert run(data, OPTIONS, "x").lines[0] == "x\t2000000\tcomm\t3\t0.5\tfalse\tnil"
    given = "x --min-time 1.5s --by tid --rows 9 --ratio 2.5 --loud --label hi".split()
    assert run(data, OPTIONS, *given).lines[0] == "x\t1500000000\ttid\t9\t2.5\ttrue\thi"
    assert "comm" in run(data, OPTIONS, "x", "--by", "cpu", status=2).stderr
    assert "first" in run(data, OPTIONS, status=2).stderr.lower()


def test_help_needs_no_input_and_runs_nothing_after_the_options(data: Path) -> None:
    text = run(data.with_name("absent"), OPTIONS + "error 'ran'", "--help").stdout
    for part in ("Shows options", "At length.", "try this", "--min-time", "the shortest"):
        assert part in text


def test_main_chunk_runs_once_even_through_require_and_pcall(data: Path) -> None:
    data.with_name("beside.lua").write_text("print 'module'; return pt.options { n = 4 }")
    code = (
        "print 'first'; local ok, o = pcall(require, 'beside'); print(ok, o.n, require 'beside'.n)"
    )
    assert run(data, code, "--n", "5").lines[:3] == ["first", "module", "true\t5\t5"]


def test_text_as_editors_save_it_keeps_its_line_numbers(data: Path) -> None:
    result = run(data, "\ufeff#!/usr/bin/env ptrace\r\n\r\nerror 'here'\r\n", status=1)
    assert "mine.lua:3: here" in result.stderr


def test_binary_chunks_are_refused(data: Path) -> None:
    assert "binary chunk" in run(data, "\x1bLuaT", status=1).stderr


def test_printed_names_are_escaped_and_leave_json_valid(data: Path) -> None:
    code = "pt.on('kmem:*', function(e) print(e.comm, 1); io.write(e.comm, 2, '\\n') end)"
    assert run(data, code).lines[:2] == ["a\\x1b[2J\t1", "a\\x1b[2J2"]
    result = run(data, code, "--format", "json")
    assert result.quality["events"] == 2
    assert "a\\x1b[2J\t1\n" in result.stderr


def test_exit_keeps_the_output(data: Path) -> None:
    code = "pt.on('kmem:*', function() print 'once'; os.exit(%d) end)"
    assert run(data, code % 0).lines.count("once") == 1
    assert "status 4" in run(data, code % 4, status=1).stderr


@pytest.mark.parametrize(
    "call, during",
    [
        ("pt.on('kmem:kfree', fail)", "kmem:kfree at 1.000000000"),
        ("pt.every('1s', fail)", "pt.every at "),
        ("pt.on_end(fail)", "the end of the input at 3.500000000"),
    ],
)
def test_error_names_line_event_and_time(data: Path, call: str, during: str) -> None:
    code = "local function inner() return nil + 1 end\nlocal function fail() inner() end\n"
    error = run(data, f"{code}pt.on('kmem:*', function() end) {call}", status=1).stderr
    assert "mine.lua:1: attempt to perform arithmetic" in error
    assert during in error
    assert "mine.lua:2" in error


@pytest.mark.parametrize(
    "code, advice",
    [
        ("x = = 1", "unexpected symbol"),
        ("error {}", "a table was raised"),
        ("pt.onn()", "no function 'onn'"),
        ("coroutine.wrap(function() pt.spans() end)()", "call pt.options first"),
        ("pt.spans() pt.options {}", "before every call"),
        ("pt.options { n = { type = 'int' } }", "flag, string, integer"),
        ("pt.options { n = { type = 'duration', default = 'soon' } }", "does not fit"),
        ("print(pt.options { n = 1 }.m)", "no option 'm'"),
        ("pt.on('kmem:*', print, { stacks = true })", "unknown setting 'stacks'"),
        ("pt.on('kmem:*', function() pt.on('x', print) end)", "as the script starts"),
        ("pt.on('kmem:*', function(e, args) return args.pointer end)", "call_site, ptr"),
        ("pt.on('kmem:*', function(e) return e.ptr end)", "did you mean args.ptr"),
        ("pt.on('kmem:*', function(e) e.time = 1 end)", "cannot be changed"),
        ("pt.on('kmem:*', function(e) old = old or e; print(old.time) end)", "e:copy()"),
        (
            "pt.on('kmem:*', function(_, a) old = a end) pt.on_end(function() print(old) end)",
            "copy",
        ),
        ("pt.every(1, print)", "at least 1us"),
        ("pt.stats('s', { keys = { 'a', 'b' } }):add(1, 2)", "add(a, b, amount), but got 2"),
        ("pt.counts('c'):add('x')", "the amount is a string"),
        ("pt.stats('s'):add(0 / 0)", "not finite"),
        ("pt.counts('c').add(1)", "colon"),
        ("pt.counts('c') pt.stats('c')", "already a result"),
        ("pt.stats('s', { unit = 'ms' })", "unknown unit 'ms'"),
        ("pt.stats('s', { sort = 'best' })", "no column 'best'"),
        ("pt.table('t', { columns = { 'a' } }):add { b = 1 }", "the row has 'b'"),
        ("pt.table('t', { columns = { 'a' }, keep = 1 })", "needs 'sort'"),
        ("pt.spans():close(1, 2, 3)", "keys = 2"),
        ("pt.spans():open(nil, 2)", "key is nil"),
    ],
)
def test_misuse_is_explained(data: Path, code: str, advice: str) -> None:
    error = run(data, code, status=1).stderr
    assert advice in error
    assert "mine.lua:1" in error
