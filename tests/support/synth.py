"""Builds a perf.data file from a few events that a test spells out. Times are nanoseconds.

    rec = Recording()
    worker = Task(100, "worker")
    rec.waking(1000, 0, worker)
    rec.switch(1500, 0, IDLE, worker)
    rec.switch(4000, 0, worker, IDLE, state="S")
    rec.event(5000, 1, worker, "kmem:kfree", ptr=0x1000)
    path = rec.write(tmp_path / "perf.data")

Records are written in the order of the calls, unless write() is given a seed. A task that is first
seen without a fork() or comm() gets a COMM record at time zero, as `perf record` gives it.
"""

import random
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from . import perfdata
from .perfdata import Attr, Feature, Record, Sample, c_string, header_string, record, u32, u64
from .tracepoints import HARDIRQ, SOFTIRQ, Kernel, Tracepoint, Value, tracing_data

__all__ = ["HARDIRQ", "IDLE", "KERNEL_TEXT", "SOFTIRQ", "USUAL", "LAYOUTS"]
__all__ += ["Feature", "Kernel", "Record", "Recording", "Sample", "Task"]

USUAL = Sample.IDENTIFIER | Sample.IP | Sample.TID | Sample.TIME | Sample.CPU | Sample.PERIOD
LAYOUTS = ("file", "pipe", "file-zstd", "pipe-zstd", "file-zstd2", "pipe-zstd2")
KERNEL_TEXT = 0xFFFFFFFF81000000
SOFTWARE_EVENTS = {"cpu-clock": 0, "task-clock": 1, "page-faults": 2, "dummy": 9}


@dataclass(frozen=True)
class Task:
    tid: int
    comm: str
    process: int | None = None  # for a thread other than the main one

    @property
    def pid(self) -> int:
        return self.tid if self.process is None else self.process


IDLE = Task(0, "swapper")
REAPED = Task(-1, "")


@dataclass
class Entry:
    """A record, encoded only at the end, when its event's sample_type is settled."""

    kind: int
    time: int = 0
    cpu: int = 0
    task: Task = IDLE
    body: bytes = b""
    misc: int = 0
    attr: Attr | None = None
    values: Mapping[Sample, bytes] = field(default_factory=dict)

    def pack(self, first: Attr) -> bytes:
        values = {Sample.TID: u32(self.task.pid, self.task.tid), Sample.TIME: u64(self.time)}
        order = Sample.__members__.values() if self.attr else perfdata.SAMPLE_ID
        fields = (self.attr or first).fields(order, self.cpu, {**values, **self.values})
        return record(self.kind, self.body + fields * (self.kind < Record.ATTR), self.misc)


def is_kernel(address: int) -> bool:
    return address >= 2**63


def callchain(stack: Sequence[int]) -> bytes:
    """Leaf first, with the context markers that the kernel adds. Negative entries go as given."""
    words, context = [], None
    for address in stack:
        wanted = perfdata.CONTEXT_KERNEL if is_kernel(address) else perfdata.CONTEXT_USER
        if address >= 0 and wanted != context and context != perfdata.CONTEXT_DEFERRED:
            words.append(wanted)
        context = wanted if address >= 0 else address
        words.append(address)
    return u64(len(words), *words)


