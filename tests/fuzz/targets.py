"""What is fuzzed: each parser's seeds, where its input goes, and the commands that then read it."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from support.tool import RECORDINGS, SYMFS

from . import seeds

REPORTS = """\
script --header --show-lost-events
script --format json
script -F +addr,+brstack,+iregs,+uregs,+period
info
collapse --annotate
collapse --by thread --format svg
report
report --callers --by srcline --format html
sched.latency --hist --by cpu
sched.timehist -wMnS
sched.map
sched-latency.lua
iosnoop.lua
funcgraph.lua
timechart
view
offcpu --wakers
offcpu --wall
why worker
kmem.stat --caller --alloc kmem.leaks
kmem.stat --page --caller
lock.contention --by stack
lock.futex
syscall.trace --stacks syscall.summary
count --by event,comm,cpu --interval 1ms
export --to pprof
export --to perfetto
export --to postgres
export --to csv""".splitlines()
NAMING = ["script -F +srcline", "collapse --annotate", "report --by srcline"]


@dataclass(frozen=True)
class Target:
    seeds: Callable[[], seeds.Seeds]
    commands: Sequence[str] = ()  # what follows `ptrace run`; none if direct.c has the target
    file: str = "input"
    recording: str = "input"
    seconds: int = 90
    longest: int = 4096

    def command_lines(self) -> list[str]:
        return [f"{command} -i {self.recording} --symfs symfs" for command in self.commands]


TARGETS = {
    "perfdata": Target(seeds.perf_data, REPORTS, seconds=900, longest=48 << 10),
    "tracedat": Target(seeds.trace_dat, REPORTS, seconds=900, longest=32 << 10),
    "text": Target(seeds.text, REPORTS),
    "jitdump": Target(seeds.jitdump, NAMING, "symfs/jit-7.dump", "profile.data"),
    "perfmap": Target(
        seeds.perf_map, NAMING, f"symfs/tmp/perf-{seeds.WORKER.pid}.map", "profile.data"
    ),
    "kallsyms": Target(
        seeds.kallsyms, [f"{line} --kallsyms input" for line in NAMING], recording="profile.data"
    ),
    "filters": Target(
        seeds.filters, ["count -e sched:sched_switch --filter @"], recording="busy.data"
    ),
    "symbols": Target(seeds.symbols, NAMING, "profile.data", "profile.data"),
    "events": Target(seeds.events, longest=512),
    "formats": Target(seeds.formats, longest=8192),
}

# Stands in for /sys, in which the names of events are looked up.
SYSFS = {
    "bus/event_source/devices/cpu/type": "4\n",
    "bus/event_source/devices/cpu/format/event": "config:0-7,32-35\n",
    "bus/event_source/devices/cpu/format/umask": "config1:8-15\n",
    "bus/event_source/devices/cpu/events/slots": "event=0x00,umask=0x4\n",
    "kernel/tracing/events/header_page": "",
    "kernel/tracing/events/sched/sched_switch/id": "1\n",
    "kernel/tracing/events/sched/sched_switch/format": "name: sched_switch\nID: 1\nformat:\n",
}


def furnish(folder: Path) -> None:
    """Makes the folder in which a target runs. The files that a recording names are sought here."""
    shutil.copytree(SYMFS, folder / "symfs", dirs_exist_ok=True)
    shutil.copytree(RECORDINGS / "dwarf/opt", folder / "symfs/opt", dirs_exist_ok=True)
    (folder / "symfs/tmp").mkdir(exist_ok=True)
    seeds.profile().write(folder / "profile.data")
    seeds.busy().write(folder / "busy.data")
    for name, content in SYSFS.items():
        path = folder / "sys" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
