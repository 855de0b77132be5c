"""A user's own analysis, in Lua and in C, against the same logic in perf's Python."""

import json

from support import tool

from ..inputs import DIRECTORY, PROGRAMS, SCHED
from ..measure import Answers, Command, Row, require_same

PLUGIN = DIRECTORY / "wakeup_delay.so"
PEER: Command = ["perf", "script", "-s", PROGRAMS / "wakeup_delay.py"]


def check(answers: Answers) -> str:
    rows = answers.our_report().table("delay")
    columns = ("count", "total_ns", "min_ns", "max_ns")
    ours = {row["comm"]: [row[column] for column in columns] for row in rows}
    require_same(ours, json.loads(answers.peer.read_bytes()))
    return f"same figures for {len(ours)} commands"


ROWS = [
    Row(
        "wakeup delay in Lua",
        "`perf script -s`, Python",
        SCHED,
        ["run", PROGRAMS / "wakeup_delay.lua"],
        PEER,
        check,
        12,
    ),
    Row(
        "wakeup delay as a C plugin",
        "`perf script -s`, Python",
        SCHED,
        ["run", PLUGIN],
        PEER,
        check,
        prepare=lambda: tool.compile_plugin(PLUGIN, PROGRAMS / "wakeup_delay.c", "-O2"),
    ),
]
