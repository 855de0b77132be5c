"""A flame graph's SVG, as a user meets it in a browser."""

from pathlib import Path

import pytest

from support import tool
from support.browser import launch
from support.synth import Recording, Task

# `rare` is too narrow to be drawn.
SCRIPT = """
local s = pt.stacks("s", { keys = { "a", "b" } })
pt.on("cpu-clock", function(e)
  s:add("app", "parse", e.stack, 60000) s:add("app", "write", e.stack, 20000)
  s:add("writer", "write", e.stack, 19000)
  for n = 1, 1000 do s:add("<img src=x>", "rare(" .. n, e.stack, 1) end
end)
"""
APP, PARSE = (f"#frames g:has(> text:text-is('{name}'))" for name in ("app", "parse"))


def test_zoom_search_and_invert(tmp_path: Path) -> None:
    rec = Recording()
    rec.sample(1000, 0, Task(7, "a"))
    tool.run("run", "--eval", SCRIPT, "-i", rec.write(tmp_path), "-o", tmp_path / "x.svg")
    with launch() as browser:

        def parse_width() -> float:
            return float(browser.call("getAttribute", f"{PARSE} rect", "width")) / 1168

        browser.open(tmp_path / "x.svg")
        assert parse_width() == pytest.approx(0.6)
        browser.press("/", "w", "r", "i", ".", "e")
        assert browser.texts("#matched") == ["Matched 39.00%"]
        assert len(browser.texts(".match")) == 3

        browser.do("click", APP)
        assert parse_width() == pytest.approx(0.75)
        assert browser.texts("#status") == ["app · 80,000, 80.00%"]
        assert browser.texts("#matched") == ["Matched 39.00%, 25.00% of the zoom"]
        assert "writer" not in browser.texts("#frames g:not(.outside) text")

        browser.press("Escape", "/", *"rare(")
        assert parse_width() == pytest.approx(0.6)
        assert browser.texts("#matched") == ["Matched 1.00%"] and not browser.texts(".match")

        root = "#frames g"
        before = browser.point(root, 0, 0)[1]
        browser.do("click", "#invert")
        assert browser.point(root, 0, 0)[1] < before
