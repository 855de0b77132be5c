"""Builds programs, and asks binutils where their code lies, to make recordings of them."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from . import tool
from .synth import Recording, Task

BASE = 0x55550000_0000
SOURCE = """
#include <stdio.h>
static int inner(int n) { return puts("inner") + n; }
int outer(int n) { return inner(n) + 1; }
int main(void) { return outer(1); }
"""


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


@dataclass(frozen=True)
class Program:
    """A file as it was when it was read: it may be rebuilt or stripped afterwards."""

    path: Path
    build_id: bytes
    symbols: dict[str, int]
    offset: int  # these three describe the pages of its code
    address: int
    size: int

    def at(self, symbol: str, plus: int = 1, base: int = BASE) -> int:
        return base + self.symbols[symbol] + plus

    def map(
        self, rec: Recording, task: Task, time: int = 1, path: str = "", with_id: bool = True
    ) -> None:
        build_id = self.build_id * with_id
        start, name = BASE + self.address, path or self.path
        rec.mmap(time, task, start, self.size, name, offset=self.offset, build_id=build_id)


def read(path: Path) -> Program:
    headers = output_of("readelf", "-Wln", path)
    code = re.search(r"LOAD +(\S+) (\S+) \S+ (\S+) \S+ R E", headers)
    assert code, headers
    offset, address, size = (int(number, 16) for number in code.groups())
    build_id = bytes.fromhex("".join(re.findall(r"Build ID: (\w+)", headers)))
    listed = re.findall(r"^(\w+) \w (.*)$", output_of("nm", path), re.MULTILINE)
    symbols = {name: int(value, 16) for value, name in listed}
    slack = offset % 4096
    pages = (slack + size + 4095) & -4096
    return Program(path, build_id, symbols, offset - slack, address - slack, pages)


def build(path: Path, *flags: str, source: str | Path = SOURCE) -> Program:
    return read(tool.compile_c(path, source, "-Wl,--build-id", *flags))
