"""Small inputs whose cost could be the product of two of their counts, under a memory cap."""

import subprocess
from pathlib import Path

from fuzz import seeds
from fuzz.seeds import CODE, WORKER, varints
from support import capped, tool
from support.perfdata import record, u32, u64
from support.synth import Record, Recording, Task


def with_symbols(recording: Recording, contents: bytes) -> bytes:
    frame = subprocess.check_output(["zstd", "-cq"], input=contents)
    return recording.to_bytes() + seeds.symbol_section(contents, frame)


def stored_jitdump(name: bytes, functions: int, lines: int = 0) -> bytes:
    """Embedded symbols for /jit-7.dump, whose functions all lie at CODE."""
    strings = b"".join(varints(len(text)) + text for text in (b"/jit-7.dump", name))
    head = varints(1, 2) + strings + varints(0, 1, 1, 0, 0, 0, 0, 0)
    return head + (varints(1, 0, CODE, 64, 2, lines) + varints(0, 0, 0) * lines) * functions


def jit_profile(processes: int) -> Recording:
    rec = Recording()
    for number in range(processes):
        task = Task(WORKER.tid + number, "vm")
        rec.mmap(1 + number, task, CODE - 4096, 4096, "/jit-7.dump")
        rec.mmap(1 + number, task, CODE, 4096, "//anon")
        rec.sample(1 + number, 0, task, [CODE])
    return rec


def test_control_records_between_all_samples(tmp_path: Path) -> None:
    rec = Recording("cpu-clock")
    header = rec.to_bytes("pipe")
    rec.sample(1000, 0, WORKER, ip=CODE)
    sample = rec.entries[0].pack(rec.attr("cpu-clock"))
    path = tmp_path / "perf.data"
    path.write_bytes(
        header + (sample + record(Record.AUXTRACE, u64(0, 0, 0) + u32(0) * 4)) * 30_000
    )
    assert len(capped.run("script", "-i", path).lines) == 30_000


def test_many_stored_functions_with_one_long_name(tmp_path: Path) -> None:
    path, name = tmp_path / "perf.data", b"n" * 200_000
    path.write_bytes(with_symbols(jit_profile(1), stored_jitdump(name, 50_000)))
    assert capped.run("collapse", "-i", path).raw == b"vm;" + name + b" 1\n"


def test_many_processes_with_one_jitdump(tmp_path: Path) -> None:
    path = tmp_path / "perf.data"
    path.write_bytes(with_symbols(jit_profile(2000), stored_jitdump(b"work", 1, lines=300_000)))
    result = capped.run("collapse", "-i", path)
    assert sum(int(line.split()[-1]) for line in result.lines) == 2000
    assert "vm;work " in result.stdout and "too many processes share it" in result.stderr


def test_a_bomb_in_embedded_symbols(tmp_path: Path) -> None:
    path = tmp_path / "perf.data"
    path.write_bytes(with_symbols(jit_profile(1), varints(1, 8 << 20) + bytes(9 << 20)))
    result = capped.run("collapse", "-i", path, status=3)
    assert "more than 1,000 times their size" in result.stderr and len(result.lines) == 1


def test_pprof_refuses_events_past_its_limit() -> None:
    lines = [b"a 1 [000] 1.%06d: 1 e%d: 1 f (/a)\n" % (n, n) for n in range(4097)]
    export = ["export", "--to", "pprof", "-i", "-"]
    assert "at most 4096 kinds" in tool.run(*export, stdin=b"".join(lines), status=1).stderr
    assert tool.run(*export, "-e", "e7", stdin=b"".join(lines)).raw
