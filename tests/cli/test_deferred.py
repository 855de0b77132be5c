"""Deferred callchains: the user's part of a stack comes in a record of its own."""

import ctypes
import mmap
import os
import struct
from pathlib import Path

import pytest
from support import perfdata, stacks, tool
from support.live import needs_tracing
from support.perfdata import CONTEXT_DEFERRED, Attr, u64
from support.synth import KERNEL_TEXT, LAYOUTS, USUAL, Record, Recording, Sample, Task

TASK, OTHER = Task(100, "app"), Task(200, "other")
USER = [0x1010, 0x2020]


def sample(rec: Recording, time: int, cookie: int, cpu: int = 0) -> None:
    rec.sample(time, cpu, TASK, [KERNEL_TEXT, CONTEXT_DEFERRED, cookie])


def chain(rec: Recording, time: int, cookie: int, frames: list[int], cpu: int = 0) -> None:
    rec.add(Record.CALLCHAIN_DEFERRED, u64(cookie, len(frames), *frames), time, cpu, TASK)


def addresses(path: Path) -> list[list[int]]:
    text = tool.run("script", "-i", path, "--comm", TASK.comm, *stacks.FIELDS).stdout
    return [[frame.address for frame in stack] for stack in stacks.parse(text)]


def missing(path: Path) -> int:
    return tool.report("collapse", "-i", path).quality.get("deferred_stacks_missing", 0)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("seed", [None, 1, 2])
def test_samples_get_the_chain_of_their_cookie(
    tmp_path: Path, layout: str, seed: int | None
) -> None:
    rec = Recording()
    chain(rec, 30, 7, USER, cpu=1)  # first in the file, from another CPU
    sample(rec, 10, 7)
    sample(rec, 20, 7)
    sample(rec, 31, 7, cpu=1)  # on its way out of the kernel
    sample(rec, 40, 8)
    sample(rec, 50, 9)
    chain(rec, 60, 9, [0x3030])
    path = rec.write(tmp_path, layout, seed)
    assert addresses(path) == [[KERNEL_TEXT, *USER]] * 3 + [[KERNEL_TEXT], [KERNEL_TEXT, 0x3030]]
    assert missing(path) == 1


@pytest.mark.parametrize("layout", ["file", "pipe"])
def test_chain_comes_many_rounds_and_blocks_later(tmp_path: Path, layout: str) -> None:
    rec = Recording()
    sample(rec, 10, 7)
    for time in range(100, 1600):
        rec.sample(time, 1, OTHER, [0x5000], fields={Sample.CALLCHAIN: u64(1000) + bytes(8000)})
        chain(rec, time, time, [0x4040], cpu=2)
        rec.round()
    chain(rec, 2000, 7, USER)
    assert addresses(rec.write(tmp_path, layout)) == [[KERNEL_TEXT, *USER]]


def test_chain_that_overstates_its_length_is_missing(tmp_path: Path) -> None:
    rec = Recording()
    sample(rec, 10, 7)
    rec.add(Record.CALLCHAIN_DEFERRED, u64(7, 1 << 61, *USER), 20, 0, TASK)
    assert missing(rec.write(tmp_path)) == 1


def sample_this_process(attr: Attr) -> bytes:
    """The records of some system calls, with defer_callchain and defer_output set."""
    packed = bytearray(attr.pack())
    sample_id_all, defer_both, page = 1 << 18, 3 << 38, mmap.PAGESIZE
    struct.pack_into("<Q", packed, 40, sample_id_all | defer_both)
    number = {"x86_64": 298, "aarch64": 241}[os.uname().machine]
    descriptor = ctypes.CDLL(None).syscall(number, bytes(packed), 0, -1, -1, ctypes.c_long(0))
    if descriptor < 0:
        pytest.skip("this kernel does not defer callchains")
    with mmap.mmap(descriptor, 257 * page) as ring:
        os.close(descriptor)
        for _ in range(10):
            os.urandom(1 << 20)
        (head,) = struct.unpack_from("<Q", ring, 1024)
        return ring[page : page + head]


@needs_tracing
def test_this_kernels_records(tmp_path: Path) -> None:
    attr = Attr("cpu-clock", 1, 0, (USUAL | Sample.CALLCHAIN) & ~Sample.IDENTIFIER, [1])
    attr.period = 200_000
    data = sample_this_process(attr)
    if u64(CONTEXT_DEFERRED) not in data:
        pytest.skip("this kernel deferred no callchain")
    path = tmp_path / "perf.data"
    path.write_bytes(perfdata.file_layout([attr], {}, data))
    found = stacks.parse(tool.run("script", "-i", path, *stacks.FIELDS).stdout)
    assert any(stack[0].address >> 63 and not stack[-1].address >> 63 for stack in found)
    assert missing(path) == 0
