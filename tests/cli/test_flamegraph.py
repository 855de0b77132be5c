"""`flamegraph` and `--format svg`: widths and tooltips against known weights."""

from pathlib import Path
from xml.etree.ElementTree import Element

import pytest
from support import pictures, tool
from support.live import needs_tracing
from support.pictures import corner, frames, tip, width, words
from support.synth import IDLE, Recording, Task

A, B = Task(100, "a"), Task(200, "b")
MS = 1_000_000
WIDTH = 1032  # leaves 1000 pixels for the frames
MAIN, F, G = (0xFFFFFFFF81000010 + 0x100 * n for n in range(3))
SCRIPT = """
local stacks = pt.stacks("bytes_read", { keys = { "file" }, unit = "bytes" })
pt.on("cpu-clock", function(e) stacks:add("<log>", e.stack, 1024) end)
"""


def profile(folder: Path, in_f: int, in_g: int, event: str = "cpu-clock") -> list[tool.Argument]:
    """Samples of a millisecond in main > f and main > g."""
    folder.mkdir(exist_ok=True)
    symbols = {"_text": MAIN - 0x1000, "main": MAIN, "f": F, "g": G, "_etext": G + 0x100}
    text = "".join(f"{address - 0x10:x} T {name}\n" for name, address in symbols.items())
    (folder / "kallsyms").write_text(text)
    rec = Recording()
    for n, leaf in enumerate([F] * in_f + [G] * in_g):
        rec.sample(1000 + n, 0, A, event=event, period=MS, stack=[leaf, MAIN])
    return ["-i", rec.write(folder), "--kallsyms", folder / "kallsyms"]


def graph(*options: tool.Argument) -> Element:
    return pictures.parse(tool.run("flamegraph", "--width", WIDTH, *options).raw)


def widths(picture: Element) -> dict[str, float]:
    return {path: width(frame) for path, frame in frames(picture).items() if path}


def test_widths_are_shares(tmp_path: Path) -> None:
    picture = graph(*profile(tmp_path, 3, 1), "--title", "<Mine>")
    assert widths(picture) == {"a": 1000, "a;main": 1000, "a;main;f": 750, "a;main;g": 250}
    assert {"<Mine>", "4.00 ms of cpu-clock in all", "kernel", "main", "f"} <= set(words(picture))


@pytest.mark.parametrize(
    "event, options, amount",
    [
        ("cpu-clock", [], "3.00 ms"),
        ("cpu-clock", ["--samples"], "3 samples"),
        ("cycles", [], "3,000,000 cycles"),
    ],
)
def test_tooltips_have_the_unit(
    tmp_path: Path, event: str, options: list[str], amount: str
) -> None:
    found = frames(graph(*profile(tmp_path, 3, 1, event), *options))
    assert tip(found["a;main;f"]) == f"f\n{amount}, 75.00%\nkernel"


def test_inverted_reversed_and_pruned(tmp_path: Path) -> None:
    source = profile(tmp_path, 3, 1)
    upright, icicle = frames(graph(*source)), frames(graph(*source, "--inverted"))
    assert corner(upright["a"])[1] < corner(upright[""])[1]
    assert corner(icicle["a"])[1] > corner(icicle[""])[1]
    assert widths(graph(*source, "--reverse", "--min-width", 300)) == dict.fromkeys(
        ["f", "f;main", "f;main;a"], 750
    )
    assert "a-100/100" in frames(graph(*source, "--by", "thread"))


def test_a_difference_has_the_later_widths(tmp_path: Path) -> None:
    before, after = profile(tmp_path / "before", 1, 1)[1], profile(tmp_path, 3, 1)
    found = frames(graph(*after, "--diff", before))
    grown, shrunk = found["a;main;f"], found["a;main;g"]
    assert tip(grown) == "f\n3.00 ms, 75.00%\nbaseline 2.00 ms, +25.00% of the whole"
    assert (width(grown), width(shrunk)) == (750, 250)
    assert [each[1].attrib["fill"].split(",")[0] for each in (grown, shrunk)] == [
        "hsl(4",
        "hsl(212",
    ]
    gone = words(graph(*profile(tmp_path, 3, 0), "--diff", before))
    assert any(each.startswith("50.00% of the baseline") for each in gone)


