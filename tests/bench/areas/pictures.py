"""The time chart against perf's, and a flame graph against the collapsed stacks that it draws."""

import re
import subprocess
from collections import Counter

from support import pictures, tool

from ..inputs import PROFILE, SCHED
from ..measure import Answers, Disagreement, Row


def check_chart(answers: Answers) -> str:
    """perf's picture holds no figures, so the run times are those of `perf sched timehist`."""
    rows = pictures.task_rows(pictures.parse(answers.ours.read_bytes()))
    command = ["perf", "sched", "timehist", "-i", str(answers.input.path)]
    history = subprocess.check_output(command, stderr=subprocess.DEVNULL)
    peer: Counter[int] = Counter()
    for tid, millis in re.findall(rb"\] +\S+\[(\d+)\S* +\S+ +\S+ +([\d.]+)", history):
        if int(tid) in rows and pictures.tip(rows[int(tid)]).startswith("bench-"):
            peer[int(tid)] += round(float(millis) * 1e6) + 500  # perf cuts to microseconds
    ours = sum(pictures.times(pictures.tip(rows[tid]))["running"] for tid in peer)
    last_runs = re.findall(rb"\] +:-1\S* +\S+ +\S+ +([\d.]+)", history)  # perf has no tid for these
    most = peer.total() + 1e6 * sum(map(float, last_runs))
    if not peer or not 0.99 * peer.total() <= ours <= 1.01 * most:
        raise Disagreement(f"the workload ran for {ours} ns, not {sum(peer.values()):.0f}")
    return f"run time of {len(peer)} threads within 1%"


def check_graph(answers: Answers) -> str:
    weights: Counter[str] = Counter()
    for line in answers.peer.read_text().splitlines():
        weights[line.split(";")[0]] += int(line.rsplit(" ", 1)[1])
    graph = pictures.parse(answers.ours.read_bytes())
    roots = graph.findall("g/g[@data-depth='1']")
    for root in roots:
        comm = pictures.tip(root).splitlines()[0]
        share = pictures.width(root) / pictures.width(graph.findall("g/g")[0])
        if abs(share - weights[comm] / weights.total()) > 0.0001:
            raise Disagreement(f"{comm} takes {share:.2%} of the width")
    if not roots:
        raise Disagreement("the graph is empty")
    return f"same shares for {len(roots)} commands"


ROWS = [
    Row(
        "`timechart`",
        "`perf timechart`",
        SCHED,
        ["timechart"],
        "perf timechart -o /dev/null".split(),
        check_chart,
        4,
    ),
    Row(
        "`flamegraph`",
        "`collapse`",
        PROFILE,
        ["flamegraph"],
        [tool.BINARY, "collapse"],
        check_graph,
        0.83,
        yardstick=True,
    ),
]
