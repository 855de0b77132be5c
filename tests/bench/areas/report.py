"""The flat profile."""

import re
from pathlib import Path

from ..inputs import PROFILE
from ..measure import Answers, Disagreement, Row, require_same

PERF_ROW = re.compile(r"^ +(?:[\d.]+% +)+(\d+) +\S+ +\[[.k]\] ((?!0x)\S+)", re.MULTILINE)
OUR_ROW = re.compile(r"^ *(?:[\d.e-]+% +)+(\d+) +\S+ +([^\[\s]\S*)", re.MULTILINE)
PERF = "perf report --stdio -n --sort dso,symbol".split()


def sampled(row: re.Pattern[str], path: Path) -> dict[str, list[int]]:
    """The samples of each function of a name."""
    counts: dict[str, list[int]] = {}
    for samples, symbol in row.findall(path.read_text()):
        if int(samples):
            counts.setdefault(symbol, []).append(int(samples))
    return {symbol: sorted(samples) for symbol, samples in counts.items()}


def check_samples(answers: Answers) -> str:
    perfs = sampled(PERF_ROW, answers.peer)
    if not perfs:
        raise Disagreement("perf names no function")
    require_same(sampled(OUR_ROW, answers.ours), perfs)
    return f"same samples for {len(perfs)} functions"


ROWS = [
    Row(
        "`report`",
        "`perf report --stdio`",
        PROFILE,
        ["report", "--top", "0"],
        PERF,
        check_samples,
        4,
    ),
]