def test_off_cpu_and_wall_time(tmp_path: Path) -> None:
    rec = Recording()
    rec.switch(1000 * MS, 0, IDLE, A)
    rec.switch(1100 * MS, 0, A, B, "D")
    rec.waking(1400 * MS, 0, A, B)
    rec.switch(1600 * MS, 0, B, A, "R+")
    rec.switch(2000 * MS, 0, A, B, "R+")
    source: list[tool.Argument] = ["-i", rec.write(tmp_path), "--comm", "a"]
    assert tip(frames(graph(*source, "--offcpu"))["a"]) == "a\n300 ms, 100.00%"
    assert any(path.endswith(";b") for path in frames(graph(*source, "--wakers")))
    wall = widths(graph(*source, "--wall"))
    assert sorted(size for path, size in wall.items() if path.count(";") == 2) == [200, 300, 500]


def test_real_leaves_are_three_to_one(kernel: str) -> None:
    found = widths(graph(*tool.recorded(kernel, "cpu-fp.data").args))
    heavy, light = (
        sum(size for path, size in found.items() if path.endswith(f"run_middle;leaf_{leaf}"))
        for leaf in ("heavy", "light")
    )
    assert heavy / (heavy + light) == pytest.approx(0.75, abs=0.05)


def test_names_stay_text(kernel: str) -> None:
    source = tool.recorded(kernel, "offcpu-names.data").args
    picture = graph(*source, "--wall", "--min-width", 0)
    names = {tip(each).splitlines()[0] for each in picture.findall("g/g")}
    assert any("<" in name for name in names) and any("\\xff" in name for name in names)
    assert len(list(picture.iter("script"))) == 1


def test_a_script_gets_the_same_picture(tmp_path: Path) -> None:
    tool.run("run", "--eval", SCRIPT, *profile(tmp_path, 3, 1), "-o", tmp_path / "x.svg")
    found = frames(pictures.parse((tmp_path / "x.svg").read_bytes()))
    assert tip(found["<log>;main;f"]) == "f\n3.00 KiB, 75.00%\nkernel"


def test_the_name_chooses_html(tmp_path: Path) -> None:
    tool.run("flamegraph", *profile(tmp_path, 3, 1), "-o", tmp_path / "x.html")
    assert (tmp_path / "x.html").read_text().lower().startswith("<!doctype html")


def test_no_samples_give_an_empty_picture(tmp_path: Path) -> None:
    assert "There are no stacks to draw." in words(graph(*profile(tmp_path, 3, 1), "--comm", "z"))


@pytest.mark.parametrize(
    "command, complaint",
    [
        ("info", "has none"),
        ("flamegraph --offcpu --samples", "--samples does not go"),
        ("flamegraph --diff x --wall", "--wall does not go"),
        ("flamegraph --offcpu --by process", "comm|thread"),
        ("flamegraph --width 0", "--width"),
        ("flamegraph --min-width=-1", "--min-width"),
    ],
)
def test_wrong_usage_writes_nothing(tmp_path: Path, command: str, complaint: str) -> None:
    output = tmp_path / "x.svg"
    result = tool.run(*command.split(), *profile(tmp_path, 1, 1), "-o", output, status=2)
    assert complaint in result.stderr and not output.exists()


@needs_tracing
def test_live() -> None:
    found = frames(graph("--offcpu", "--", "sh", "-c", "echo noise; sleep 0.1"))
    assert pictures.times(tip(found["sleep"]).replace("\n", ": "))["sleep"] >= 95 * MS
