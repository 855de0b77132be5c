"""Recording: how much it slows a command that only makes system calls, and how long it takes to
start and finish."""

import re
import statistics
import subprocess
from operator import attrgetter

from support import tool

from ..inputs import DIRECTORY
from ..measure import Command, Comparison, Cost, LiveRow, first_run, timed

CALLS, RUNS = 3_000_000, 3
OURS, PEER = DIRECTORY / "recorded-ours.data", DIRECTORY / "recorded-peer.data"
RECORDERS: list[Command] = [[tool.BINARY, "record", "-o", OURS], ["perf", "record", "-o", PEER]]


def remove_recordings() -> None:
    DIRECTORY.mkdir(parents=True, exist_ok=True)
    for path in DIRECTORY.glob("recorded-*"):
        path.unlink()


def traced_copy(recorder: Command) -> Cost:
    """The time that dd measures for itself, and the recorder's memory."""
    copy = f"dd if=/dev/zero of=/dev/null bs=1 count={CALLS // 2}".split()
    command = ["env", "LC_ALL=C", "/usr/bin/time", "-f", "%M", *recorder, "-e", "raw_syscalls:*"]
    words = [str(word) for word in (*command, "--", *copy)]
    said = subprocess.run(words, capture_output=True, text=True, check=True).stderr
    return Cost(float(re.findall(r"copied, ([\d.]+) s", said)[0]), int(said.split()[-1]) / 1024)


def system_calls() -> tuple[int, Comparison]:
    costs, qualities = [], []
    for _ in range(RUNS):
        remove_recordings()
        costs.append([traced_copy(recorder) for recorder in RECORDERS])
        qualities.append([tool.report("info", "-i", path).quality for path in (OURS, PEER)])
    remove_recordings()
    ours, peer = (sorted(side, key=attrgetter("seconds"))[RUNS // 2] for side in zip(*costs))
    lost, peer_lost = (sum(run["lost_events"] for run in side) for side in zip(*qualities))
    events = min(run[0]["events"] for run in qualities)
    verdict = f"the command's own time; {lost:,} events lost in {RUNS} runs, perf {peer_lost:,}"
    return events, Comparison(ours, peer, not lost and events >= 2 * CALLS, verdict)


def start_and_finish() -> tuple[int, Comparison]:
    remove_recordings()
    costs = []
    for recorder in RECORDERS:
        command = [*recorder, "--", "true"]
        peak_mb = first_run(command, DIRECTORY / "ours").peak_mb
        costs.append(Cost(statistics.median(timed(command) for _ in range(RUNS)), peak_mb))
    events = tool.report("info", "-i", OURS).quality["events"]
    read = subprocess.check_output(["perf", "script", "-F", "tid", "-i", OURS]).count(b"\n")
    remove_recordings()
    return events, Comparison(costs[0], costs[1], read == events, f"perf reads {read} events")


ROWS = [
    LiveRow("`record -e raw_syscalls:*`", "`perf record`", system_calls, 1),
    LiveRow("`record -- true`", "`perf record`", start_and_finish, 5),
]
