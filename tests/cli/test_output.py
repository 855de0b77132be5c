"""Results in text, JSON and CSV, filled by scripts with amounts that the tests choose."""

import csv
import random
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import pytest
from support import tool
from support.synth import Recording, Task

Script = Callable[..., tool.Result]
JSON = ("--format", "json")
CSV = ("--format", "csv")

HUNDRED = """local s = pt.stats("s", { keys = { "key" }, unit = "ns" })
for i = 1, 100 do s:add(("k%03d"):format(i), i) s:add(("k%03d"):format(i), i % 7 * 1000) end"""


@pytest.fixture
def script(tmp_path: Path) -> Script:
    """Runs code over events at 1, 2 and 3 seconds, with five more lost."""
    rec = Recording()
    rec.define("app:tick", "int n")
    for n in (1, 2, 3):
        rec.event(n * 10**9, 0, Task(7, "app"), "app:tick", n=n)
    rec.lost(3 * 10**9 + 1, 0, 5)
    path = rec.write(tmp_path)

    def run(code: str, *arguments: tool.Argument, status: int = 0) -> tool.Result:
        source = tmp_path / "script.lua"
        source.write_text(f'local pt = require "ptrace"\npt.on("*", function() end)\n{code}')
        return tool.run("run", source, "-i", path, *arguments, status=status)

    return run


def fill(kind: str, amounts: Sequence[float]) -> str:
    listed = ",".join(map(repr, amounts))
    return f"local r = pt.{kind}('r') for _, x in ipairs {{{listed}}} do r:add(x) end"


