"""Kernel lock contention, of four threads on one pipe."""

import re
from collections import Counter

from ..inputs import Recipe
from ..measure import INPUT, Answers, Row, require_same

LOCKS = Recipe("lock", "lock record", 4)
# perf writes this report to standard error.
PERF = ["sh", "-c", 'exec perf lock contention -i "$0" 2>&1', INPUT]


def check(answers: Answers) -> str:
    """By type, as perf names other callers."""
    ours: Counter[str] = Counter()
    peer: Counter[str] = Counter()
    for row in answers.our_report().table("contention"):
        ours[row["type"]] += row["count"]
    for count, kind in re.findall(r"^ +(\d+) .*s +(\S+) +\S+$", answers.peer.read_text(), re.M):
        peer[kind] += int(count)
    require_same(ours, peer)
    return f"same {ours.total():,} waits"


ROWS = [
    Row(
        "`lock contention`", "`perf lock contention`", LOCKS, ["lock", "contention"], PERF, check, 5
    )
]
