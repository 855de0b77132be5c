"""`report`, against perf's own reports, known truth and profiles written out by hand."""

import re
from pathlib import Path

import pytest
from support import elf, tool
from support.synth import KERNEL_TEXT, Recording, Task

APP, WORKER, OTHER = Task(100, "app"), Task(101, "worker", process=100), Task(200, "other")
MAIN, WALK, LEAF = (KERNEL_TEXT + (n << 12) + 1 for n in range(3))
PERF_ROW = re.compile(r"^ +([\d.]+)% +(\d+) +\S+ +(\S+) +\[[.k]\] ((?!0x).*?) *$", re.MULTILINE)


def rows(name: str, columns: str, *arguments: tool.Argument) -> list[tuple[object, ...]]:
    table = tool.table(name, "report", *arguments)
    return [tuple(row[column] for column in columns.split()) for row in table]


def named(rec: Recording, folder: Path) -> list[tool.Argument]:
    table = folder / "kallsyms"
    names = zip((MAIN, WALK, LEAF), ("main", "walk", "leaf"))
    table.write_text("".join(f"{address - 1:x} t {name}\n" for address, name in names))
    return ["-i", rec.write(folder), "--kallsyms", table]


@pytest.fixture
def profile(tmp_path: Path) -> list[tool.Argument]:
    rec = Recording()
    rec.sample(1, 0, APP, [LEAF, WALK, WALK + 4, MAIN], period=60)
    rec.sample(2, 1, WORKER, [WALK, MAIN], period=30)
    rec.sample(3, 1, OTHER, [LEAF, MAIN], period=10)
    return named(rec, tmp_path)


@pytest.mark.parametrize("name", ["cpu-fp.data", "cpu-cxx.data"])
def test_shares_equal_perfs(kernel: str, name: str) -> None:
    recorded = tool.recorded(kernel, name)
    perfs = PERF_ROW.findall(recorded.reference("report"))
    options = "--stdio --no-children -n --sort comm,dso,symbol".split()
    ours = [
        (f"{row['self_percent']:.2f}", str(row["samples"]), row["dso"], row["symbol"])
        for row in tool.table("profile", "report", *recorded.args, *options)
        if row["symbol"] != "[unknown]"
    ]
    at_hand = ("prof_", "[kernel")
    assert ours and sorted(ours) == sorted(row for row in perfs if row[2].startswith(at_hand))


def test_overloads_are_told_apart(kernel: str) -> None:
    heavy, light, *_ = tool.table("profile", "report", *tool.recorded(kernel, "cpu-cxx.data").args)
    assert heavy["symbol"] == light["symbol"] == "engine::detail::Kernel<double, 3>::crunch"
    assert heavy["function"] != light["function"] and "crunch(" in heavy["function"]
    assert 2.7 < heavy["self"] / light["self"] < 3.3


def test_namesakes_stay_apart_in_a_long_profile(tmp_path: Path) -> None:
    rec, table = Recording(), tmp_path / "kallsyms"
    names = enumerate(["_text", "twin", "twin", "_etext"])
    table.write_text("".join(f"{KERNEL_TEXT + (n << 12):x} T {name}\n" for n, name in names))
    rec.kernel_mmap(size=0x3000)
    for n in range(7000):
        rec.sample(1 + n, 0, APP, [WALK - 1 + n])
    twins = rows("profile", "self function", "-i", rec.write(tmp_path), "--kallsyms", table)
    assert twins == [(4096, f"twin at {WALK - 1:#x}"), (2904, f"twin at {LEAF - 1:#x}")]


@pytest.mark.parametrize(
    "options, columns, expected",
    [
        ("", "symbol self total", [("leaf", 70, 70), ("walk", 30, 90), ("main", 0, 100)]),
        ("--children", "symbol", [("main",), ("walk",), ("leaf",)]),
        ("--sort total --top 1", "symbol", [("main",)]),
        ("--no-children", "symbol", [("leaf",), ("walk",)]),
        ("--percent-limit 50", "symbol", [("leaf",)]),
        ("--symbols w*,main", "symbol self_percent", [("walk", 30), ("main", 0)]),
        ("--dsos libc*", "symbol", []),
        ("--sort cpu", "cpu self", [(0, 60), (1, 40)]),
        ("--by process", "pid comm self", [(100, "app", 90), (200, "other", 10)]),
        ("--sort pid", "tid self", [(100, 60), (101, 30), (200, 10)]),
        ("--sort dso", "self total", [(100, 100)]),
        (
            "-s comm,dso,symbol --no-children",
            "comm symbol self",
            [("app", "leaf", 60), ("worker", "walk", 30), ("other", "leaf", 10)],
        ),
    ],
)
def test_keys_and_filters(
    profile: list[tool.Argument], options: str, columns: str, expected: list[object]
) -> None:
    assert rows("profile", columns, *profile, *options.split()) == expected


