"""The page, as a user meets it in a browser."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from support import tool
from support.browser import SHOWN, Browser, launch
from support.schedules import Schedule
from support.synth import IDLE, Recording, Task

FLAME, TIMELINE = ".flame canvas", ".timeline canvas"
STATUS, FRAME_HEIGHT = ".flame [role=status]", 19
HOSTILE = "</script><img src=x onerror=alert(1)><!--<script>"
MS = 1_000_000


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    with launch() as launched:
        yield launched


def written(folder: Path, *arguments: tool.Argument) -> Path:
    tool.run(*arguments, "-o", folder / "page.html")
    return folder / "page.html"


def viewed(folder: Path, name: str) -> Path:
    return written(folder, "view", *tool.recorded("6.12", name).args)


def scripted(folder: Path, code: str) -> Path:
    return written(folder, "run", "--eval", code, *tool.recorded("6.12", "cpu-fp.data").args)


def facts(browser: Browser) -> dict[str, str]:
    return dict(zip(browser.texts(".inspector dt"), browser.texts(".inspector dd")))


def frame_at(browser: Browser, x: float, depth: int) -> list[str]:
    """Points at a frame, and gives its tooltip."""
    browser.do("mouse.move", *browser.point(FLAME, x, (depth + 0.5) * FRAME_HEIGHT))
    return browser.texts("#tooltip:not([hidden]) > div")


def test_flame_graph(browser: Browser, tmp_path: Path) -> None:
    code = """local s = pt.stacks("heap", { keys = { "a", "b" }, unit = "bytes" })
    pt.on("cpu-clock*", function(e)
      s:add("app", "parse", e.stack, 3072) s:add("app", "write", e.stack, 512)
      s:add("db", "write", e.stack, 512) pt.stop()
    end)"""
    browser.open(scripted(tmp_path, code))
    assert frame_at(browser, 0.5, 2)[:2] == ["parse", "3.00 KiB · 75.0% of all"]
    browser.press("/")
    browser.do("keyboard.type", "wri.e")
    assert browser.texts(STATUS) == ["4.00 KiB · 25.0% matched"]
    browser.do("mouse.click", *browser.point(FLAME, 0.95, 1.5 * FRAME_HEIGHT))
    assert browser.texts(STATUS) == ["512 B · 12.5% of all · 100.0% of it matched"]
    assert frame_at(browser, 0.1, 2)[0] == "write"
    browser.press("Escape", "i")
    assert frame_at(browser, 0.9, 1)[1:3] == ["4.00 KiB · 100.0% of all", "4.00 KiB in itself"]
    browser.press("i", "ArrowDown", "ArrowRight", "Enter")
    assert browser.texts(STATUS)[0].startswith("512 B")


def test_differential_flame_graph(browser: Browser, tmp_path: Path) -> None:
    for name, first in (("before", 1), ("after", 3)):
        rec = Recording()
        rec.sample(1000, 0, Task(7, "a"), period=first * MS)
        rec.sample(2000, 0, Task(8, "b"), period=(4 - first) * MS)
        (tmp_path / name).write_bytes(rec.to_bytes())
    browser.open(written(tmp_path, "diff", tmp_path / "before", tmp_path / "after", "--collapsed"))
    assert "(+200.0%)" in frame_at(browser, 0.5, 1)[-1]
    assert browser.texts(".legend > *") == ["Grew", "Same", "Shrank"]
    browser.do("click", "text=Widths from before")
    assert "(−66.7%)" in frame_at(browser, 0.5, 1)[-1]


def test_tables_sort_exactly_and_keep_text(browser: Browser, tmp_path: Path) -> None:
    code = f"""local c = pt.counts([[{HOSTILE}]], {{ keys = {{ "name" }} }})
    c:add([[{HOSTILE}]], (1 << 62) + 1) c:add("b", 1 << 62) c:add("a", 7)
    local h = pt.histogram("lengths", {{ unit = "ns" }}) h:add(1500) h:add(1600)"""
    browser.open(scripted(tmp_path, code))
    assert browser.texts("h2")[0] == HOSTILE and not browser.texts("img")
    assert browser.texts("td") == [HOSTILE, f"{2**62 + 1:,}", "b", f"{2**62:,}", "a", "7"]
    for _ in range(2):
        browser.do("click", "th :text('count')")
    assert browser.texts("td:first-child") == ["a", "b", HOSTILE]
    assert browser.texts(".histogram > span")[:4] == ["1.02 µs", "to", "2.05 µs", "2"]


def test_following_the_client_to_the_backend(browser: Browser, tmp_path: Path) -> None:
    truth = tool.recorded("6.12", "offcpu-chain.data").truth("chain")
    named = {each["name"]: f"{each['name']} ({each['pid']})" for each in truth}
    browser.open(viewed(tmp_path, "offcpu-chain.data"))
    browser.press("2")
    browser.do("fill", ".timeline input", "client")
    browser.do("mouse.click", *browser.point(TIMELINE, 0.56, 26 + 4.5 * 22))
    assert (facts(browser)["Thread"], facts(browser)["Woken by"]) == (
        named["client"],
        named["frontend"],
    )
    assert {"pipe_read", "pipe_write"} <= set(browser.texts(".inspector li"))
    assert browser.texts(".link .swatch") == ["client", "frontend", "backend"]
    browser.press("Enter", "Enter")
    assert (facts(browser)["Thread"], facts(browser)["Woken by"]) == (
        named["backend"],
        "timer interrupt",
    )
    assert "do_nanosleep" in browser.texts(".inspector li")
    browser.press("Backspace")
    assert facts(browser)["Thread"] == named["frontend"]


def test_zoom_and_range_refocus_the_stacks(browser: Browser, tmp_path: Path) -> None:
    """From a time that no double holds: 40 ms running, with a sample in each, and 60 blocked."""
    rec, task, start = Recording(), Task(7, "worker"), 2**60 + 1
    rec.switch(start, 0, IDLE, task)
    for n in range(40):
        rec.sample(start + n * MS + MS // 2, 0, task, period=MS)
    rec.switch(start + 40 * MS, 0, task, IDLE, "D", stack=[0x1000])
    rec.waking(start + 100 * MS, 0, task)
    browser.open(written(tmp_path, "view", "-i", rec.write(tmp_path)))
    browser.tab("Timeline")
    assert browser.texts(STATUS) == ["40.0 ms"]
    browser.press("w", "r")  # from 20 to 80 ms
    assert browser.texts(STATUS) == ["20.0 ms"]
    browser.do("click", "text=Off CPU")
    assert browser.texts(STATUS) == ["40.0 ms"]
    browser.do("mouse.move", *browser.point(TIMELINE, 0.5, 10))
    browser.do("mouse.down")
    browser.do("mouse.move", *browser.point(TIMELINE, 0.7, 10))
    browser.do("mouse.up")
    [marked] = browser.texts(STATUS)
    assert marked != "40.0 ms" and f"Range of {marked} ×" in browser.texts(".flame button")
    browser.do("click", ".link")
    assert browser.texts(".inspector h2") == ["Blocked · 60.0 ms"]
    assert facts(browser)["Start"].replace(".", "") == f"{start + 40 * MS} s"
    browser.do("fill", ".timeline input", "another")
    assert browser.texts(STATUS) == ["Nothing here"]


def test_hostile_names_stay_text(browser: Browser, tmp_path: Path) -> None:
    browser.open(viewed(tmp_path, "offcpu-names.data"))
    browser.tab("Timeline")
    browser.do("fill", ".timeline input", "<b>")
    browser.do("focus", ".timeline .surface")
    browser.press(*["ArrowDown"] * 6)
    assert facts(browser)["Thread"].startswith('<b>&" (')
    browser.tab("Scheduler")
    browser.do("click", f"{SHOWN} :text('Show more')")
    assert {'<b>&"', "bad\\xff\\xfeutf8", "new\\x0aline", "café-日本"} <= set(browser.texts("td"))
    assert not browser.texts("b")


def test_merging_is_admitted(browser: Browser, tmp_path: Path) -> None:
    path = Schedule(3, steps=3000).recording().write(tmp_path)
    browser.open(written(tmp_path, "view", "-i", path, "--detail", 300))
    for tab in ("Overview", "Timeline"):
        browser.tab(tab)
        assert "--time" in browser.texts(f"{SHOWN} .warning")[0]


@pytest.mark.parametrize(
    "name, tabs",
    [
        ("cpu-fp.data", ["Timeline"]),
        ("kmem-stacks.data", ["Timeline", "Memory"]),
        ("lock.data", ["Timeline", "Locks"]),
        ("syscalls-raw.data", ["System calls"]),
    ],
)
def test_tabs_follow_the_recording(
    browser: Browser, tmp_path: Path, name: str, tabs: list[str]
) -> None:
    browser.open(viewed(tmp_path, name))
    assert browser.texts("[role=tab]") == ["Overview", *tabs]
    for tab in tabs:
        browser.tab(tab)
        assert browser.texts(f"{SHOWN} :is(.card, canvas)")


def test_themes_and_key_help(browser: Browser, tmp_path: Path) -> None:
    background = "getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"
    browser.open(viewed(tmp_path, "sched-spin.data"), "dark")
    assert int(browser.call("evaluate", background)) < 64
    browser.press("t", "?")
    assert int(browser.call("evaluate", background)) > 192
    assert "Follow the waker" in browser.texts("dialog[open]")[0]