@pytest.mark.parametrize("count", [1, 2, 511, 512, 5000])
@pytest.mark.parametrize("shape", ["small", "wide", "signed", "real"])
def test_statistics_agree_with_a_model(script: Script, shape: str, count: int) -> None:
    rng = random.Random(count)
    draws: dict[str, Callable[[], float]] = {
        "small": lambda: rng.randrange(200),
        "wide": lambda: int(2 ** rng.uniform(0, 50)),
        "signed": lambda: rng.randrange(-(10**6), 10**5),
        "real": lambda: rng.gauss(0.001, 0.002),
    }
    amounts = [draws[shape]() for _ in range(count)]
    (row,) = script(fill("stats", amounts), *JSON).table("r")
    assert (row["count"], row["min"], row["max"]) == (count, min(amounts), max(amounts))
    assert row["total"] == (pytest.approx(sum(amounts)) if shape == "real" else sum(amounts))
    assert abs(row["avg"] - sum(amounts) / count) <= (1e-12 if shape == "real" else 0.5)
    for percent in (50, 99):
        exact = sorted(amounts)[(count * percent + 99) // 100 - 1]
        assert abs(row[f"p{percent}"] - exact) <= abs(exact) / 100


def test_sums_never_wrap(script: Script) -> None:
    most = 2**63 - 1
    (row,) = script(fill("stats", [most] * 2), *JSON).table("r")
    assert (row["total"], row["avg"], row["p50"]) == (2 * most, most, most)
    result = script(fill("counts", [most] * 3), *JSON)
    assert result.table("r") == [{"count": float(3 * most)}]
    assert "rounded" in result.stderr


def test_histogram_buckets_hold_their_amounts(script: Script) -> None:
    amounts = [
        -5,
        -4,
        -4.5,
        -2.0,
        -1,
        -0.5,
        0,
        0.5,
        1,
        2,
        3,
        3.5,
        4,
        2**60 - 1,
        2**60,
        2**63 - 1,
    ]
    rows = script(fill("histogram", amounts), *JSON).table("r")
    assert [row["low"] for row in rows[1:]] == [row["high"] for row in rows[:-1]]
    assert (rows[0]["low"], rows[-1]["high"]) == (-8, 2**63)
    for row in rows:
        assert row["count"] == sum(row["low"] <= x < row["high"] for x in amounts)


def test_histogram_bars(script: Script) -> None:
    assert script(fill("histogram", [2, 3, 9])).lines[:4] == [
        "r",
        "  2 ..  4  2 |" + "#" * 40,
        "  4 ..  8  0 |",
        "  8 .. 16  1 |" + "#" * 20,
    ]


def test_text_is_aligned_by_display_width(script: Script) -> None:
    code = """local t = pt.table("t", { title = "Title", columns = { "name", { "wait", "ns" } } })
    t:add("日本語", 1250000) t:add("e\\u{301}", 7) t:add("\\27[m", nil) pt.counts("none")"""
    *lines, counter = script(code).lines[:10]
    assert lines == [
        "Title",
        "name       wait",
        "日本語  1.25 ms",
        "e\u0301          7 ns",
        "\\x1b[m        -",
        "",
        "none",
        "(no rows)",
        "",
    ]
    assert counter.startswith("5 ") and "lost" in counter


def test_summary_is_exact(script: Script) -> None:
    code = """pt.table("t", { summary = true, columns = { { "n", "bytes", label = "Total" } } })
      :add(123456789)"""
    assert script(code).lines[1] == "Total: 123456789"


def test_text_shows_a_screenful_and_data_holds_all(script: Script) -> None:
    assert script(HUNDRED).lines[42] == "(60 more rows; --top 0 shows all)"
    assert script(HUNDRED, "--top", 0).stdout.count("\nk") == 101
    assert len(script(HUNDRED, *JSON).table("s")) == 100
    assert len(script(HUNDRED, *CSV).lines) == 101
    assert len(script(HUNDRED, *CSV, "--top", 3).lines) == 4


@pytest.mark.parametrize("name", ["min", "min_ns", "count", "key"])
def test_sort(script: Script, name: str) -> None:
    rows = script(HUNDRED, *JSON, "--sort", name).table("s")
    by_min = name.startswith("min")
    assert rows == sorted(rows, key=lambda row: (-row["min_ns"] * by_min, row["key"]))


def test_unknown_sort_lists_the_columns(script: Script) -> None:
    result = script(HUNDRED, "--sort", "p75", status=2)
    assert "key count total_ns avg_ns min_ns p50_ns p99_ns max_ns" in result.stderr
    assert not result.stdout


def test_keep_holds_the_worst_and_the_earliest_of_ties(script: Script) -> None:
    code = """local t = pt.table("t", { columns = { "id", "n" }, sort = "n", keep = 25 })
    for i = 1, 1000 do t:add("row " .. i, i * 37 % 101) end"""
    rows: list[tool.Row] = [{"id": f"row {i}", "n": i * 37 % 101} for i in range(1, 1001)]
    assert script(code, *JSON).table("t") == sorted(rows, key=lambda row: -int(row["n"]))[:25]


def test_cells_in_json_and_csv(script: Script) -> None:
    code = """local t = pt.table("t", { columns = { "a", "b", { "c", "hex" } } })
    t:add('=x,"y"', math.mininteger, -1) t:add(0.1, 1 / 0, nil) t:add(true, "\\xff\\n", 16)"""
    result = script(code, *JSON)
    assert [list(row.values()) for row in result.table("t")] == [
        ['=x,"y"', -(2**63), "0xffffffffffffffff"],
        [0.1, None, None],
        [True, "\\xff\n", "0x10"],
    ]
    assert (result.quality["events"], result.quality["lost_events"]) == (3, 5)
    result = script(code, *CSV)
    assert list(csv.reader(result.lines)) == [
        ["a", "b", "c"],
        ['\'=x,"y"', str(-(2**63)), "0xffffffffffffffff"],
        ["0.1", "", ""],
        ["true", "\\xff\\x0a", "0x10"],
    ]
    assert "lost" in result.stderr


def test_streams_do_not_mix(script: Script) -> None:
    code = """pt.counts("held"):add()
    local a = pt.table("a", { columns = { "n" }, stream = true })
    local b = pt.table("b", { columns = { "n" }, stream = true })
    pt.on_end(function() for i = 1, 20000 do b:add(-i) a:add(i) end end)"""
    numbers = range(1, 20001)
    assert script(code, *JSON).json()["tables"] == {
        "held": [{"count": 1}],
        "a": [{"n": n} for n in numbers],
        "b": [{"n": -n} for n in numbers],
    }
    assert sorted(script(code, *CSV, "--top", 2).stdout.strip().split("\n\n")) == [
        "# a\nn\n1\n2",
        "# b\nn\n-1\n-2",
        "# held\ncount\n1",
    ]
    lines = Counter(line.strip() for line in script(code).lines)
    assert all(lines[str(n)] and lines[str(-n)] for n in numbers) and lines["n"] == 2


def test_intervals(script: Script) -> None:
    code = """local a, b = pt.counts("a"), pt.counts("b")
    pt.on("app:tick", function(e, args)
      a:add(args.n) b:add(args.n)
      if args.n < 3 then a:flush() b:flush() end
    end)"""
    rows = [(10**9, 1), (2 * 10**9, 2), (None, 3)]
    expected = [{"time_ns": time, "count": count} for time, count in rows]
    assert script(code, *JSON).json()["tables"] == {"a": expected, "b": expected}
    assert script(code, *CSV).lines[:3] == ["# a", "time_ns,count", "1000000000,1"]
    assert {"a at 1.000000", "b at 2.000000", "a at the end"} <= set(script(code).lines)


def test_stacks_alone_are_clean_and_agree_with_json(kernel: str) -> None:
    code = """local s = pt.stacks("s", { keys = { "comm" } })
    pt.on("sched:sched_switch", function(e) s:add("a b", e.stack) end, { stack = true })"""
    command = ["run", "--eval", code, *tool.recorded(kernel, "offcpu-chain.data").args]
    rows = tool.table("s", *command)
    expected = sorted(f"a_b;{';'.join(row['stack'])} {row['weight']}" for row in rows)
    assert len(rows) > 1 and tool.run(*command).lines == expected
