"""`export`: choosing a format, and pprof, Perfetto and CSV."""

import csv
import gzip
import json
import os
import pty
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import pytest
from support import tool
from support.live import needs_tracing
from support.synth import IDLE, Recording, Task

APP, PEER = Task(10, "app"), Task(11, 'a"\n\udcff', process=10)
PROFILE = tool.recorded("6.1", "cpu-fp.data")
FORMATS = {
    "db": b"SQLite format 3",
    "sql": b"--",
    "pb.gz": b"\x1f\x8b",
    "json": b"{",
    "csv": b"time_ns",
}


@pytest.mark.parametrize("suffix", FORMATS)
def test_only_a_complete_file_appears(suffix: str, tmp_path: Path) -> None:
    path = tmp_path / f"out.{suffix}"
    path.write_text("old")
    tool.run("export", *PROFILE.args, "-e", "no:such", "-o", path, status=1)
    assert path.read_text() == "old"
    tool.run("export", *PROFILE.args, "-o", path)
    assert path.read_bytes().startswith(FORMATS[suffix])
    assert list(tmp_path.iterdir()) == [path]


def test_refusals(tmp_path: Path) -> None:
    assert "--to sqlite|" in tool.run("export", *PROFILE.args, status=2).stderr
    path = Recording("cpu-clock").write(tmp_path / "in.db")
    assert "replace the input" in tool.run("export", "-i", path, "-o", path, status=2).stderr
    ends = pty.openpty()
    for name in "sqlite", "pprof":
        result = tool.run("export", "-i", path, "--to", name, "-o", os.ttyname(ends[1]), status=2)
        assert "terminal" in result.stderr
    for end in ends:
        os.close(end)


def varint(data: Iterator[int]) -> int:
    byte = next(data)
    return byte if byte < 0x80 else byte - 0x80 + (varint(data) << 7)


def packed(data: bytes) -> list[int]:
    rest = iter(data)
    return [varint(rest) for byte in data if byte < 0x80]


def message(data: bytes) -> dict[int, list[Any]]:
    """A protocol buffer's values by field number."""
    fields: dict[int, list[Any]] = defaultdict(list)
    rest = iter(data)
    for tag in rest:
        value = varint(rest)
        fields[tag >> 3].append(bytes(next(rest) for _ in range(value)) if tag & 7 else value)
    return fields


class Profile:
    """Decodes profile.proto."""

    def __init__(self, *arguments: tool.Argument) -> None:
        self.top = message(gzip.decompress(tool.run("export", "--to", "pprof", *arguments).raw))
        self.strings = [text.decode() for text in self.top[6]]
        self.types = [(self.text(t, 1), self.text(t, 2)) for t in map(message, self.top[1])]
        self.samples = list(map(message, self.top[2]))
        self.mappings, self.locations, self.functions = (
            {item[1][0]: item for item in map(message, self.top[field])} for field in (3, 4, 5)
        )

    def text(self, fields: dict[int, list[Any]], number: int) -> str:
        return str(self.strings[sum(fields[number])])

    def names(self, location: int) -> list[str]:
        lines = map(message, self.locations[location][4])
        return [self.text(self.functions[line[1][0]], 2) for line in lines]


def test_pprof_of_a_profile() -> None:
    profile = Profile(*PROFILE.args)
    assert profile.types == [("samples", "count"), ("cpu", "nanoseconds")]
    weights: Counter[str] = Counter()
    for sample in profile.samples:
        names = [name for place in packed(sample[1][0]) for name in profile.names(place)]
        weights[" ".join(names[:4])] += packed(sample[2][0])[1]
    heavy, light = (
        weights[f"leaf_{leaf} run_middle run_outer main"] for leaf in ("heavy", "light")
    )
    assert 2.7 < heavy / light < 3.2
    files = {Path(profile.text(m, 5)).name: profile.text(m, 6) for m in profile.mappings.values()}
    assert len(files["prof_fp"]) == 40
    assert next(iter(files)) == "prof_fp"


def test_pprof_has_inlined_functions_and_lines(tmp_path: Path) -> None:
    folder, path = tool.RECORDINGS / "dwarf", tmp_path / "perf.data"
    subprocess.run(["zstd", "-dq", folder / "6.1.data.zst", "-o", path], check=True)
    profile = Profile("-i", path, "--symfs", folder)
    inlined = [n for n in profile.locations if profile.names(n) == ["inlined_mix", "leaf_heavy"]]
    assert inlined
    for line in map(message, profile.locations[inlined[0]][4]):
        assert profile.text(profile.functions[line[1][0]], 4).endswith("prof.c")
        assert sum(line[2]) > 0


