"""`diff`, on two builds of one program."""

from pathlib import Path

import pytest
from support import elf, tool
from support.synth import Recording, Task

APP = Task(100, "app")


def record(folder: Path, name: str, flag: str, weights: dict[str, int]) -> Path:
    program, rec = elf.build(folder / name, flag), Recording()
    program.map(rec, APP)
    for time, (stack, weight) in enumerate(weights.items(), 2):
        rec.sample(time, 0, APP, [program.at(symbol) for symbol in stack.split()], period=weight)
    return rec.write(folder / f"{name}.data")


@pytest.fixture(scope="module")
def pair(tmp_path_factory: pytest.TempPathFactory) -> tuple[Path, Path]:
    folder = tmp_path_factory.mktemp("diff")
    return (
        record(folder, "old", "-O0", {"inner outer outer main": 30, "outer main": 20}),
        record(folder, "new", "-fpatchable-function-entry=64", {"outer main": 90, "main": 10}),
    )


def test_the_table(pair: tuple[Path, Path]) -> None:
    result = tool.report("diff", *pair)
    columns = "symbol self_before self_after self_delta total_before total_after".split()
    assert [[row[column] for column in columns] for row in result.table("diff")] == [
        ["inner", 60, 0, -60, 60, 0],
        ["outer", 40, 90, 50, 100, 90],
        ["main", 0, 10, 10, 100, 100],
    ]
    assert result.quality["events"] == 4


@pytest.mark.parametrize("options, scale", [([], 2), (["--no-normalize"], 1)])
def test_collapsed(pair: tuple[Path, Path], options: list[str], scale: int) -> None:
    assert tool.run("diff", *pair, "--collapsed", *options).lines == [
        "app;main 0 10",
        f"app;main;outer {20 * scale} 90",
        f"app;main;outer;outer;inner {30 * scale} 0",
    ]


def test_selection_applies_to_both(pair: tuple[Path, Path]) -> None:
    lines = tool.run("diff", *pair, "--collapsed", "--time", "0.000000003,").lines
    assert lines == ["app;main 0 10", "app;main;outer 10 0"]


def test_an_event_that_both_have_is_taken(tmp_path: Path) -> None:
    before, after = Recording(), Recording()
    before.sample(1, 0, APP, [1], period=5, event="page-faults")
    after.sample(1, 0, APP, [1], period=100)
    after.sample(2, 0, APP, [1], period=7, event="page-faults")
    before.write(tmp_path / "perf.data.old")
    after.write(tmp_path)
    result = tool.run("diff", "--collapsed", "--no-normalize", cwd=tmp_path)
    assert result.lines == ["app;[unknown] 5 7"] and "left out cpu-clock" in result.stderr


def test_a_damaged_baseline_still_gives_results(tmp_path: Path) -> None:
    whole, cut = tool.recorded("6.12", "cpu-fp.data").path, tmp_path / "cut.data"
    cut.write_bytes(whole.read_bytes()[: whole.stat().st_size // 2])
    result = tool.report("diff", cut, whole, status=3)
    assert result.table("diff") and "cut.data" in result.stderr


def test_mistakes(pair: tuple[Path, Path], tmp_path: Path) -> None:
    assert "absent" in tool.run("diff", pair[0], tmp_path / "absent", status=1).stderr
    assert "no samples" in tool.run("diff", Recording().write(tmp_path), pair[1], status=1).stderr
    assert "BEFORE AFTER" in tool.run("diff", "-i", pair[0], status=2).stderr
    for path in pair:
        assert "would replace" in tool.run("diff", *pair, "-o", path, status=2).stderr
