"""The inputs that mutations start from: the bundled recordings, and synthetic ones."""

import itertools
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from support import tracedat
from support.perfdata import u32, u64
from support.scenes import busy_machine
from support.synth import KERNEL_TEXT, LAYOUTS, USUAL, Feature, Kernel, Recording, Sample, Task
from support.tool import RECORDINGS
from support.tracepoints import tracing_data

from . import trim

WORKER = Task(5_000_000, "worker")  # above any real pid
PROGRAM, CODE = 0x400000, 0x7F00_0000_0000
Seeds = Iterator[bytes]


def read(path: Path) -> bytes:
    if path.suffix == ".zst":
        return subprocess.check_output(["zstd", "-dcq", path])
    return path.read_bytes()


def profile() -> Recording:
    """Samples in the kernel, a module, a program, and code that was made at run time."""
    rec = Recording(cpus=2)
    rec.attr("cpu-clock").clock = time.CLOCK_MONOTONIC
    rec.kernel_mmap()
    rec.kernel_mmap(KERNEL_TEXT + (1 << 28), 1 << 16, "/lib/modules/ext4.ko")
    rec.mmap(1, WORKER, PROGRAM, 0x8000, "/opt/work/bin/prof_fp")
    rec.mmap(1, WORKER, CODE - 4096, 4096, "/jit-7.dump")
    rec.mmap(1, WORKER, CODE, 1 << 20, "//anon")
    for step in range(6):
        kernel = [KERNEL_TEXT + (step % 2 << 28) + 16 * step, KERNEL_TEXT + 0x100]
        rec.sample(10 + 10 * step, 0, WORKER, [*kernel, CODE + 16 * step, PROGRAM + 0x1200])
    return rec


def busy(kernel: Kernel = Kernel()) -> Recording:
    """Something for every report."""
    rec = Recording("sched:sched_migrate_task", "sched:sched_wakeup_new", cpus=2, kernel=kernel)
    stack = [KERNEL_TEXT + 16, PROGRAM + 0x1200]
    rec.mmap(0, WORKER, PROGRAM, 0x8000, "/opt/work/bin/prof_fp")
    rec.fork(100, 0, WORKER, Task(200, "child"))
    rec.sample(200, 1, WORKER, stack)
    rec.switch(210, 1, Task(200, "child"), WORKER, "D", stack=stack)
    rec.event(220, 1, WORKER, "raw_syscalls:sys_enter", id=202, args=[0x1000, 128])
    rec.event(230, 1, WORKER, "kmem:kmalloc", ptr=0x1000, bytes_req=9, bytes_alloc=16)
    rec.event(240, 1, WORKER, "lock:contention_begin", stack, lock_addr=0x2000, flags=2)
    rec.event(250, 1, WORKER, "lock:contention_end", lock_addr=0x2000)
    rec.event(260, 1, WORKER, "kmem:kfree", ptr=0x1000)
    rec.event(270, 1, WORKER, "raw_syscalls:sys_exit", id=202)
    rec.waking(280, 1, Task(200, "child"))
    rec.lost(400, 0, 3)
    busy_machine(rec, steps=8)
    return rec


def finished_recordings() -> Seeds:
    for path in sorted(RECORDINGS.glob("6.12/*.data")):
        if not path.name.startswith(("fmt-", "killed")):
            yield read(path)


def perf_data() -> Seeds:
    yield from map(trim.perf_data, finished_recordings())
    yield trim.perf_data(read(RECORDINGS / "dwarf/6.12.data.zst"))
    yield from (read(RECORDINGS / f"6.12/fmt-{name}.data") for name in ("zstd", "pipe-zstd"))
    yield from (busy().to_bytes(layout, seed=0) for layout in LAYOUTS)
    yield busy(Kernel(True, True, preempted_bit=0x400)).to_bytes()
    yield profile().to_bytes() + symbol_section(next(symbols()))
    for fields, layout in itertools.product(
        (USUAL, Sample(sum(Sample) - Sample.WEIGHT)), LAYOUTS[:2]
    ):
        rec = Recording(cpus=1, sample_type=fields)
        rec.sample(5, 0, WORKER, [KERNEL_TEXT, PROGRAM])
        rec.exit(6, 0, WORKER)
        yield rec.to_bytes(layout)


