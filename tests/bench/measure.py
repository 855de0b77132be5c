"""Runs one row of the table: ptrace and its peer, in turn, on the same input."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support import tool

from .inputs import DIRECTORY, Input, Recipe

FEWEST_RUNS, MOST_RUNS, SECONDS_PER_ROW = 3, 15, 4
SLOW_SECONDS = 6  # a command that takes longer is timed only once

Command = Sequence[tool.Argument]
INPUT = "<input>"  # stands for the input's path; a command without it gets `-i PATH` at its end


class Disagreement(Exception):
    pass


@dataclass(frozen=True)
class Answers:
    """What a check is given: the input, and the files that hold each side's standard output."""

    input: Input
    command: Command
    ours: Path
    peer: Path

    def our_report(self) -> tool.Result:
        """Our command again, as JSON, which has the exact figures."""
        return tool.report(*self.command)


@dataclass(frozen=True)
class Row:
    """`check` says what agreed, or raises Disagreement."""

    name: str
    peer_name: str
    recipe: Recipe
    ours: Command
    peer: Command
    check: Callable[[Answers], str]
    target: float | None = None  # how many times faster on a large input
    prepare: Callable[[], object] | None = None
    yardstick: bool = False  # the peer does another job, so a small input has the same target


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float


@dataclass(frozen=True)
class Comparison:
    ours: Cost
    peer: Cost
    agree: bool
    verdict: str


@dataclass(frozen=True)
class LiveRow:
    """A row on the running kernel. `measure` gives the number of events, and what it found."""

    name: str
    peer_name: str
    measure: Callable[[], tuple[int, Comparison]]
    target: int


def require_same(ours: Mapping[Any, Any], peer: Mapping[Any, Any]) -> None:
    if not peer:
        raise Disagreement("the peer's answer is empty")
    keys = sorted((key for key in {*ours, *peer} if ours.get(key) != peer.get(key)), key=str)
    if keys:
        first = keys[0]
        raise Disagreement(f"{len(keys)}, such as {first}: {ours.get(first)}, {peer.get(first)}")


def timed(command: Command, output: Path = Path(os.devnull)) -> float:
    words = [str(word) for word in command]
    with output.open("wb") as stdout:
        start = time.perf_counter()
        process = subprocess.run(words, stdout=stdout, stderr=subprocess.PIPE)
        seconds = time.perf_counter() - start
    if process.returncode:
        raise SystemExit(f"{' '.join(words)} failed:\n{tool.decode(process.stderr)}")
    return seconds


def first_run(command: Command, output: Path) -> Cost:
    """Warms the cache and keeps the output. Under GNU time, since the peak memory of a child of
    this process would include Python's."""
    peak = DIRECTORY / "peak"
    seconds = timed(["/usr/bin/time", "-f", "%M", "-o", peak, *command], output)
    return Cost(seconds, int(peak.read_text()) / 1024)


def reading(command: Command, data: Input) -> Command:
    words = command if INPUT in command else [*command, "-i", INPUT]
    return [data.path if word == INPUT else word for word in words]


def timed_again(command: Command, first: Cost) -> float:
    return first.seconds if first.seconds > SLOW_SECONDS else timed(command)


def compare(row: Row, data: Input) -> Comparison:
    if row.prepare:
        row.prepare()
    answers = Answers(data, reading(row.ours, data), DIRECTORY / "ours", DIRECTORY / "peer")
    commands = [tool.BINARY, *answers.command], reading(row.peer, data)
    firsts = list(map(first_run, commands, (answers.ours, answers.peer)))
    affordable = int(SECONDS_PER_ROW / sum(first.seconds for first in firsts))
    runs = int(os.environ.get("RUNS") or min(max(affordable, FEWEST_RUNS), MOST_RUNS))
    times = zip(*([timed_again(*pair) for pair in zip(commands, firsts)] for _ in range(runs)))
    ours, peer = (Cost(statistics.median(t), first.peak_mb) for t, first in zip(times, firsts))
    try:
        return Comparison(ours, peer, True, row.check(answers))
    except Disagreement as difference:
        return Comparison(ours, peer, False, str(difference))
