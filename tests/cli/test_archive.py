"""Recordings that carry their symbols read the same once the files behind them are gone."""

import os
import shutil
import stat
import struct
import subprocess
from pathlib import Path

import pytest

from support import tool
from support.live import needs_perf, needs_tracing

VERSION_1 = tool.RECORDINGS / "archives"
COPY = Path("copy.data")
NOTHING: list[tool.Argument] = ["--symfs", "empty"]
PROGRAM = """
#include <time.h>
#ifndef SECONDS
#define SECONDS 0.1
#endif
static volatile unsigned long sink;
static inline __attribute__((always_inline)) void folded(void)
{ for (int i = 0; i < 100000; i++) sink += i; }
__attribute__((noinline)) void LEAF(void) { folded(); sink++; }
__attribute__((noinline)) void middle(void) { LEAF(); sink++; }
int main(void) { while (clock() < CLOCKS_PER_SEC * SECONDS) middle(); }
"""


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    Path("empty").mkdir()


def archived(name: str, kernel: str = "6.12") -> tool.Recorded:
    recorded = tool.recorded(kernel, name)
    tool.run("archive", *recorded.args, "-o", COPY)
    return recorded


def section_offset(data: bytes) -> int:
    size: int = struct.unpack("<Q", data[-16:-8])[0]
    return len(data) - 16 - size


@pytest.mark.parametrize("kernel", tool.KERNELS)
@pytest.mark.parametrize(
    "name, command",
    [
        ("cpu-fp.data", "script"),
        ("cpu-fp.data", "collapse --inline"),
        ("fmt-pipe.data", "script"),
        ("fmt-pipe-zstd.data", "script"),
        ("fmt-zstd.data", "script"),
        ("fmt-threads.data", "script"),
        ("kmem.data", "kmem stat --caller"),
        ("lock.data", "lock contention"),
        ("futex.data", "lock futex"),
    ],
)
def test_a_copy_reads_like_the_original_with_its_files(
    kernel: str, name: str, command: str
) -> None:
    expected = tool.run(*command.split(), *archived(name, kernel).args)
    result = tool.run(*command.split(), "-i", COPY, *NOTHING)
    assert result.lines and result.lines == expected.lines
    assert "kernel addresses have no names" not in result.stderr


@pytest.mark.parametrize("name", ["cpu-fp.data", "fmt-pipe.data"])
def test_archiving_again_without_the_files_loses_nothing(name: str) -> None:
    expected = tool.run("script", *archived(name).args).stdout
    again = tool.run("archive", "-i", "-", "-o", "-", *NOTHING, stdin=COPY.read_bytes()).raw
    assert again.count(b"PTRSYMBS") == 1
    assert tool.run("script", "-i", "-", *NOTHING, stdin=again).stdout == expected


@needs_perf
@pytest.mark.parametrize("name", ["cpu-fp.data", "fmt-pipe.data", "fmt-zstd.data"])
def test_perf_reads_a_copy_as_it_reads_the_original(name: str) -> None:
    def perf(path: Path) -> bytes:
        return subprocess.check_output(["perf", "script", "-f", "-F", "tid,time", "-i", path])

    assert perf(archived(name, "6.1").path) == perf(COPY) != b""
    subprocess.run(["perf", "inject", "-bi", COPY], check=True, capture_output=True)


def test_version_1_stays_readable() -> None:
    """The expected frames are those that perf printed, with the binary at hand."""
    COPY.write_bytes(subprocess.check_output(["zstd", "-dc", VERSION_1 / "dwarf-v1.data.zst"]))
    perf = subprocess.check_output(["zstd", "-dc", tool.RECORDINGS / "dwarf/6.12.script.txt.zst"])
    result = tool.run("script", "-i", COPY, *NOTHING)
    for name in (
        "leaf_heavy",
        "leaf_light",
        "inlined_mix",
        "run_middle",
        "run_outer",
        "main",
    ):
        assert result.stdout.count(f" {name}+") == perf.decode().count(f" {name}+") > 0
    COPY.write_bytes(subprocess.check_output(["zstd", "-dc", VERSION_1 / "pipe-v1.data.zst"]))
    stacks = tool.run("script", "-i", COPY, *NOTHING).stdout
    assert stacks.count(" do_nanosleep+") == 11  # as checks.txt has it


def test_a_copy_is_private_and_says_what_it_is() -> None:
    COPY.touch(mode=0o644)
    original = archived("cpu-fp.data")
    assert stat.S_IMODE(COPY.stat().st_mode) == 0o600
    assert "embedded (version 1" in tool.run("info", "-i", COPY).stdout
    assert "embedded" not in tool.run("info", "-i", original.path).stdout


