"""Records the benchmarks' inputs with perf. They are kept until the next boot, which moves the
kernel's symbols, or until their recipe or the workload changes."""

import functools
import hashlib
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from support import tool

DIRECTORY = tool.BINARY.parent / "bench"
PROGRAMS = Path(__file__).parent / "programs"
SIZES = {"large": 1_000_000, "small": 2_000}  # the fewest events in each
ATTEMPTS = 6
BUFFER_MB = 4  # what `perf sched record` takes; it grows if events are lost


@dataclass(frozen=True)
class Input:
    path: Path
    size: str
    events: int


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:8]


@functools.cache
def workload() -> Path:
    source = PROGRAMS / "workload.c"
    program = DIRECTORY / f"workload-{digest(source.read_bytes())}"
    flags = "-O1 -D_GNU_SOURCE -pthread -fno-omit-frame-pointer -fno-optimize-sibling-calls"
    DIRECTORY.mkdir(parents=True, exist_ok=True)
    return program if program.exists() else tool.compile_c(program, source, *flags.split())


@dataclass(frozen=True)
class Recipe:
    """`perf RECORD -- workload MODE ROUNDS`, where a round makes about `round_events` events."""

    mode: str
    record: str
    round_events: float
    name: str = ""  # of its files, where recipes share a mode

    def input(self, size: str) -> Input:
        return self.recorded(size, SIZES[size])

    def recorded(self, size: str, events: int) -> Input:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text()
        stem = f"{self.name or self.mode}-{size}"
        path = DIRECTORY / f"{stem}-{digest(f'{self} {workload()} {boot}'.encode())}.data"
        count = path.with_suffix(".events")
        if not (path.exists() and count.exists()):
            for stale in DIRECTORY.glob(f"{stem}-*"):
                stale.unlink()
            count.write_text(str(self._record_enough(path, events)))
        return Input(path, size, int(count.read_text()))

    def _record_enough(self, path: Path, wanted: int) -> int:
        rounds, buffer_mb = 1.1 * wanted / self.round_events, BUFFER_MB
        for _ in range(ATTEMPTS):
            events, lossy = self._record(path, int(rounds) + 1, buffer_mb)
            if events >= wanted and not lossy:
                return events
            rounds *= min(1.1 * wanted / max(events, 1), 20) if events < wanted else 1
            buffer_mb *= 2 if lossy else 1
        sys.exit(f"perf did not record {wanted:,} events without loss in {ATTEMPTS} attempts.")

    def _record(self, path: Path, rounds: int, buffer_mb: int) -> tuple[int, bool]:
        print(f"Recording {path.name}", file=sys.stderr)
        path.unlink(missing_ok=True)
        command = ["perf", *self.record.split(), "-N", "-m", f"{buffer_mb}M", "-o", str(path)]
        command += ["--", str(workload()), self.mode, str(rounds)]
        process = subprocess.run(command, capture_output=True, text=True)
        samples = re.search(r"\((\d+) samples\)", process.stderr)
        if process.returncode:
            sys.exit(f"{process.stderr}\n{' '.join(command)} failed. Tracing usually needs root.")
        return int(samples[1]) if samples else 0, " lost " in process.stderr


SCHED = Recipe("sched", "sched record", 55)
KMEM = Recipe("kmem", "kmem --slab record", 100)
PROFILE_PERIOD = 50_000
PROFILE = Recipe("cpu", f"record -e cpu-clock -c {PROFILE_PERIOD} -g", 20)