def test_pprof_keeps_events_and_threads_apart(tmp_path: Path) -> None:
    recording = Recording()
    recording.sample(1, 0, PEER, period=2**60 + 1)
    recording.sample(2, 0, PEER, period=2)
    recording.sample(3, 0, APP, period=5, event="page-faults")
    profile = Profile("-i", recording.write(tmp_path))
    assert profile.types[1::2] == [("cpu-clock", "nanoseconds"), ("page-faults", "count")]
    assert [packed(s[2][0]) for s in profile.samples] == [[2, 2**60 + 3, 0, 0], [0, 0, 1, 5]]
    labels = {
        profile.text(x, 1): profile.text(x, 2) or x[3][0]
        for x in map(message, profile.samples[0][3])
    }
    assert labels == {"comm": 'a"\n\\xff', "pid": 10, "tid": 11}


def timeline(*arguments: tool.Argument) -> list[tool.Row]:
    raw = tool.run("export", "--to", "perfetto", *arguments).raw
    return list(json.loads(raw, parse_float=lambda us: int(Decimal(us) * 1000))["traceEvents"])


def test_perfetto_states_arrows_and_instants(tmp_path: Path) -> None:
    recording = Recording()
    recording.define("app:put", "u64 big")
    recording.switch(1001, 0, IDLE, PEER)
    recording.switch(2002, 0, PEER, APP, "D")
    recording.waking(3003, 0, PEER)
    recording.switch(4004, 1, IDLE, PEER)
    recording.event(4500, 1, PEER, "app:put", big=2**64 - 1)
    recording.switch(5005, 1, PEER, IDLE, "S")
    events = timeline("-i", recording.write(tmp_path))
    names = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    tracks = defaultdict(list)
    for event in sorted((e for e in events if e["ph"] != "M"), key=lambda e: int(e["ts"])):
        tracks[names[event["tid"]]].append(
            (event["name"], event["ts"], event.get("dur", event["ph"]))
        )
    peer = 'a"\n\\xff'
    assert tracks["CPU 1"] == [(peer, 4004, 1001)]
    assert tracks["app (state)"] == [("Running", 2002, 3003), ("wakeup", 3003, "s")]
    assert tracks[f"{peer} (state)"][:5] == [
        ("Running", 1001, 1001),
        ("Uninterruptible sleep", 2002, 1001),
        ("Runnable", 3003, 1001),
        ("wakeup", 4004, "f"),
        ("Running", 4004, 1001),
    ]
    (instant,) = (e for e in events if e["ph"] == "i")
    assert (instant["pid"], instant["tid"], instant["args"]) == (10, 11, {"big": str(2**64 - 1)})


def test_perfetto_system_calls(kernel: str) -> None:
    events = timeline(*tool.recorded(kernel, "syscalls-raw.data").args)
    calls = Counter(event["name"] for event in events if event["ph"] == "X")
    assert (calls["getppid"], calls["pwrite64"]) == (1000, 250)


def test_csv_has_a_column_for_each_field(tmp_path: Path) -> None:
    recording = Recording()
    recording.define("app:put", "u64 key; char comm[8]")
    recording.define("app:get", "int pair[2]; u64 key")
    recording.event(1, 0, APP, "app:put", key=2**64 - 1, comm='=a,"b')
    recording.event(2, 0, APP, "app:get", key=3, pair=[-1, 2])
    lines = tool.run("export", "--to", "csv", "-i", recording.write(tmp_path)).lines
    columns = "event", "comm", "args.key", "args.comm", "args.pair"
    assert [[row[name] for name in columns] for row in csv.DictReader(lines)] == [
        ["app:put", "app", str(2**64 - 1), "'=a,\"b", ""],
        ["app:get", "app", "3", "", "[-1,2]"],
    ]


@needs_tracing
def test_a_live_commands_output_stays_out_of_the_export() -> None:
    events = timeline("-e", "syscall.call", "--", "/bin/echo", "hello")
    assert [e["args"]["ret"] for e in events if e["name"] == "write"] == [len("hello\n")]
