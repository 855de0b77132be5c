"""The definitions for editors name all of the real Lua API, and nothing else."""

import re

import pytest

from support import tool

TEXT = (tool.ROOT / "core/lua/ptrace.d.lua").read_text()
KINDS = ("counts", "stats", "histogram", "stacks", "table")
KEYS = "local function keys(t) for key in pairs(t) do print(key) end end "


def fields(name: str) -> set[str]:
    found = re.search(rf"^---@class ptrace\.{name}(?:: ptrace\.(\w+))?\n((?:---.*\n)*)", TEXT, re.M)
    assert found, f"no class {name}"
    own = set(re.findall(r"^---@field \[?(\w+)", found[2], re.M))
    return own | (fields(found[1]) if found[1] else set())


def functions(owner: str) -> set[str]:
    return set(re.findall(rf"^function {owner}[.:](\w+)", TEXT, re.M))


def run(code: str, status: int = 0) -> tool.Result:
    recording = tool.recorded("6.12", "offcpu-chain.data")
    return tool.run("run", "--eval", KEYS + code, *recording.args, status=status)


def printed(code: str) -> set[str]:
    """The words that it prints before it ends, without the report."""
    lines = run(f"{code} pt.on_end(function() print('END') end)").lines
    return set(lines[: lines.index("END")])


def set_in_c(file: str, function: str) -> set[str]:
    """The keys that a function of the binding sets, since a nil one cannot be seen from Lua."""
    source = (tool.ROOT / "core/lua" / file).read_text()
    (body,) = re.findall(rf"^static \w+ {function}\(.*?^}}", source, re.M | re.S)
    return set(re.findall(r'(?:set_field\(lua|strcmp\(key), "(\w+)"', body))


def test_the_command_prints_them() -> None:
    assert tool.run("scripts", "definitions").stdout == TEXT


def test_functions() -> None:
    assert printed("keys(pt)") == functions("pt")


@pytest.mark.parametrize(
    "owner, maker",
    [
        ("Spans", "pt.spans()"),
        ("Counter", "pt.counter('a', 'b')"),
        ("Count", "pt.count { 'sched:sched_switch' }"),
        ("Result", "pt.table('t', { columns = { 'a' } })"),
        *(("Result", f"pt.{kind}('t')") for kind in KINDS[:-1]),
    ],
)
def test_methods(owner: str, maker: str) -> None:
    assert printed(f"keys({maker})") == functions(owner)


def test_the_fields_of_an_event() -> None:
    message = run("pt.on('*', function(e) return e.nonesuch end)", status=1).stderr
    (names,) = re.findall(r"nonesuch.*?((?:\w+, )+\w+)", message)
    assert set(names.split(", ")) - functions("Event") == fields("Event")
    for method in functions("Event"):
        run(f"pt.on('*', function(e) e:{method}() end)")


@pytest.mark.parametrize(
    "name, file, makers",
    [
        ("Frame", "stack.c", "make_frame frame_index"),
        ("Gap", "subscribe.c", "deliver_gap"),
        ("Input", "helpers.c", "input"),
        ("Task", "helpers.c", "task"),
    ],
)
def test_the_fields_of_tables(name: str, file: str, makers: str) -> None:
    assert {key for maker in makers.split() for key in set_in_c(file, maker)} == fields(name)


SETTINGS = {
    "Description": "pt.describe(%s)",
    "Option": "pt.options { a = %s }",
    "OnSettings": "pt.on('*', print, %s)",
    "CallSettings": "pt.on_call('f', print, %s)",
    "Column": "pt.table('t', { columns = { %s } })",
    "CountSettings": "pt.count(%s)",
    "SpansSettings": "pt.spans(%s)",
    **{f"{kind.title()}Settings": f"pt.{kind}('t', %s)" for kind in KINDS},
}


@pytest.mark.parametrize("name", SETTINGS)
def test_settings(name: str) -> None:
    wrong = "{ name = 'a', nonesuch = 1 }" if name == "Column" else "{ nonesuch = 1 }"
    (known,) = re.findall("the settings are (.*)", run(SETTINGS[name] % wrong, status=1).stderr)
    assert set(known.split(", ")) == fields(name)


def test_every_class_of_settings_is_checked() -> None:
    assert set(re.findall(r"@class ptrace\.(\w+Settings)", TEXT)) <= set(SETTINGS)
