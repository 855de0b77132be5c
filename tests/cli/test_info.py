"""`info` tells what a recording holds."""

import re
from collections import Counter
from pathlib import Path

from support import tool
from support.synth import IDLE, Recording, Task


def test_counts_agree_with_perf(kernel: str) -> None:
    recording = tool.recorded(kernel, "sched-spin.data")
    result = tool.report("info", "-i", recording.path)
    samples = re.findall(r"(\d+\.\d{9}): +(sched:\w+):", recording.reference("script"))
    counts = {row["name"]: row["count"] for row in result.table("events") if row["count"]}
    assert counts == Counter(name for _, name in samples)
    times = [int(time.replace(".", "")) for time, _ in samples]
    (summary,) = result.table("recording")
    assert (summary["first_ns"], summary["last_ns"]) == (min(times), max(times))
    assert summary["duration_ns"] == max(times) - min(times)


def test_header_events_and_build_ids(tmp_path: Path) -> None:
    rec = Recording("kmem:kfree")
    rec.switch(100, 0, IDLE, Task(100, "a"))
    rec.build_id("/bin/a", bytes(range(1, 21)))
    result = tool.report("info", "-i", rec.write(tmp_path))
    assert {"name": "hostname", "value": "synthetic"} in result.table("header")
    events = [(row["name"], row["count"]) for row in result.table("events")]
    assert events == [("kmem:kfree", 0), ("sched:sched_switch", 1)]
    assert result.table("build_ids") == [{"build_id": bytes(range(1, 21)).hex(), "path": "/bin/a"}]


def test_empty_recording_has_no_times(tmp_path: Path) -> None:
    (summary,) = tool.table("recording", "info", "-i", Recording().write(tmp_path))
    assert (summary["samples"], summary["first_ns"], summary["duration_ns"]) == (0, None, None)