@pytest.mark.parametrize(
    "options, expected",
    [
        ("--callees", "0 main 100, 1 walk 90, 2 walk 60, 3 leaf 60, 1 leaf 10"),
        ("--callees walk", "0 walk 90, 1 walk 60, 2 leaf 60"),
        ("--callers walk", "0 walk 90, 1 walk 60, 2 main 60, 1 main 30"),
        ("--callers --percent-limit 40", "0 leaf 70, 1 walk 60, 2 walk 60, 3 main 60"),
    ],
)
def test_trees(profile: list[tool.Argument], options: str, expected: str) -> None:
    tree = rows(options.split()[0][2:], "depth symbol total", *options.split(), *profile)
    assert ", ".join(" ".join(map(str, row)) for row in tree) == expected


def test_self_is_the_sampled_address(tmp_path: Path) -> None:
    rec = Recording()
    rec.sample(1, 0, APP, [WALK], ip=LEAF)
    expected = [("leaf", 1, 1), ("walk", 0, 1)]
    assert rows("profile", "symbol self total", *named(rec, tmp_path)) == expected


def test_unknown_addresses_are_grouped_by_library(tmp_path: Path) -> None:
    rec = Recording()
    rec.mmap(1, APP, 0x1000, 0x1000, "/absent/libx.so")
    for address in (0x1010, 0x1020, 0x5000):
        rec.sample(address, 0, APP, [address])
    expected = [("[unknown]", "libx.so", 2), ("[unknown]", "[unknown]", 1)]
    assert rows("profile", "symbol dso self", "-i", rec.write(tmp_path)) == expected


def test_each_event_is_apart(tmp_path: Path) -> None:
    rec = Recording()
    for n, event in enumerate(["cpu_core/cycles/u", "cpu_atom/cycles/u", "page-faults"]):
        rec.sample(n + 1, 0, APP, [LEAF], period=10**n, event=event)
    for time in (4, 5):
        rec.waking(time, 0, APP, by=OTHER)
    arguments = named(rec, tmp_path)
    assert rows("profile", "event comm symbol self self_percent", *arguments) == [
        ("cycles:u", None, "leaf", 11, 100),
        ("page-faults", None, "leaf", 100, 100),
        ("sched:sched_waking", "other", None, 2, 100),
    ]
    assert tool.run("report", *arguments).stdout.count("Profile of ") == 3


def test_source_lines(tmp_path: Path) -> None:
    source = tmp_path / "hot.c"
    source.write_text("\n" * 8 + "/* \x1b[2J */\nint hot(void) { return 1; }\nint main(void) {}\n")
    program, rec = elf.build(tmp_path / "hot", "-g", source=source), Recording()
    program.map(rec, APP)
    rec.sample(2, 0, APP, [program.at("hot")], period=3)
    rec.sample(3, 0, APP, [program.at("main")])
    path = rec.write(tmp_path)
    by_line = rows("profile", "file line self", "-i", path, "--sort", "srcline")
    assert by_line == [(str(source), 10, 3), (str(source), 11, 1)]
    annotate: list[tool.Argument] = ["-i", path, "--annotate", "hot"]
    assert rows("source", "line self", *annotate) == [(7, 0), (8, 0), (9, 0), (10, 3), (11, 0)]
    text = tool.run("report", *annotate).stdout
    assert "int hot(void)" in text and r"\x1b[2J" in text
    script = "require'ptrace'.on('*', function(e) print(e.stack[1].file, e.stack[1].line) end)"
    assert tool.run("run", "--eval", script, "-i", path).lines[0] == f"{source}\t10"
    source.unlink()
    assert rows("source", "line self text", *annotate) == [(10, 3, None)]


def test_header(kernel: str) -> None:
    arguments = tool.recorded(kernel, "cpu-fp.data").args
    assert ("hostname", "guest") in rows("header", "name value", *arguments, "--header")


def test_mistakes(profile: list[tool.Argument]) -> None:
    assert "no key 'size'" in tool.run("report", *profile, "--sort", "size", status=2).stderr
    assert "--callers" in tool.run("report", *profile, "-g", "caller", status=2).stderr
    assert "no sample is in" in tool.run("report", *profile, "--callers", "absent").stderr
    assert "to itself" in tool.run("run", "script", "report", *profile, status=2).stderr


def test_an_empty_recording(tmp_path: Path) -> None:
    assert rows("profile", "symbol", "-i", Recording().write(tmp_path)) == []
