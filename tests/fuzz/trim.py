"""Cuts real recordings down, as a small seed runs fast and its mutations hit something."""

import struct
from collections import Counter
from collections.abc import Iterator

from support.perfdata import Feature, Record, u32, u64
from support.tracedat import Trace, with_pages

SAMPLE_BYTES, OTHERS_OF_A_KIND, LARGEST_FEATURE, MOST_FORMAT_BYTES = 4000, 8, 600, 24000


def number(data: bytes, at: int, size: int = 8) -> int:
    return int.from_bytes(data[at : at + size], "little")


def records(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while size := number(data, at + 6, 2):
        yield number(data, at, 4), data[at : at + size]
        at += size


def few_records(data: bytes) -> bytes:
    """Some of each kind, and a run of samples from the middle."""
    kept, seen, room = b"", Counter[int](), SAMPLE_BYTES
    everything = list(records(data))
    skipped = sum(kind == Record.SAMPLE for kind, _ in everything) // 3
    for kind, record in everything:
        seen[kind] += 1
        if kind != Record.SAMPLE:
            kept += record * (seen[kind] <= OTHERS_OF_A_KIND)
        elif seen[kind] > skipped and room > 0:
            kept += record
            room -= len(record)
    return kept


def formats(tracing_data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each format file, with the offset of its end."""
    at = 0
    while (at := tracing_data.find(b"name: ", at)) >= 0:
        text = tracing_data[at : at + number(tracing_data, at - 8)]
        is_format = b"\nID: " in text[:99]
        at += len(text) if is_format else 1
        if is_format:
            yield at, text


def features(data: bytes) -> dict[int, bytes]:
    present = [bit for bit in range(256) if number(data, 72, 32) >> bit & 1]
    index = data[number(data, 40) + number(data, 48) :][: 16 * len(present)]
    places = struct.iter_unpack("<QQ", index)
    return {bit: data[at : at + size] for bit, (at, size) in zip(present, places)}


def perf_data(data: bytes) -> bytes:
    """Of a finished recording in the file layout."""
    start = number(data, 40)
    body = few_records(data[start : start + number(data, 48)])
    needed = (Feature.TRACING_DATA, Feature.EVENT_DESC)
    kept = {n: s for n, s in features(data).items() if n in needed or len(s) < LARGEST_FEATURE}
    if tracing := kept.get(Feature.TRACING_DATA):
        kept[Feature.TRACING_DATA] = tracing[: max(formats(tracing))[0]] + bytes(16)
    index, at = b"", start + len(body) + 16 * len(kept)
    for section in kept.values():
        index += u64(at, len(section))
        at += len(section)
    bits = sum(1 << n for n in kept).to_bytes(32, "little")
    head = data[:48] + u64(len(body)) + data[56:72] + bits + data[104:start]
    return head + body + index + b"".join(kept.values())


def trace_dat(data: bytes) -> bytes:
    """Of a version 6 file: its formats, the ends of its tables of names, and one page."""
    found = list(formats(data[: data.index(b"options  \0")]))
    at = found[-1][0]
    head = data[:at]
    if at > MOST_FORMAT_BYTES:  # then ftrace's own, which come first, will do
        count = number(data, found[0][0] - len(found[0][1]) - 12, 4)
        head = data[: found[count - 1][0]] + u32(0)
    for width in (4, 4, 8):
        table = data[at + width :][: number(data, at, width)]
        at += width + len(table)
        head += len(table[-400:]).to_bytes(width, "little") + table[-400:]
    table = data[data.index(b"flyrecord\0") + 10 :][: 16 * number(data, at, 4)]
    _, start = max((size, offset) for offset, size in struct.iter_unpack("<QQ", table))
    return with_pages(head + u32(1) + b"flyrecord\0", b"", [data[start:][:4096]], Trace())
