"""Collapsed stacks of a CPU profile."""

import os
import re
from collections import Counter, defaultdict
from pathlib import Path

from ..inputs import PROFILE, PROFILE_PERIOD
from ..measure import Answers, Disagreement, Row, require_same

PERF_CORES = [os.environ.get("PERF_EXEC_PATH", ""), "/usr/lib/perf-core", "/usr/libexec/perf-core"]
SCRIPTS = [Path(core, "scripts/python/stackcollapse.py") for core in PERF_CORES]
STACKCOLLAPSE = next((path for path in SCRIPTS if path.exists()), SCRIPTS[-1])
REPORT_ROW = re.compile(r"^ +([\d.]+)% +(\S+) +\S+ +\[[.k]\] ((?!0x)\S+)$", re.MULTILINE)
ROUNDING = 0.0051  # of a percentage with two decimals


def folded(path: Path, weight_of_sample: int = 1) -> Counter[str]:
    """Samples by stack. Frames without a symbol, which each tool spells its own way, become `?`."""
    stacks: Counter[str] = Counter()
    for line in path.read_text().splitlines():
        stack, weight = line.rsplit(" ", 1)
        stacks[re.sub(r"\[[^;]*\]", "?", stack)] += int(weight) // weight_of_sample
    return stacks


def without_stubs(stacks: Counter[str]) -> Counter[str]:
    """perf does not name the stubs in `.plt.got`."""
    merged: Counter[str] = Counter()
    for stack, samples in stacks.items():
        merged[re.sub(r"[^;]*@plt", "?", stack)] += samples
    return merged


def check_stacks(answers: Answers) -> str:
    ours = without_stubs(folded(answers.ours, PROFILE_PERIOD))
    require_same(ours, without_stubs(folded(answers.peer)))
    return f"same counts for {len(ours):,} stacks"


def check_shares(answers: Answers) -> str:
    """perf report prunes rare stacks, but gives each function's own share of all samples."""
    leaves: Counter[tuple[str, str]] = Counter()
    for stack, weight in folded(answers.ours).items():
        frames = stack.split(";")
        leaves[frames[0], frames[-1]] += weight
    shares = defaultdict(list)  # static functions may share a name
    for share, comm, function in REPORT_ROW.findall(answers.peer.read_text()):
        shares[comm, function].append(float(share))
    if not shares:
        raise Disagreement("perf names no function")
    for leaf, peer in shares.items():
        ours = 100 * leaves[leaf] / leaves.total()
        if abs(ours - sum(peer)) > ROUNDING * len(peer):
            raise Disagreement(f"{leaf} has {ours:.2f}%, not {sum(peer):.2f}%")
    return f"same shares for {len(shares)} functions"


ROWS = [
    Row(
        "`collapse`",
        "`perf report -g folded`",
        PROFILE,
        ["collapse"],
        "perf report --stdio --no-children -g folded".split(),
        check_shares,
        4,
    ),
    Row(
        "`collapse`",
        "perf's `stackcollapse.py`",
        PROFILE,
        ["collapse"],
        ["perf", "script", "-s", STACKCOLLAPSE],
        check_stacks,
        30,
    ),
]