class BusyTrace(tracedat.Trace):
    """Has the formats of busy(), in place of the usual ones."""

    def _parts(self) -> list[bytes]:
        parts = super()._parts()
        data = tracing_data(busy().tracepoints.values())
        parts[2] = data[data.index(b"header_event\0") + 25 : -16]
        return parts

    def busy_cpu(self, cpu: int) -> list[bytes]:
        entries = [e for e in busy().entries if e.cpu == cpu and Sample.RAW in e.values]
        events = [(100, entry.values[Sample.RAW][4:]) for entry in entries]
        return [self.page(1000 * at + cpu, events[at : at + 5]) for at in range(0, len(events), 5)]


def small_trace(trace: tracedat.Trace) -> bytes:
    trace.kallsyms, trace.names = b"1000 T work\n2000 t rest\t[ext4]\n", b"7 worker\n"
    trace.printk = b'0x10 : "%s and %d\\n"\n'
    trace.options = [(tracedat.UNAME, b"Linux a 6.1 x86_64\0"), (tracedat.OFFSET, b"5\0")]
    trace.options += [(tracedat.DATE, b"0x10\0"), (tracedat.TSC, trace.pack("IIQ", 3, 1, 0))]
    bodies = {
        tracedat.ENTER: trace.pack("7L", *range(7)),
        tracedat.KERNEL_STACK: trace.pack("9L", 2, 0x1010, 0x2010, *[0] * 6),
        tracedat.USER_STACK: trace.pack("9L", 7, PROGRAM, *[0] * 7),
        tracedat.BPRINT: trace.pack("LL", 0x1010, 0x10) + b"abc\0" + trace.pack("I", 5),
        tracedat.BPUTS: trace.pack("LL", 0x1010, 0x10),
        tracedat.EXIT: trace.pack("LL", 0, 3),
    }
    events = [(9**kind * 999, trace.event(kind, 7, body)) for kind, body in bodies.items()]
    return trace.build([trace.page(10, events)], [trace.page(20, events[:2], lost=4)])


def trace_dat() -> Seeds:
    for version, compression in ((6, "none"), (7, "none"), (7, "zlib"), (7, "zstd")):
        for order, long in (("<", 8), (">", 4)):
            yield small_trace(tracedat.Trace(version, order, long, compression, page_size=512))
        trace = BusyTrace(version, compression=compression, page_size=512)
        yield trace.build(trace.busy_cpu(0), trace.busy_cpu(1))
    yield read(RECORDINGS / "trace-dat/graph.dat")
    for path in sorted(RECORDINGS.glob("trace-dat/*.dat")) if shutil.which("trace-cmd") else ():
        with tempfile.NamedTemporaryFile() as plain:
            convert = ["trace-cmd", "convert", "--file-version", "6", "-i", str(path)]
            subprocess.run([*convert, "-o", plain.name], check=True, capture_output=True)
            yield trim.trace_dat(read(Path(plain.name)))


def text() -> Seeds:
    for path in sorted(RECORDINGS.glob("6.12/ref/*.script.txt*")):
        yield b"".join(read(path).splitlines(keepends=True)[:24])
    yield b"sh;main;read_[k] 12\nsh;main;run_[j];a b_[i] 3\n"
    yield b"\xef\xbb\xbf# note\r\n\r\nmain;work 1.5\r\nmain 2 3\r\n"


