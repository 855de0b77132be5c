"""Large synthetic recordings, with events for every report. bench/programs/scale.c writes them."""

import subprocess
from dataclasses import astuple, dataclass
from pathlib import Path

from . import tool
from .synth import KERNEL_TEXT, Recording, Sample

SOURCE = tool.ROOT / "tests/bench/programs/scale.c"
EVENTS = {  # in the order of a turn, and whether each has a stack
    "cpu-clock": True,
    "raw_syscalls:sys_enter": False,
    "kmem:kmalloc": True,
    "lock:contention_begin": True,
    "lock:contention_end": False,
    "kmem:kfree": False,
    "raw_syscalls:sys_exit": False,
    "sched:sched_waking": False,
    "sched:sched_switch": True,
}
FUNCTIONS, FUNCTION_SIZE = 96, 256


@dataclass(frozen=True)
class Shape:
    turns: int = 112_000
    cpus: int = 4
    tasks: int = 64  # at least two for each CPU
    stacks: int = 256
    round_turns: int = 200  # about the 256 KiB at which perf drains; all turns for no markers

    @property
    def events(self) -> int:
        return self.turns // self.cpus * self.cpus * len(EVENTS)

    def header(self) -> bytes:
        recording = Recording(*EVENTS, cpus=self.cpus)
        for name in filter(EVENTS.get, EVENTS):
            recording.attr(name).sample_type |= Sample.CALLCHAIN
        recording.kernel_mmap(size=FUNCTIONS * FUNCTION_SIZE)
        return recording.to_bytes("pipe")

    def write(self, path: Path) -> list[tool.Argument]:
        """Returns the options that read it with its symbols."""
        program = tool.compile_c(path.with_name("scale"), SOURCE, "-O2")
        path.write_bytes(self.header())
        with path.open("ab") as file:
            subprocess.run([program, *map(str, astuple(self))], stdout=file, check=True)
        names = ["_text", *(f"function_{n}" for n in range(1, FUNCTIONS)), "_etext"]
        kallsyms = path.with_name("scale.kallsyms")
        kallsyms.write_text(
            "".join(f"{KERNEL_TEXT + n * FUNCTION_SIZE:x} T {x}\n" for n, x in enumerate(names))
        )
        return ["-i", path, "--kallsyms", kallsyms]
