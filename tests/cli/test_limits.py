"""Input within each limit of docs/limits.md is read, and past it is refused, under a memory cap."""

import subprocess
from pathlib import Path

import pytest
from support import capped, perfdata, tool
from support import tracedat as dat
from support.capped import MB
from support.perfdata import record, u32, u64
from support.scale import Shape
from support.synth import KERNEL_TEXT, Record, Recording, Sample, Task

TASK = Task(7, "task")
TOO_FAR = "more than 1,000 times its size, which is the limit"


def compressed(data: bytes, times: int = 1) -> bytes:
    packed = subprocess.check_output(["zstd", "-cq1"], input=data) * times
    pieces = (packed[at : at + 60_000] for at in range(0, len(packed), 60_000))
    return b"".join(record(Record.COMPRESSED, piece) for piece in pieces)


def header_and_sample(stack_copy: int = 0) -> tuple[bytes, bytes]:
    recording = Recording("cpu-clock")
    if stack_copy:
        recording.attr("cpu-clock").sample_type |= Sample.STACK_USER
    header = recording.to_bytes("pipe")
    copy = u64(stack_copy) + bytes(stack_copy) + u64(stack_copy)
    recording.sample(1000, 0, TASK, fields={Sample.STACK_USER: copy})
    return header, recording.entries[0].pack(recording.attr("cpu-clock"))


@pytest.mark.parametrize("marker", [b"", record(Record.FINISHED_ROUND, b"")], ids=["", "rounds"])
def test_a_bomb_in_perf_data(tmp_path: Path, marker: bytes) -> None:
    header, sample = header_and_sample()
    path = tmp_path / "bomb.data"
    path.write_bytes(header + compressed((sample * 1000 + marker) * 1000, times=200))  # 11 GB
    assert TOO_FAR in capped.run("collapse", "-i", path, status=3, file_size=256 * MB).stderr


def test_unchanging_copies_of_a_stack_are_no_bomb() -> None:
    header, sample = header_and_sample(stack_copy=65_000)
    data = header + compressed(sample * 500, times=4)
    assert len(sample) * 2000 > 64 * MB + 1000 * len(data)
    assert capped.run("info", "-i", "-", "--format", "json", stdin=data).quality["events"] == 2000


def test_a_bomb_in_trace_dat() -> None:
    trace = dat.Trace(7, compression="zstd", page_size=MB)
    page = trace.page(1000, [(0, trace.event(dat.EXIT, 7, trace.pack("LL", 110, 0)))])
    data = trace.build([page] * 120)
    assert TOO_FAR in capped.run("script", "-i", "-", stdin=data, status=3).stderr


def test_cpus() -> None:
    recording = Recording()
    recording.sample(1000, 8191, TASK)
    [row] = tool.report("script", "-i", "-", stdin=recording.to_bytes()).json_lines()
    assert row["cpu"] == 8191
    recording.sample(2000, 8192, TASK)
    assert (
        "limit of 8191"
        in capped.run("script", "-i", "-", stdin=recording.to_bytes(), status=3).stderr
    )


@pytest.mark.parametrize("count", [65_000, 65_537])
def test_event_types(count: int) -> None:
    attrs = [perfdata.Attr("", 4, n, Sample.IDENTIFIER, [n + 1], False, 128) for n in range(count)]
    data = perfdata.pipe_layout(attrs, {}, b"")
    result = capped.run("info", "-i", "-", stdin=data, status=0 if count < 65_536 else (1, 3))
    assert ("more than 65536 event types" in result.stderr) == (count > 65_536)


def test_the_deepest_stack_that_a_record_holds() -> None:
    recording = Recording()
    recording.sample(1000, 0, TASK, [KERNEL_TEXT + n for n in range(8000)])
    [row] = tool.report("script", "-i", "-", stdin=recording.to_bytes()).json_lines()
    assert len(row["stack"]) == 8000


def test_frames_in_text() -> None:
    def folded(frames: int) -> bytes:
        return b"main;work 1\n" + b";".join([b"f"] * frames) + b" 1\n"

    assert capped.run("collapse", "-i", "-", stdin=folded(65_536)).stdout.count(";") == 65_536
    assert "65,536" in capped.run("collapse", "-i", "-", stdin=folded(70_000), status=3).stderr


def test_a_line_of_text() -> None:
    data = b"main;work 1\n" * 1000 + b"x" * (17 * MB)
    assert "16 MiB" in capped.run("collapse", "-i", "-", stdin=data, status=3).stderr


def test_tracing_data_in_a_pipe() -> None:
    data = header_and_sample()[0] + record(Record.TRACING_DATA, u32(257 * MB, 0))
    assert "256 MiB" in capped.run("info", "-i", "-", stdin=data, status=(1, 3)).stderr


def test_parentheses_in_a_filter() -> None:
    def count(depth: int, status: int) -> str:
        nested = "(" * depth + "prev_pid > 0" + ")" * depth
        arguments = ["count", "-e", "sched:sched_switch", "--filter", nested]
        recorded = tool.recorded("6.1", "sched-spin.data")
        return capped.run(*arguments, *recorded.args, status=status).stderr

    count(64, 0)
    assert "nested too deeply" in count(50_000, 2)


@pytest.mark.parametrize("layout", ["file", "pipe", "compressed"])
@pytest.mark.parametrize(
    "shape",
    [Shape(round_turns=112_000), Shape(turns=102_400, cpus=256, tasks=512, round_turns=150)],
    ids=["no rounds", "256 CPUs"],
)
def test_records_that_wait_lose_nothing(tmp_path: Path, shape: Shape, layout: str) -> None:
    path = tmp_path / "scale.data"
    shape.write(path)
    if layout == "compressed":
        path.write_bytes(shape.header() + compressed(path.read_bytes()[len(shape.header()) :]))
    stdin = path.read_bytes() if layout == "pipe" else b""
    arguments = ["sched", "latency", "-i", "-" if stdin else str(path)]
    result = tool.report(*arguments, stdin=stdin)
    [row] = result.table("latency")
    assert (row["count"], row["max_ns"]) == (shape.turns, 1000)
    assert result.quality["events"] == shape.events
    if shape.cpus < 256 and not capped.is_sanitized():
        assert capped.peak_mb(*arguments, stdin=stdin) < 80  # of its 128 MB
    if shape.cpus < 256 and layout != "file":
        refused = capped.run(*arguments, stdin=stdin, file_size=MB, status=1)
        assert "temporary file" in refused.stderr and not refused.raw
    path.unlink()
