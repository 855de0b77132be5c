"""Collapsing perf script's text, beside the cost of merely reading it."""

from dataclasses import dataclass

from support import tool

from ..inputs import PROFILE, PROFILE_PERIOD, Input, Recipe
from ..measure import INPUT, Answers, Row, require_same, timed
from .collapse import folded


@dataclass(frozen=True)
class Printed(Recipe):
    """What `perf script` prints of the recording."""

    def input(self, size: str) -> Input:
        data = PROFILE.input(size)
        path = data.path.with_suffix(".txt")
        if not path.exists():
            timed(["perf", "script", "-i", data.path], path.with_suffix(".part"))
            path.with_suffix(".part").rename(path)
        return Input(path, size, data.events)


def check_samples(answers: Answers) -> str:
    samples = folded(answers.ours, PROFILE_PERIOD).total()
    require_same({"samples": samples}, {"samples": answers.input.events})
    rate = answers.input.path.stat().st_size / 1e6 / timed([tool.BINARY, *answers.command])
    return f"all {samples:,} samples, at {rate:,.0f} MB/s"


TEXT = Printed(PROFILE.mode, PROFILE.record, PROFILE.round_events)
ROWS = [
    Row(
        "`collapse` of text",
        "`cat`",
        TEXT,
        ["collapse"],
        ["cat", INPUT],
        check_samples,
        yardstick=True,
    )
]