def interleave(entries: Sequence[Entry], seed: int) -> list[Entry]:
    """Drains per-CPU buffers as a recorder does: in rounds, while time goes on."""
    rng = random.Random(seed)
    timed = sorted((e for e in entries if e.kind < Record.ATTR and e.time), key=lambda e: e.time)
    drained = [e for e in entries if not e.time and e.kind != Record.FINISHED_ROUND]
    buffers = [deque(e for e in timed if e.cpu == cpu) for cpu in sorted({e.cpu for e in timed})]
    now = 0
    while any(buffers):
        for buffer in rng.sample(buffers, len(buffers)):
            now = min(now + rng.randint(0, 2 + len(timed) // 8), len(timed) - 1)
            while buffer and buffer[0].time <= timed[now].time:
                drained.append(buffer.popleft())
        drained.append(Entry(Record.FINISHED_ROUND))
    return drained


class Recording:
    """`events` names those that are recorded even if they never occur."""

    def __init__(
        self,
        *events: str,
        cpus: int = 4,
        system_wide: bool = True,
        kernel: Kernel = Kernel(),
        sample_type: Sample = USUAL,
        attr_size: int = 128,
    ) -> None:
        self.cpus, self.system_wide, self.kernel = cpus, system_wide, kernel
        self.sample_type, self.attr_size = sample_type, attr_size
        self.attrs: dict[str, Attr] = {}
        self.tracepoints: dict[str, Tracepoint] = {}
        self.entries: list[Entry] = []
        self._existing: list[Entry] = []
        self._known = {IDLE.tid, REAPED.tid}
        self._running: dict[int, Task] = {}
        command = ["perf", "record", *["-a"] * system_wide, "--", "workload"]
        self.features: dict[int, bytes] = {
            Feature.HOSTNAME: header_string("synthetic"),
            Feature.OSRELEASE: header_string("6.1.0-synthetic"),
            Feature.VERSION: header_string("6.1"),
            Feature.ARCH: header_string("x86_64"),
            Feature.NRCPUS: u32(cpus, cpus),
            Feature.CMDLINE: u32(len(command)) + b"".join(map(header_string, command)),
        }
        for name in events:
            self.attr(name)

    def define(self, name: str, fields: str, print_fmt: str = "") -> None:
        """Records a tracepoint of the test's own: define("app:put", "int key; char tag[8]")."""
        number = 300 + len(self.tracepoints)
        self.tracepoints[name] = Tracepoint(name, number, self.kernel.common, fields, print_fmt)
        self._add_attr(name, 2, number, self.sample_type | Sample.RAW)

    def attr(self, name: str) -> Attr:
        """The event of this name, added if new: a known tracepoint, or a counter."""
        if name in self.attrs:
            pass
        elif ":" in name[:-4]:  # rather than a modifier, as in cycles:ppp
            self.define(name, *self.kernel.format_of(name))
        else:
            config = SOFTWARE_EVENTS.get(name.split(":")[0])
            self._add_attr(name, int(config is not None), config or 0, self.sample_type)
        return self.attrs[name]

    def _add_attr(self, name: str, kind: int, config: int, sample_type: Sample) -> None:
        ids = [1 + len(self.attrs) * self.cpus + cpu for cpu in range(self.cpus)]
        per_task = not self.system_wide
        self.attrs[name] = Attr(name, kind, config, sample_type, ids, per_task, self.attr_size)

    def _meet(self, *tasks: Task) -> None:
        for task in tasks:
            if task.tid not in self._known:
                self._known.add(task.tid)
                body = u32(task.pid, task.tid) + c_string(task.comm)
                self._existing.append(Entry(Record.COMM, task=task, body=body))

    # Samples. A stack is a list of addresses, leaf first.

    def sample(
        self,
        time: int,
        cpu: int,
        task: Task,
        stack: Sequence[int] = (),
        *,
        ip: int | None = None,
        period: int = 1,
        event: str = "cpu-clock",
        fields: Mapping[Sample, bytes] | None = None,
    ) -> None:
        """A sample of a counter. `fields` gives the bytes of any other sample field."""
        self._meet(task)
        attr = self.attr(event)
        ip = ip if ip is not None else stack[0] if stack else KERNEL_TEXT
        if stack:
            attr.sample_type |= Sample.CALLCHAIN
        values = {
            Sample.IP: u64(ip),
            Sample.PERIOD: u64(period),
            Sample.CALLCHAIN: callchain(stack),
        }
        values.update(fields or {})
        misc = perfdata.MISC_KERNEL if is_kernel(ip) else perfdata.MISC_USER
        self.entries.append(Entry(Record.SAMPLE, time, cpu, task, b"", misc, attr, values))

    def event(
        self,
        time: int,
        cpu: int,
        task: Task,
        event: str,
        /,
        stack: Sequence[int] = (),
        **values: Value,
    ) -> None:
        """Any tracepoint, by the values of its fields (common_flags too)."""
        self.attr(event)
        raw = self.tracepoints[event].payload({"common_pid": task.tid, **values})
        raw += bytes(-(len(raw) + 4) % 8)
        self.sample(time, cpu, task, stack, event=event, fields={Sample.RAW: u32(len(raw)) + raw})

    def switch(
        self,
        time: int,
        cpu: int,
        prev: Task,
        next: Task,
        state: str | int = "R",
        *,
        stack: Sequence[int] = (),
        reaped: bool = False,
    ) -> None:
        """`state` is a letter or "R+". A `reaped` task has pid -1 in the sample's header."""
        self._meet(prev, next)
        self._running[cpu] = next
        bits = self.kernel.states[state] if isinstance(state, str) else state
        values: dict[str, Value] = {"common_pid": prev.tid, "prev_state": bits}
        for side, task in (("prev", prev), ("next", next)):
            comm = f"swapper/{cpu}" if task == IDLE else task.comm
            values |= {f"{side}_comm": comm, f"{side}_pid": task.tid, f"{side}_prio": 120}
        self.event(time, cpu, REAPED if reaped else prev, "sched:sched_switch", stack, **values)

    def waking(
        self,
        time: int,
        cpu: int,
        task: Task,
        by: Task | None = None,
        *,
        flags: int = 0,
        stack: Sequence[int] = (),
        event: str = "sched:sched_waking",
    ) -> None:
        """`task` is woken `by` another: unless given, the last one switched in on `cpu`."""
        self._meet(task)
        values: dict[str, Value] = {"comm": task.comm, "pid": task.tid, "prio": 120}
        waker = self._running.get(cpu, IDLE) if by is None else by
        self.event(time, cpu, waker, event, stack, common_flags=flags, target_cpu=cpu, **values)

    def wakeup(self, time: int, cpu: int, task: Task, by: Task | None = None) -> None:
        self.waking(time, cpu, task, by, event="sched:sched_wakeup")

    def wakeup_new(self, time: int, cpu: int, task: Task, by: Task | None = None) -> None:
        self.waking(time, cpu, task, by, event="sched:sched_wakeup_new")

    # Other records.

    def add(
        self, kind: int, body: bytes, time: int = 0, cpu: int = 0, task: Task = IDLE, misc: int = 0
    ) -> None:
        """Any record. Those of the kernel's types get their sample_id fields."""
        self.entries.append(Entry(kind, time, cpu, task, body, misc))

    def fork(self, time: int, cpu: int, parent: Task, child: Task, misc: int = 0) -> None:
        """A FORK record. The child has its parent's name until comm() gives it another."""
        self._meet(parent)
        self._known.add(child.tid)
        body = u32(child.pid, parent.pid, child.tid, parent.tid) + u64(time)
        self.add(Record.FORK, body, time, cpu, parent, misc)

    def exit(self, time: int, cpu: int, task: Task) -> None:
        self._meet(task)
        self.add(Record.EXIT, u32(task.pid, 1, task.tid, 1) + u64(time), time, cpu, task)

    def comm(self, time: int, cpu: int, task: Task, exec: bool = False) -> None:
        """From now on, this tid is called task.comm."""
        self._known.add(task.tid)
        body = u32(task.pid, task.tid) + c_string(task.comm)
        self.add(Record.COMM, body, time, cpu, task, perfdata.MISC_EXEC * exec)

    def mmap(
        self,
        time: int,
        task: Task,
        start: int,
        size: int,
        path: str | Path,
        *,
        offset: int = 0,
        build_id: bytes = b"",
        cpu: int = 0,
    ) -> None:
        """An executable mapping, as an MMAP2 record."""
        self._meet(task)
        identity = bytes([len(build_id), 0, 0, 0]) + build_id.ljust(20, b"\0")
        body = u32(task.pid, task.tid) + u64(start, size, offset) + identity + u32(5, 2)
        misc = perfdata.MISC_USER | perfdata.MISC_MMAP_BUILD_ID * bool(build_id)
        self.add(Record.MMAP2, body + c_string(str(path)), time, cpu, task, misc)

    def kernel_mmap(
        self, start: int = KERNEL_TEXT, size: int = 1 << 24, path: str = "[kernel.kallsyms]_text"
    ) -> None:
        """Where the kernel's text lies, or with a path, a module's."""
        body = u32(-1, 0) + u64(start, size, start * path.startswith("[kernel")) + c_string(path)
        self.add(Record.MMAP, body, misc=perfdata.MISC_KERNEL)

    def lost(self, time: int, cpu: int, count: int) -> None:
        self.add(Record.LOST, u64(1 + cpu, count), time, cpu)

    def round(self) -> None:
        self.add(Record.FINISHED_ROUND, b"")

    def build_id(self, path: str | Path, build_id: bytes) -> None:
        """An entry in the header's table; the kernel's path is "[kernel.kallsyms]"."""
        misc = perfdata.MISC_KERNEL if str(path).startswith("[kernel") else perfdata.MISC_USER
        entry = perfdata.build_id_record(str(path), build_id, misc)
        self.features[Feature.BUILD_ID] = self.features.get(Feature.BUILD_ID, b"") + entry

    # Output.

    def _targets(self) -> bytes:
        """The records that say on which CPU and task each event was opened."""
        tid = -1 if self.system_wide else min(self._known - {0, -1}, default=1)
        rows = [u64(n, cpu, cpu, tid) for a in self.attrs.values() for cpu, n in enumerate(a.ids)]
        parts = [rows[at : at + 2000] for at in range(0, len(rows), 2000)]
        index = b"".join(record(Record.ID_INDEX, u64(len(p)) + b"".join(p)) for p in parts)
        return index + record(Record.THREAD_MAP, u64(1, tid, 0, 0))

    def to_bytes(self, layout: str = "file", seed: int | None = None, rounds: bool = True) -> bytes:
        """`layout` is one of LAYOUTS. A `seed` picks a legal interleaving of the CPUs' buffers,
        in which equal times on different CPUs may swap. `rounds` keeps the round markers."""
        attrs = list(self.attrs.values()) or [self.attr("cpu-clock")]
        entries = self._existing + self.entries
        if seed is not None:
            entries = interleave(entries, seed)
        data = b"".join(
            e.pack(attrs[0]) for e in entries if rounds or e.kind != Record.FINISHED_ROUND
        )
        features = dict(self.features)
        features.setdefault(Feature.EVENT_DESC, perfdata.event_descriptions(attrs))
        if self.tracepoints:
            features.setdefault(Feature.TRACING_DATA, tracing_data(self.tracepoints.values()))
        container, _, compression = layout.partition("-")
        if compression:
            kind = {"zstd": Record.COMPRESSED, "zstd2": Record.COMPRESSED2}[compression]
            features[Feature.COMPRESSED] = u32(0, 1, 1, 1, max(len(data), 1 << 19))
            data = perfdata.compressed(data, kind)
        lay_out = {"file": perfdata.file_layout, "pipe": perfdata.pipe_layout}[container]
        return lay_out(attrs, features, self._targets() + data)

    def write(
        self, path: Path, layout: str = "file", seed: int | None = None, rounds: bool = True
    ) -> Path:
        """Writes to_bytes() to `path`; if that is a directory, to perf.data in it."""
        path = path / "perf.data" if path.is_dir() else path
        path.write_bytes(self.to_bytes(layout, seed, rounds))
        return path
