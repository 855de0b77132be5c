"""The bytes of perf.data: records, attributes, header features, and the file and pipe layouts."""

import enum
import struct
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from .tracepoints import encode


class Sample(enum.IntFlag):
    """The bits of sample_type, listed in the order of their fields in a sample."""

    IDENTIFIER = 1 << 16
    IP = 1 << 0
    TID = 1 << 1
    TIME = 1 << 2
    ADDR = 1 << 3
    ID = 1 << 6
    STREAM_ID = 1 << 9
    CPU = 1 << 7
    PERIOD = 1 << 8
    READ = 1 << 4
    CALLCHAIN = 1 << 5
    RAW = 1 << 10
    BRANCH_STACK = 1 << 11
    REGS_USER = 1 << 12
    STACK_USER = 1 << 13
    WEIGHT = 1 << 14
    WEIGHT_STRUCT = 1 << 24
    DATA_SRC = 1 << 15
    TRANSACTION = 1 << 17
    REGS_INTR = 1 << 18
    PHYS_ADDR = 1 << 19
    CGROUP = 1 << 21
    DATA_PAGE_SIZE = 1 << 22
    CODE_PAGE_SIZE = 1 << 23
    AUX = 1 << 20


class Record(enum.IntEnum):
    MMAP = 1
    LOST = 2
    COMM = 3
    EXIT = 4
    FORK = 7
    SAMPLE = 9
    MMAP2 = 10
    LOST_SAMPLES = 13
    CGROUP = 19
    CALLCHAIN_DEFERRED = 22
    ATTR = 64
    TRACING_DATA = 66
    BUILD_ID = 67
    FINISHED_ROUND = 68
    ID_INDEX = 69
    AUXTRACE = 71
    THREAD_MAP = 73
    FEATURE = 80
    COMPRESSED = 81
    COMPRESSED2 = 83


class Feature(enum.IntEnum):
    TRACING_DATA = 1
    BUILD_ID = 2
    HOSTNAME = 3
    OSRELEASE = 4
    VERSION = 5
    ARCH = 6
    NRCPUS = 7
    CMDLINE = 11
    EVENT_DESC = 12
    COMPRESSED = 27


MISC_KERNEL, MISC_USER, MISC_EXEC, MISC_MMAP_BUILD_ID, MISC_ID_SIZE = 1, 2, 0x2000, 0x4000, 0x8000
CONTEXT_KERNEL, CONTEXT_USER, CONTEXT_DEFERRED = -128, -512, -640
ZSTD_FRAME_HEADER = b"\x28\xb5\x2f\xfd\x00\x48"
SAMPLE_ID = (Sample.TID, Sample.TIME, Sample.ID, Sample.STREAM_ID, Sample.CPU, Sample.IDENTIFIER)


def u64(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}Q", *(value % 2**64 for value in values))


def u32(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}I", *(value % 2**32 for value in values))


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 8)


def c_string(text: str | bytes) -> bytes:
    return padded(encode(text) + b"\0")


def header_string(text: str) -> bytes:
    return u32(len(c_string(text))) + c_string(text)


def record(kind: int, body: bytes = b"", misc: int = 0) -> bytes:
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def build_id_record(path: str, build_id: bytes, misc: int) -> bytes:
    body = u32(-1) + struct.pack("20sB3x", build_id, len(build_id)) + c_string(path) + bytes(4)
    return record(Record.BUILD_ID, body, misc | MISC_ID_SIZE)


# What a sample holds in the variable fields that a test does not set; Attr's defaults agree.
FILLERS = {
    Sample.CALLCHAIN: u64(0),
    Sample.RAW: u32(4, 0),
    Sample.BRANCH_STACK: u64(2, 0x10, 0x20, 0, 0x30, 0x40, 0),
    Sample.REGS_USER: u64(2, 0xA, 0xB, 0xC),
    Sample.STACK_USER: u64(16, 0x51, 0x52, 16),
    Sample.REGS_INTR: u64(2, 0xA, 0xB, 0xC),
    Sample.AUX: u64(8, 0x77),
}


