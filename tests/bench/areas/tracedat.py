"""trace.dat as text. Its input is a test recording, with the pages repeated at later times."""

import re
from pathlib import Path

from support import tool, tracedat

from ..inputs import DIRECTORY, SIZES, Input, Recipe
from ..measure import INPUT, Answers, Disagreement, Row

CPUS, PERIOD = 4, 10**9


class Repeated(Recipe):
    def input(self, size: str) -> Input:
        seed = tool.recorded("trace-dat", self.record).path
        events = tool.report("info", "-i", seed).quality["events"]
        times = SIZES[size] // events + 1
        path = DIRECTORY / f"{self.mode}-{size}.dat"
        DIRECTORY.mkdir(parents=True, exist_ok=True)
        path.write_bytes(tracedat.repeated(seed.read_bytes(), CPUS, times, PERIOD))
        return Input(path, size, events * times)


def events_in(path: Path) -> list[tuple[bytes, bytes]]:
    return re.findall(rb"\[(\d+)\] +\d+\.\d+: +(?:\w+:)?(\w+): ", path.read_bytes())


def check(answers: Answers) -> str:
    ours, peer = events_in(answers.ours), events_in(answers.peer)
    if ours != peer or len(ours) != answers.input.events:
        raise Disagreement(f"{len(ours):,} events differ from the peer's {len(peer):,}")
    return f"same {len(ours):,} events"


ROWS = [
    Row(
        "`script` on trace.dat",
        "`trace-cmd report`",
        Repeated("trace", "stacks.dat", 0),
        ["script"],
        ["trace-cmd", "report", INPUT],
        check,
        4,
    )
]
