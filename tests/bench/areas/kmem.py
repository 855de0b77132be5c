"""Kernel memory: the slab summary, its callers, and pages."""

import re
from collections import Counter
from collections.abc import Callable

from ..inputs import KMEM, Recipe
from ..measure import INPUT, Answers, Row, require_same

# Single pages only, as perf's report gives up on recordings of larger blocks from recent kernels.
PAGE_EVENTS = "-e kmem:mm_page_alloc --filter order==0 -e kmem:mm_page_free --filter order==0"
PAGES = Recipe("pages", f"record -g {PAGE_EVENTS}", 130)
NAME_LENGTH = 30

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


def check_callers(answers: Answers) -> str:
    """By function, as perf cuts long names short."""
    ours: Counter[str] = Counter()
    peer: Counter[str] = Counter()
    for row in answers.our_report().table("callers"):
        ours[row["caller"].split("+")[0][:NAME_LENGTH]] += row["bytes_allocated"]
    for name, size in re.findall(r"^ (\w[\w.]*)\S* *\| *(\d+)/", answers.peer.read_text(), re.M):
        peer[name[:NAME_LENGTH]] += int(size)
    require_same(ours, peer)
    return f"same bytes for {len(ours)} functions"


def check_pages(answers: Answers) -> str:
    [page] = answers.our_report().table("page")
    text = answers.peer.read_text().replace(",", "")
    peer = dict(re.findall(r"Total allocation requests +: +(\d+) +\[ +(\d+)", text))
    require_same({str(page["allocations"]): str(page["bytes_allocated"] // 1024)}, peer)
    return f"same bytes in {page['allocations']:,} allocations"


def row(options: list[str], recipe: Recipe, verify: Callable[[Answers], str]) -> Row:
    name = " ".join(["kmem stat", *options])
    peer = ["perf", "kmem", "-i", INPUT, *options, "stat"]
    return Row(f"`{name}`", f"`perf {name}`", recipe, name.split(), peer, verify, 6)


ROWS = [
    row([], KMEM, check),
    row(["--caller"], KMEM, check_callers),
    row(["--page"], PAGES, check_pages),
]