def jitdump() -> Seeds:
    def entry(kind: int, when: int, body: bytes) -> bytes:
        return u32(kind, 16 + len(body)) + u64(when) + body

    lines = u64(CODE, 2, CODE) + u32(7, 0) + b"a.js\0" + u64(CODE + 8) + u32(9, 0) + b"\xff\0"
    data = u32(0x4A695444, 1, 40, 62, 0, 7) + u64(0, 0) + entry(2, 5, lines)
    for index, name in enumerate((b"first\0", b"second\0")):
        data += entry(0, 5 + 20 * index, u32(7, 7) + u64(CODE, CODE, 40, index) + name)
    yield data + entry(1, 45, u32(7, 7) + u64(CODE + 64, CODE, CODE + 64, 40, 0))


def perf_map() -> Seeds:
    yield f"{CODE:x} 100 old\n{CODE + 16:#x} 0x10 JS:*new a.js:1\r\n{CODE + 64:x} 8 last".encode()


def kallsyms() -> Seeds:
    lines = read(RECORDINGS / "6.12/kallsyms").splitlines(keepends=True)
    yield b"".join(lines[:20] + lines[-20:])
    places = {
        0: "T _text",
        16: "t _ZN1a1bE",
        0x100: "W b",
        1 << 24: "T _etext",
        1 << 28: "t c\t[ext4]",
    }
    yield "".join(f"{KERNEL_TEXT + at:x} {rest}\n" for at, rest in places.items()).encode()


def filters() -> Seeds:
    yield b'prev_comm ~ "w*[a-z]?" && (next_pid != 0 || !(prev_state & 0x2))'
    yield b"prev_pid >= -1 && next_comm == 'a b' || CPU < 010 && COMM != worker"


def events() -> Seeds:
    yield b"{cycles:u,cpu/event=0x3c,umask=1,name=a/pp}:k,r1a8,L1-dcache-load-misses,cpu/slots/"
    yield b"sched:sched_*/period=9/,mem:0x1000/8:rw,cpu-clock/freq=99/"
    yield b"uprobe:libc:open(path=arg1:string, n=+8(arg2):u32)"
    yield b"kretprobe:vfs_*(ret=retval:s64),kprobe:vfs_read+4"


def varints(*values: int) -> bytes:
    out = bytearray()
    for value in values:
        while value > 0x7F:
            out.append(value & 0x7F | 0x80)
            value >>= 7
        out.append(value)
    return bytes(out)


def symbols() -> Seeds:
    """The unpacked contents of a section for profile(), as docs/archive.md encodes them."""
    strings = [b"/opt/work/bin/prof_fp", b"/jit-7.dump", b"main", b"a.c"]
    data = varints(1, len(strings)) + b"".join(varints(len(s)) + s for s in strings)
    rules = varints(1, 16, 0, 2, 0, 7, 8, 1, 16, 0)
    images = varints(2, 1, 0, 0, 0, 64, 2, 0, 0, 0, 0)
    place = varints(15, 3, 4, 1, 1, 4, 10, 1, 3, 4, 20, 3)
    places = varints(2, 1, 0x11FF) + place + varints(1, 1) + place
    yield data + rules + images + places + varints(2, 5, CODE, 64, 3, 1, 0, 4, 7)


def symbol_section(contents: bytes, frame: bytes = b"") -> bytes:
    """Unless it is given, its zstd frame has one stored block, and no checksum."""
    frame = frame or b"\x28\xb5\x2f\xfd\x00\x48" + u32(len(contents) << 3 | 1)[:3] + contents
    section = b"PTRSYMBS" + u64(1, len(contents), len(frame)) + frame + bytes(-len(frame) % 8)
    return section + u64(len(section)) + b"PTRSYEND"


def formats() -> Seeds:
    sections = [
        trim.features(data).get(Feature.TRACING_DATA, b"") for data in finished_recordings()
    ]
    for data in sections + list(trace_dat()):
        for _, found in itertools.islice(trim.formats(data), 24):
            yield found + b"\0" + u64(1) * 4 + u32(4 << 16 | 40) * 2 + b"abc\0" * 12
