"""The explorer of two million switches: the page's size, and how fast it opens and pans."""

from support import tool
from support.browser import launch

from ..inputs import DIRECTORY, Input, Recipe
from ..measure import Comparison, LiveRow, first_run

SWITCHES = Recipe("sched", "record -a -e sched:sched_switch,sched:sched_waking", 30, "view")
EVENTS = 4_000_000  # about half are switches
MOST_MB, MOST_SECONDS, SLOWEST_FRAME_MS = 20, 2, 33

# Pans to and fro, a step in each frame, and gives the mean time of a frame.
PAN = """(async () => {
  const surface = document.querySelector(".timeline .surface"), start = performance.now();
  for (let i = 0; i < 60; i++) {
    surface.dispatchEvent(new KeyboardEvent("keydown", { key: "ad"[i % 2] }));
    await new Promise(requestAnimationFrame);
  }
  return (performance.now() - start) / 60;
})()"""


def explore(data: Input) -> Comparison:
    page = DIRECTORY / "view.html"
    ours = first_run([tool.BINARY, "view", "-i", data.path], page)
    # `perf timechart` is the nearer peer, but takes minutes on this input.
    peer = first_run(["perf", "sched", "timehist", "-i", data.path], DIRECTORY / "peer")
    with launch() as browser:
        browser.call("open", page.as_uri(), "light")
        browser.press("2")
        seconds = browser.call("evaluate", "performance.now()") / 1000
        browser.press("w")
        frame_ms = browser.call("evaluate", PAN)
    mb = page.stat().st_size / 1e6
    verdict = f"{mb:.1f} MB page; timeline drawn after {seconds:.2f} s; {frame_ms:.0f} ms a frame"
    met = seconds < MOST_SECONDS and frame_ms < SLOWEST_FRAME_MS
    return Comparison(ours, peer, mb < MOST_MB, verdict + " **missed**" * (not met))


def measure() -> tuple[int, Comparison]:
    data = SWITCHES.recorded("huge", EVENTS)
    return data.events, explore(data)


ROWS = [LiveRow("`view`", "`perf sched timehist`", measure, 1)]