@dataclass
class Attr:
    """One recorded event: a perf_event_attr, with its name and its id on each CPU."""

    name: str
    type: int
    config: int
    sample_type: Sample
    ids: Sequence[int]
    per_task: bool = False
    size: int = 128
    period: int = 1
    read_format: int = 4  # PERF_FORMAT_ID
    branch_sample_type: int = 8  # PERF_SAMPLE_BRANCH_ANY
    registers: int = 0b111
    clock: int | None = None

    def pack(self) -> bytes:
        def given(field: Sample, value: int) -> int:
            return value if field & self.sample_type else 0

        disabled, inherit, enable_on_exec, sample_id_all = 1, 2, 1 << 12, 1 << 18
        flags = disabled | inherit | sample_id_all | enable_on_exec * self.per_task
        flags |= (self.clock is not None) << 25  # use_clockid
        data = u32(self.type, self.size)
        data += u64(self.config, self.period, self.sample_type, self.read_format, flags, 0, 0, 0)
        data += u64(given(Sample.BRANCH_STACK, self.branch_sample_type))
        data += u64(given(Sample.REGS_USER, self.registers))
        data += u32(given(Sample.STACK_USER, 16), self.clock or 0)
        data += u64(given(Sample.REGS_INTR, self.registers))
        return data.ljust(self.size, b"\0")[: self.size]

    def fields(self, order: Iterable[Sample], cpu: int, values: Mapping[Sample, bytes]) -> bytes:
        """Those fields of `order` that this event records."""
        own_id = u64(self.ids[cpu % len(self.ids)])
        counter = values.get(Sample.TIME, u64(1))  # it must grow, or perf drops the sample
        known = {Sample.IDENTIFIER: own_id, Sample.ID: own_id, Sample.STREAM_ID: own_id}
        known |= {Sample.CPU: u64(cpu), Sample.READ: counter + own_id, **FILLERS, **values}
        return b"".join(known.get(field, u64(0)) for field in order if field & self.sample_type)


def event_descriptions(attrs: Sequence[Attr]) -> bytes:
    return u32(len(attrs), attrs[0].size) + b"".join(
        attr.pack() + u32(len(attr.ids)) + header_string(attr.name) + u64(*attr.ids)
        for attr in attrs
    )


def compressed(data: bytes, kind: Record, piece: int = 200) -> bytes:
    """Records of type `kind` that hold `data`, cut with no regard for the records inside. As in
    perf's files, they share one zstd frame that never ends; its blocks here are stored ones."""
    parts = [data[at : at + piece] for at in range(0, len(data), piece)]
    pieces = [u32(len(part) << 3)[:3] + part for part in parts]
    pieces[:1] = [ZSTD_FRAME_HEADER + first for first in pieces[:1]]
    if kind == Record.COMPRESSED2:
        pieces = [u64(len(part)) + padded(part) for part in pieces]
    return b"".join(record(kind, part) for part in pieces)


def file_layout(attrs: Sequence[Attr], features: Mapping[int, bytes], data: bytes) -> bytes:
    header_size = 104
    ids = table = b""
    for attr in attrs:
        table += attr.pack() + u64(header_size + len(ids), 8 * len(attr.ids))
        ids += u64(*attr.ids)
    table_at = header_size + len(ids)
    data_at = table_at + len(table)
    sections_at = data_at + len(data) + 16 * len(features)
    index = sections = b""
    for _, section in sorted(features.items()):
        index += u64(sections_at + len(sections), len(section))
        sections += section
    header = b"PERFILE2" + u64(header_size, attrs[0].size + 16, table_at, len(table))
    header += u64(data_at, len(data), 0, 0) + sum(1 << n for n in features).to_bytes(32, "little")
    return header + ids + table + data + index + sections


def pipe_layout(attrs: Sequence[Attr], features: Mapping[int, bytes], data: bytes) -> bytes:
    head = b"PERFILE2" + u64(16)
    head += b"".join(record(Record.ATTR, attr.pack() + u64(*attr.ids)) for attr in attrs)
    for number, section in sorted(features.items()):
        if number not in (Feature.TRACING_DATA, Feature.BUILD_ID):
            head += record(Record.FEATURE, u64(number) + padded(section))
    if formats := padded(features.get(Feature.TRACING_DATA, b"")):
        head += record(Record.TRACING_DATA, u32(len(formats), 0)) + formats
    return head + features.get(Feature.BUILD_ID, b"") + data
