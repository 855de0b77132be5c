"""Code made at run time is named from perf maps and jitdumps."""

import os
import random
import struct
import time
from pathlib import Path

import pytest
from support import tool
from support.perfdata import header_string, u32, u64
from support.symbols import collapse, sources
from support.synth import Feature, Recording, Task

CODE = 0x7F00_0000_0000
HEADER = u32(0x4A695444, 1, 40, 62, 0, 7) + u64(0, 0)
VM = Task(5_000_000 + os.getpid(), "vm")  # above any real pid
UNNAMED = f"[perf-{VM.pid}.map]"


def entry(kind: int, when: int, body: bytes) -> bytes:
    return u32(kind, 16 + len(body)) + u64(when) + body


def load(when: int, offset: int, name: str, index: int = 0, size: int = 32) -> bytes:
    place = u64(CODE + offset, CODE + offset, size, index)
    return entry(0, when, u32(7, 7) + place + name.encode() + b"\0" + bytes(size))


def profile(
    *samples: tuple[int, int], dump: Path | None = None, monotonic: bool = True
) -> Recording:
    """Each sample is a time and an offset. The memory is mapped afresh before each."""
    rec = Recording()
    rec.attr("cpu-clock").clock = time.CLOCK_MONOTONIC if monotonic else None
    if dump:
        rec.mmap(1, VM, CODE - 4096, 4096, dump)
    for number, (when, offset) in enumerate(samples):
        if number % 3 == 0:
            rec.mmap(when - 1, VM, CODE, 1 << 20, "//anon")
        rec.sample(when, 0, VM, [CODE + offset])
    return rec


def write(path: Path, data: bytes) -> Path:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)
    return path


@pytest.mark.parametrize("untidy", [False, True])
def test_in_a_perf_map_the_later_line_wins(tmp_path: Path, untidy: bool) -> None:
    text = f"{CODE:x} 100 old\n{CODE + 16:#x} 0x10 JS:*new a.js:1\n{CODE + 512:x} 8 last"
    if untidy:
        text = "\ufeff" + text.replace(
            "\n", "\r\n\r\n# a note\r\nnonsense\r\n" + "x" * 99999 + "\n"
        )
    write(tmp_path / f"tmp/perf-{VM.pid}.map", text.encode())
    rec = profile((10, 0), (20, 16), (30, 32), (40, 256), (50, 519))
    result = collapse(rec, tmp_path, "--symfs", tmp_path, "--annotate")
    names = {"JS:*new a.js:1": 1, UNNAMED: 1, "last": 1, "old": 2}
    assert result.lines == [f"vm;{name}_[j] {count}" for name, count in names.items()]


def test_a_map_from_before_the_process_is_refused(tmp_path: Path) -> None:
    rec = profile((10, 0))
    rec.features[Feature.HOSTNAME] = header_string(os.uname().nodename)
    clock_data = 29
    rec.features[clock_data] = u32(1, time.CLOCK_MONOTONIC) + u64(time.time_ns() - 10**9, 0)
    path = write(Path(f"/tmp/perf-{VM.pid}.map"), f"{CODE:x} 10 work\n".encode())
    try:
        assert collapse(rec, tmp_path).lines == ["vm;work 1"]
        os.utime(path, (time.time() - 60,) * 2)
        result = collapse(rec, tmp_path)
    finally:
        path.unlink()
    assert result.lines == [f"vm;{UNNAMED} 1"] and "earlier process" in result.stderr


def test_fifos_are_not_opened(tmp_path: Path) -> None:
    (tmp_path / "tmp").mkdir()
    for name in f"tmp/perf-{VM.pid}.map", "jit-7.dump":
        os.mkfifo(tmp_path / name)
    rec = profile((10, 0), dump=tmp_path / "jit-7.dump")
    assert collapse(rec, tmp_path, "--symfs", tmp_path).lines == [f"vm;{UNNAMED} 1"]


MOVE = entry(1, 55, u32(7, 7) + u64(CODE + 256, CODE, CODE + 256, 32, 2))
REUSED = HEADER + load(35, 0, "second", 2) + load(15, 0, "first", 1) + load(5, 64, "only", 3) + MOVE
SAMPLES = [(10, 4), (20, 4), (30, 4), (40, 4), (45, 64), (50, 260), (60, 260)]
BY_TIME = [f"vm;{UNNAMED} 2", "vm;first 2", "vm;only 1", "vm;second 2"]


def test_a_jitdump_resolves_by_time(tmp_path: Path) -> None:
    rec = profile(*SAMPLES, dump=write(tmp_path / "jit-7.dump", REUSED))
    assert collapse(rec, tmp_path).lines == BY_TIME
    archive = tmp_path / "archive.data"
    tool.run("archive", "-i", tmp_path / "perf.data", "-o", archive)
    (tmp_path / "jit-7.dump").unlink()
    assert tool.run("collapse", "-i", archive).lines == BY_TIME


def test_with_another_clock_a_reused_address_has_no_name(tmp_path: Path) -> None:
    rec = profile(*SAMPLES, dump=write(tmp_path / "jit-7.dump", REUSED), monotonic=False)
    result = collapse(rec, tmp_path)
    assert result.lines == [f"vm;{UNNAMED} 4", "vm;only 1", "vm;second 2"]
    assert "-k mono" in result.stderr


def test_source_lines(tmp_path: Path) -> None:
    lines = (
        struct.pack("=QII", CODE, 7, 0)
        + b"app.js\0"
        + struct.pack("=QII", CODE + 8, 9, 0)
        + b"\xff\0"
    )
    dump = write(
        tmp_path / "jit-7.dump", HEADER + entry(2, 5, u64(CODE, 2) + lines) + load(5, 0, "f")
    )
    assert sources(profile((10, 7), (20, 8), dump=dump), tmp_path) == ["app.js:7 -", "app.js:9 -"]


def test_a_damaged_jitdump_loses_no_sample(tmp_path: Path) -> None:
    rng = random.Random(1)
    for _ in range(30):
        data = bytearray(REUSED[: rng.randint(len(REUSED) // 2, len(REUSED))])
        for _ in range(6):
            data[rng.randrange(len(data))] = rng.choice([0, 1, 2, 255])
        rec = profile(*SAMPLES, dump=write(tmp_path / "jit-7.dump", bytes(data)))
        assert sum(int(line.split()[-1]) for line in collapse(rec, tmp_path).lines) == len(SAMPLES)


def test_an_archive_resolves_by_time_without_the_jitdump(tmp_path: Path) -> None:
    dump, copy = write(tmp_path / "jit-7.dump", REUSED), tmp_path / "copy.data"
    tool.run("archive", profile(*SAMPLES, dump=dump).write(tmp_path), copy)
    dump.unlink()
    tool.run("archive", copy, tmp_path / "again.data")
    assert tool.run("collapse", "-i", tmp_path / "again.data").lines == BY_TIME
