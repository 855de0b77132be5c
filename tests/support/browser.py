"""Headless Chromium, through tests/browser/driver.js. A console message or a request fails."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from . import tool

NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
SHOWN = "[role=tabpanel]:not([hidden])"


class Browser:
    def __init__(self, driver: "subprocess.Popen[str]") -> None:
        self.driver = driver

    def call(self, method: str, *arguments: Any) -> Any:
        """A method of Playwright's page, such as "click" or "mouse.move"."""
        assert self.driver.stdin and self.driver.stdout
        print(json.dumps([method, *arguments]), file=self.driver.stdin, flush=True)
        line = self.driver.stdout.readline()
        assert line, "the browser did not start; `make test-browser` installs its driver"
        answer = json.loads(line)
        assert not answer["faults"], answer["faults"]
        return answer["result"]

    def do(self, method: str, *arguments: Any) -> None:
        """Like call(), and waits until the page has drawn."""
        self.call(method, *arguments)
        self.call("evaluate", NEXT_FRAME)

    def open(self, page: Path, theme: str = "light") -> None:
        self.do("open", page.as_uri(), theme)

    def press(self, *keys: str) -> None:
        for key in keys:
            self.do("keyboard.press", key)

    def tab(self, title: str) -> None:
        self.do("click", f"[role=tab]:text-is('{title}')")

    def texts(self, selector: str) -> list[str]:
        nodes = f"document.querySelectorAll({json.dumps(selector)})"
        return list(self.call("evaluate", f"Array.from({nodes}, (node) => node.textContent)"))

    def point(self, selector: str, x: float, y: float) -> tuple[float, float]:
        """The place in the window that is this share of an element's width, and `y` pixels down."""
        node = f"document.querySelector({json.dumps(selector)})"
        box = self.call("evaluate", f"{node}.getBoundingClientRect().toJSON()")
        return box["x"] + x * box["width"], box["y"] + y


@contextmanager
def launch() -> Iterator[Browser]:
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    program = program or shutil.which("chromium-browser")
    assert program, "there is no chromium on the PATH; set CHROMIUM to its path"
    command = ["node", str(tool.ROOT / "tests/browser/driver.js"), program]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as node:
        yield Browser(node)
