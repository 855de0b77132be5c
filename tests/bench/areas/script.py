"""Events as text."""

from itertools import zip_longest

from ..inputs import SCHED
from ..measure import Answers, Disagreement, Row


def same_event(ours: bytes, peer: bytes) -> bool:
    """But for spacing, and for tasks that perf cannot name, which it shows as `:TID`."""
    if peer.lstrip().startswith(b":"):
        ours, peer = ours.partition(b" [")[2], peer.partition(b" [")[2]
    return ours.split() == peer.split()


def check(answers: Answers) -> str:
    count = 0
    with answers.ours.open("rb") as our_lines, answers.peer.open("rb") as peer_lines:
        for count, (ours, peer) in enumerate(zip_longest(our_lines, peer_lines, fillvalue=b""), 1):
            if ours != peer and not same_event(ours, peer):
                raise Disagreement(f"line {count} is {ours!r}, not {peer!r}")
    if count < answers.input.events:
        raise Disagreement(f"only {count} lines")
    return f"same {count:,} lines"


ROWS = [Row("`script`", "`perf script`", SCHED, ["script"], ["perf", "script"], check, 8)]
