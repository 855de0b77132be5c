"""Input that is missing, wrong, cut short or corrupt: a clear message, and never a crash."""

import random
import re
from pathlib import Path

import pytest
from support import tool
from support.perfdata import u64
from support.scenes import busy_machine, times
from support.synth import KERNEL_TEXT, LAYOUTS, Recording, Task

WORKER = Task(100, "worker")
TIMES = list(range(1001, 1021))
SAMPLE_SIZE = 56


def samples(layout: str) -> tuple[bytes, int]:
    """A recording of TIMES, and the offset of its first sample."""
    rec = Recording()
    for time in TIMES:
        rec.sample(time, 0, WORKER)
    data = rec.to_bytes(layout)
    return data, data.index(u64(TIMES[0])) - 32


def names_offset(message: str, offset: int) -> bool:
    return bool(re.search(rf"\b({offset}|{offset:#x})\b", message))


def test_a_missing_file_is_named(tmp_path: Path) -> None:
    result = tool.run("info", "-i", tmp_path / "absent.data", status=1)
    assert "absent.data" in result.stderr and "No such file" in result.stderr


@pytest.mark.parametrize("content", [b"", b"PERF", b"\x7fELF" + bytes(200), b"Dear diary,\n" * 40])
def test_a_wrong_file_is_refused(tmp_path: Path, content: bytes) -> None:
    path = tmp_path / "wrong.bin"
    path.write_bytes(content)
    result = tool.run("sched", "latency", "-i", path, status=1)
    assert "wrong.bin" in result.stderr and not result.stdout


def test_a_directory_is_refused(tmp_path: Path) -> None:
    assert str(tmp_path) in tool.run("info", "-i", tmp_path, status=1).stderr


@pytest.mark.parametrize(
    "command, event", [("sched latency", "sched:sched_switch"), ("kmem stat", "kmem:kmalloc")]
)
def test_a_missing_event_comes_with_the_way_to_record_it(command: str, event: str) -> None:
    result = tool.run(*command.split(), "-i", tool.recorded("6.1", "cpu-fp.data").path, status=1)
    assert re.search(f"ptrace record .*{event}", result.stderr) and not result.stdout


@pytest.mark.parametrize("layout", ["file", "pipe"])
@pytest.mark.parametrize("whole, extra", [(0, 9), (1, 1), (7, 8), (12, 30), (19, SAMPLE_SIZE - 1)])
def test_a_cut_gives_the_sound_part(tmp_path: Path, layout: str, whole: int, extra: int) -> None:
    data, first = samples(layout)
    sound = first + whole * SAMPLE_SIZE
    path = tmp_path / "cut.data"
    path.write_bytes(data[: sound + extra])
    for result in (
        tool.report("script", "-i", path, status=3),
        tool.report("script", "-i", "-", stdin=path.read_bytes(), status=3),
    ):
        assert [event["time_ns"] for event in result.json_lines()] == TIMES[:whole]
        assert names_offset(result.stderr, sound), result.stderr


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_cut_anywhere_gives_a_prefix_or_an_error(tmp_path: Path, layout: str) -> None:
    data, _ = samples(layout)
    path = tmp_path / "cut.data"
    for length in range(3, len(data), 72):  # odd, so never between two plain records
        path.write_bytes(data[:length])
        result = tool.report("script", "-i", path, status=(1, 3))
        found = [event["time_ns"] for event in result.json_lines()]
        assert found == TIMES[: len(found)] and "cut.data" in result.stderr


@pytest.mark.parametrize("size", [0, 4, 16])
def test_a_record_of_impossible_size_ends_the_sound_part(tmp_path: Path, size: int) -> None:
    data, first = samples("file")
    damaged = first + 5 * SAMPLE_SIZE
    path = tmp_path / "bad.data"
    path.write_bytes(data[: damaged + 6] + bytes([size, 0]) + data[damaged + 8 :])
    result = tool.report("script", "-i", path, status=3)
    assert [event["time_ns"] for event in result.json_lines()] == TIMES[:5]
    assert names_offset(result.stderr, damaged), result.stderr


def test_a_cut_in_the_trailing_features_keeps_every_event(tmp_path: Path) -> None:
    path = tmp_path / "cut.data"
    path.write_bytes(samples("file")[0][:-20])
    assert times(path, status=3) == TIMES


def test_a_killed_recorder_leaves_its_whole_samples(kernel: str) -> None:
    recorded = tool.recorded(kernel, "killed.data")
    [whole] = re.findall(r"(\d+) whole samples", recorded.checks())
    result = tool.report("info", "-i", recorded.path, status=3)
    assert result.quality["events"] == int(whole)
    assert names_offset(result.stderr, recorded.path.stat().st_size), result.stderr
    assert len(times(recorded.path, status=3)) == int(whole)


def mutated(data: bytes, rng: random.Random) -> bytes:
    result = bytearray(data)
    for _ in range(rng.randint(1, 6)):
        extreme = u64(rng.choice([0, 1, -1, 2**31, 2**32 - 1, 2**63, len(data)]))
        patch = rng.choice([rng.randbytes(1), extreme[:2], extreme[:4], extreme])
        at = rng.randrange(len(data) // len(patch)) * len(patch)
        result[at : at + len(patch)] = patch
    return bytes(result)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_mutations_neither_crash_nor_hang(tmp_path: Path, layout: str) -> None:
    rec = Recording(cpus=2)
    rec.kernel_mmap()
    rec.build_id("/opt/app", bytes(range(20)))
    rec.mmap(0, WORKER, 0x400000, 0x1000, "/opt/app")
    rec.fork(100, 0, WORKER, Task(200, "child"))
    rec.sample(200, 1, WORKER, [KERNEL_TEXT + 16, 0x400100])
    rec.event(300, 1, WORKER, "kmem:kmem_cache_free", ptr=0x1000, name="dentry")
    rec.lost(400, 0, 3)
    busy_machine(rec, steps=12)
    data = rec.to_bytes(layout, seed=0)
    rng = random.Random(layout)
    path = tmp_path / "mutated.data"
    for command in [["script"], ["run", "sched.latency", "info"], ["collapse"]] * 15:
        path.write_bytes(mutated(data, rng))
        result = tool.run(*command, "-i", path, status=(0, 1, 3), timeout=10)
        assert result.status == 0 or result.stderr
