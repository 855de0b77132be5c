"""Well-formed recordings with absurd times, periods, CPUs and field values, for the reports."""

import random
from collections.abc import Iterator

from support.perfdata import Record, Sample, u32, u64

from . import trim

NUMBERS = [
    0,
    1,
    -1,
    -2,
    63,
    64,
    8191,
    2**22,
    2**31 - 1,
    2**31,
    2**32,
    2**62,
    2**63 - 1,
    2**63,
]
FIXED_FIELDS = list(Sample.__members__.values())[:9]  # from IDENTIFIER to PERIOD


def payload_words(sample: bytes) -> range:
    """Past the common fields. A payload ends its sample, and follows its own size."""
    sizes = (
        at for at in range(8, len(sample), 8) if trim.number(sample, at, 4) == len(sample) - at - 4
    )
    return range(next(sizes, len(sample)) + 12, len(sample) - 7, 4)


def changes(
    sample: bytes, places: dict[Sample, int], often: float, rng: random.Random
) -> Iterator[tuple[int, bytes]]:
    for field in (Sample.PERIOD, Sample.IP, Sample.TID):
        if field in places and rng.random() < often:
            yield places[field], u64(rng.choice(NUMBERS))
    if Sample.CPU in places and rng.random() < often / 4:
        yield places[Sample.CPU], u32(rng.choice([63, 64, 8191]))
    while payload_words(sample) and rng.random() < often:
        yield rng.choice(payload_words(sample)), rng.choice([u32, u64])(rng.choice(NUMBERS))


def with_extremes(recording: bytes, rng: random.Random) -> bytes:
    """Takes the file layout. The first event's sample_type stands for all."""
    sample_type = trim.number(recording, trim.number(recording, 24) + 24)
    fields = [field for field in FIXED_FIELDS if field & sample_type]
    places = {field: 8 + 8 * index for index, field in enumerate(fields)}
    at = trim.number(recording, 40)
    result, leap, often = bytearray(recording), 0, rng.choice([0, 0.1, 0.5, 0.8])
    for kind, record in trim.records(recording[at : at + trim.number(recording, 48)]):
        if kind == Record.SAMPLE:
            time = trim.number(record, places[Sample.TIME])
            if rng.random() < 0.05:
                leap = rng.choice(
                    [2**40, 2**62, 2**63 - 2**40, 2**63, 2**64 - 2**30 - time, -time]
                )
            moved = (places[Sample.TIME], u64(time + leap))
            for offset, value in (moved, *changes(record, places, often, rng)):
                result[at + offset : at + offset + len(value)] = value
        at += len(record)
    return bytes(result)
