"""Event filters, through a Lua subscription."""

from collections.abc import Collection
from pathlib import Path

import pytest
from support import tool
from support.synth import IDLE, Recording, Task


@pytest.fixture(scope="module")
def path(tmp_path_factory: pytest.TempPathFactory) -> Path:
    rec = Recording()
    rec.define("app:put", "int key; u8 small; u64 wide; char tag[4]; __data_loc char[] file")
    nginx, shell = Task(10, "nginx"), Task(11, "sh")
    rec.event(1, 0, nginx, "app:put", key=-5, small=255, wide=2**63, tag="abcd", file="/etc/a b")
    rec.event(2, 1, shell, "app:put", key=0, small=1, wide=8, tag="ab", file="/usr/x.so")
    rec.event(3, 2, nginx, "app:put", key=7, small=6, wide=9, tag="1x", file="")
    for woken, ran in ((10, 20), (100, 5000)):
        rec.waking(woken, 3, shell)
        rec.switch(ran, 3, IDLE, shell)
        rec.switch(ran + 1, 3, shell, IDLE, "S")
    return rec.write(tmp_path_factory.mktemp("filters"))


def run(
    path: Path, text: str, event: str = "app:put", status: Collection[int] = (0,)
) -> tool.Result:
    code = f"""require("ptrace").on("{event}", function(e) print(e.time) end,
        {{ filter = [==[{text}]==] }})"""
    return tool.run("run", "--eval", code, "-i", path, status=status)


@pytest.mark.parametrize(
    "text, times",
    [
        ("key < 0", "1"),
        ("key>=-5&&key<=0", "12"),
        ("wide > 0x8", "13"),
        ("wide == 010", "2"),
        ("small == 257", "2"),
        ("small & 4", "13"),
        ("key == 0 || key == 7 && small == 9", "2"),
        ("!(key == 0 || key == 7) || !!small == 6", "13"),
        ("tag == 'abcd'", "1"),
        ('tag != "ab"', "13"),
        ("(tag == ab)", "2"),
        ("file ~ '/*/[a-c] ?'", "1"),
        ("file ~ '!*.so'", "13"),
        ("file == ''", "3"),
        ("file == '*'", ""),
        ("CPU > 0 && common_cpu != 2", "2"),
        ("COMM ~ ng* && common_pid == 10", "13"),
        (" || ".join(["key == 7"] * 3000), "3"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_meaning(path: Path, text: str, times: str) -> None:
    assert "".join(run(path, text).lines) == times


def test_derived_event(path: Path) -> None:
    assert run(path, "duration > 1us && preempted == false", "sched.wait").lines == ["5000"]


@pytest.mark.parametrize(
    "text, message",
    [
        ("key == 1 && kye > 2", "column 13: there is no field 'kye'"),
        ("kye > 2", "key, small, wide, tag, file"),
        ("key = 1", "column 5: expected one of"),
        ("key ~ 1", "~ is for strings"),
        ("tag < 'a'", "a string is compared with"),
        ("wide > -1", "unsigned"),
        ("key == 99999999999999999999", "expected a number"),
        ("tag == 'a", "quote is not closed"),
        ("(key == 1", "parenthesis is not closed"),
        ("key == 1)", "expected && or ||"),
        ("key == 1 &&", "expected the name of a field"),
        ("(" * 9000, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_errors(path: Path, text: str, message: str) -> None:
    assert message in run(path, text, status=(2,)).stderr
