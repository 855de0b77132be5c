"""Off-CPU time and critical paths. perf has neither, so the peer is our own `collapse`, and each
should take at most twice as long."""

from support import tool

from ..inputs import Recipe
from ..measure import Answers, Disagreement, Row

EVENTS = "sched:sched_switch,sched:sched_waking"
SCHED_STACKS = Recipe("sched", f"record -a -g -e {EVENTS}", 30, "offcpu")
PEER: list[tool.Argument] = [tool.BINARY, "collapse"]


def check_sleeps(answers: Answers) -> str:
    """Every sleep begins with a switch."""
    sleeps = sum(row["count"] for row in answers.our_report().table("offcpu"))
    switches = sum(int(line.split()[-1]) for line in answers.peer.read_text().splitlines())
    if not 0 < sleeps <= switches:
        raise Disagreement(f"{sleeps:,} sleeps in {switches:,} switches")
    return f"{sleeps:,} sleeps in {switches:,} switches"


def check_path(answers: Answers) -> str:
    report = answers.our_report()
    parts = sum(row["total_ns"] for row in report.table("path"))
    whole = sum(row["total_ns"] for row in report.table("tree") if row["depth"] == 0)
    if not 0 < parts == whole:
        raise Disagreement(f"the parts sum to {parts} of {whole} ns")
    return "the parts sum to the interval"


ROWS = [
    Row(
        "`offcpu`",
        "`ptrace collapse`",
        SCHED_STACKS,
        ["offcpu"],
        PEER,
        check_sleeps,
        0.5,
        yardstick=True,
    ),
    Row(
        "`why`",
        "`ptrace collapse`",
        SCHED_STACKS,
        ["why", "bench-client"],
        PEER,
        check_path,
        0.5,
        yardstick=True,
    ),
]
