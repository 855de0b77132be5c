"""The slab summary."""

import re

from ..inputs import KMEM
from ..measure import INPUT, Answers, Row, require_same

# Bytes freed are left out: perf counts a repeated free again.
PERF_LINES = {
    "bytes_requested": r"Total bytes requested: +(\d+)",
    "bytes_allocated": r"Total bytes allocated: +(\d+)",
    "bytes_wasted": r"internal fragmentation: +(\d+)",
    "allocations": r"Cross CPU allocations: +\d+/(\d+)",
}


def check(answers: Answers) -> str:
    [slab] = answers.our_report().table("slab")
    text = answers.peer.read_text().replace(",", "")
    peer = {column: int(n) for column, line in PERF_LINES.items() for n in re.findall(line, text)}
    require_same({column: slab[column] for column in PERF_LINES}, peer)
    return f"same bytes in {slab['allocations']:,} allocations"


ROWS = [
    Row(
        "`kmem stat`",
        "`perf kmem stat`",
        KMEM,
        ["kmem", "stat"],
        ["perf", "kmem", "-i", INPUT, "stat"],
        check,
        6,
    )
]
