"""Reads the stacks that `script` prints, ours or perf's, and compares them."""

import re
from dataclasses import dataclass

FIELDS = ["-F", "tid,time,ip,sym,dso"]
FRAME = re.compile(r"^\t *([0-9a-f]+) (.*?)(?:\+0x[0-9a-f]+)? \(([^()]*)\)$", re.MULTILINE)
NO_FRAME = "f" * 16  # perf's mark for a walk that failed


@dataclass(frozen=True)
class Frame:
    address: int
    symbol: str
    library: str

    @property
    def inlined(self) -> bool:
        return self.library == "inlined"


def parse(text: str) -> list[list[Frame]]:
    """Each sample's frames, the innermost first."""
    return [
        [Frame(int(at, 16), *rest) for at, *rest in FRAME.findall(sample) if at != NO_FRAME]
        for sample in text.split("\n\n")
        if sample.strip()
    ]


def agrees(ours: Frame, peer: Frame) -> bool:
    """perf shows some return addresses as they are, and others less one."""
    named = peer.symbol != "[unknown]"
    return abs(ours.address - peer.address) <= 1 and (not named or ours.symbol == peer.symbol)


def differences(ours: list[Frame], peer: list[Frame]) -> list[tuple[Frame | None, Frame]]:
    """The frames of perf's that ours lack or contradict. Ours may go further."""
    placed = [frame for frame in peer if frame.library != "[unknown]"]
    padded = [*(frame for frame in ours if frame.library != "[unknown]"), *[None] * len(placed)]
    return [(a, b) for a, b in zip(padded, placed) if not (a and agrees(a, b))]