def test_a_failure_leaves_the_input_and_no_output() -> None:
    shutil.copy(tool.recorded("6.1", "cpu-fp.data").path, "in.data")
    assert "would replace the input" in tool.run("archive", "in.data", "./in.data", status=2).stderr
    assert "-o FILE" in tool.run("archive", "in.data", status=2).stderr
    tool.run("archive", "in.data", COPY, "--kallsyms", "absent", status=1)
    assert sorted(path.name for path in Path().iterdir()) == ["empty", "in.data"]


@pytest.mark.parametrize(
    "at, status, message",
    [
        (8, 0, "a newer one is needed"),
        (21, 3, "the limit"),
        (60, 3, "symbols at offset {}"),
    ],
)
def test_events_outlive_an_unreadable_section(at: int, status: int, message: str) -> None:
    original = archived("cpu-fp.data")
    data = bytearray(COPY.read_bytes())
    offset = section_offset(bytes(data))
    data[offset + at] ^= 0x40
    COPY.write_bytes(data)
    result = tool.run("script", "-i", COPY, *NOTHING, status=status)
    assert message.format(offset) in result.stderr
    assert result.lines == tool.run("script", "-i", original.path, *NOTHING).lines


@pytest.mark.parametrize("contents", [b"\0\1\x7fab", b"\0\0\0\0\1\5\0\0", b"\xff" * 12])
def test_malformed_contents_are_refused(contents: bytes) -> None:
    frame = subprocess.check_output(["zstd", "-c"], input=contents)
    section = b"PTRSYMBS" + struct.pack("<QQQ", 1, len(contents), len(frame)) + frame
    trailer = struct.pack("<Q", len(section)) + b"PTRSYEND"
    COPY.write_bytes(tool.recorded("6.1", "cpu-fp.data").path.read_bytes() + section + trailer)
    result = tool.run("collapse", "-i", COPY)
    assert result.lines and "malformed at offset" in result.stderr


def build(leaf: str, *flags: str) -> None:
    tool.compile_c(Path("spin"), PROGRAM.replace("LEAF", leaf), "-g", *flags)


@needs_tracing
@pytest.mark.parametrize(
    "unwinder, flags",
    [("fp", "-O0"), ("dwarf", "-O2")],
    ids=["frame-pointers", "dwarf"],
)
def test_a_recording_outlives_a_rebuild(unwinder: str, flags: str) -> None:
    build("first", flags)
    tool.run("record", "-e", "cpu-clock", "--call-graph", unwinder, "./spin")
    before = tool.run("script").stdout
    build("second", "-O1")
    assert tool.run("script").stdout == before
    assert "main;middle;first;folded" in tool.run("collapse", "--inline", *NOTHING).stdout


@needs_tracing
def test_no_embed_stores_nothing() -> None:
    tool.run("record", "--no-embed", "-e", "cpu-clock", "true")
    assert b"PTRSYMBS" not in Path("perf.data").read_bytes()


@needs_tracing
@needs_perf
def test_perf_finds_the_build_ids_of_what_was_hit() -> None:
    build("first", "-Wl,--build-id=0x" + "ab" * 20)
    tool.run("record", "-e", "cpu-clock", "./spin")
    assert f"{'ab' * 20} {Path('spin').resolve()}" in subprocess.getoutput("perf buildid-list")
    subprocess.run(["perf", "inject", "-b", "-i", "perf.data", "-o", "injected.data"], check=True)


@needs_tracing
@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
@pytest.mark.parametrize("flag", ["--perf-prof", "--perf-basic-prof"])
def test_jit_frames_outlive_the_runtimes_files(flag: str) -> None:
    script = """function hotLoop() { let x = 0; for (let i = 0; i < 1e6; i++) x ^= i; return x }
        for (let i = 0; i < 100; i++) hotLoop(); console.log(process.pid)"""
    pid = int(tool.run("record", "-g", "-e", "cpu-clock", "node", flag, "-e", script).stdout)
    for path in (Path(f"jit-{pid}.dump"), Path(f"/tmp/perf-{pid}.map")):
        path.unlink(missing_ok=True)
    assert "hotLoop" in tool.run("collapse", *NOTHING).stdout


@needs_tracing
@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to mount")
def test_a_container_that_ends_during_the_recording_is_named() -> None:
    build("first", "-O0", "-DSECONDS=0.5")
    inside = "mount -t tmpfs none empty && mv spin empty && empty/spin"
    tool.run("record", "-g", "-e", "cpu-clock", "unshare", "-m", "sh", "-c", inside)
    assert "main;middle;first" in tool.run("collapse").stdout
