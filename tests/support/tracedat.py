"""Builds trace.dat files in every layout, and grows a real one."""

import struct
import subprocess
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field

MAGIC = b"\x17\x08\x44tracing"
DATE, UNAME, OFFSET, TSC = 1, 5, 7, 14
HARDIRQ = 0x08

# By id: the system, the name, and the fields with their struct codes, where L is a long.
EVENTS = {
    1: ("raw_syscalls", "sys_enter", [("long id", "L"), ("unsigned long args[6]", "6L")]),
    2: ("raw_syscalls", "sys_exit", [("long id", "L"), ("long ret", "L")]),
    3: ("ftrace", "kernel_stack", [("int size", "I"), ("unsigned long caller[8]", "8L")]),
    4: ("ftrace", "user_stack", [("unsigned int tgid", "I"), ("unsigned long caller[8]", "8L")]),
    5: ("ftrace", "bprint", [("unsigned long ip", "L"), ("char * fmt", "L"), ("u32 buf[]", "0I")]),
    6: ("ftrace", "bputs", [("unsigned long ip", "L"), ("const char * str", "L")]),
}
ENTER, EXIT, KERNEL_STACK, USER_STACK, BPRINT, BPUTS = EVENTS
COMMON = [
    ("unsigned short common_type", "H"),
    ("unsigned char common_flags", "B"),
    ("unsigned char common_preempt_count", "B"),
    ("int common_pid", "I"),
]


@dataclass
class Trace:
    """Each CPU is a list of pages."""

    version: int = 6
    order: str = "<"
    long: int = 8
    compression: str = "none"
    page_size: int = 4096
    clock: str = "local"
    kallsyms: bytes = b""
    printk: bytes = b""
    names: bytes = b""
    options: list[tuple[int, bytes]] = field(default_factory=list)

    def pack(self, codes: str, *values: int) -> bytes:
        return struct.pack(self.order + codes.replace("L", "Q" if self.long == 8 else "I"), *values)

    def sized(self, code: str, data: bytes) -> bytes:
        return self.pack(code, len(data)) + data

    def event(self, kind: int, tid: int, body: bytes, flags: int = 0) -> bytes:
        return self.pack("HBBI", kind, flags, 0, tid) + body + bytes(-len(body) % 4)

    def page(self, start: int, events: Sequence[tuple[int, bytes]], lost: int = 0) -> bytes:
        """Each event comes with the time since the one before."""

        def header(kind: int, delta: int) -> bytes:
            return self.pack("I", delta << 5 | kind if self.order == "<" else kind << 27 | delta)

        data = b""
        for delta, event in events:
            if delta >> 27:
                data += header(30, delta % (1 << 27)) + self.pack("I", delta >> 27)
                delta = 0
            if len(event) <= 112:
                data += header(len(event) // 4, delta) + event
            else:
                data += header(0, delta) + self.pack("I", len(event) + 4) + event
        page = self.pack("QL", start, len(data) | (3 << 30 if lost else 0)) + data
        return (page + self.pack("L", lost)).ljust(self.page_size, b"\0")

    def _formats(self, system: str) -> bytes:
        texts = []
        for number, (owner, name, fields) in EVENTS.items():
            text, offset = f"name: {name}\nID: {number}\nformat:\n", 0
            for declaration, code in COMMON + fields:
                size = struct.calcsize("<" + code.replace("L", "Q" if self.long == 8 else "I"))
                offset += -offset % (self.long if "L" in code else 1)
                text += f"\tfield:{declaration};\toffset:{offset};\tsize:{size};\tsigned:0;\n"
                text += "\n" if declaration == COMMON[-1][0] else ""
                offset += size
            if owner == system:
                texts.append(self.sized("Q", f'{text}\nprint fmt: "{name}"\n'.encode()))
        return self.pack("I", len(texts)) + b"".join(texts)

    def _parts(self) -> list[bytes]:
        page = "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
        page += f"\tfield: local_t commit;\toffset:8;\tsize:{self.long};\tsigned:1;\n"
        systems = sorted({system for system, _, _ in EVENTS.values()} - {"ftrace"})
        return [
            b"header_page\0" + self.sized("Q", page.encode()) + b"header_event\0" + bytes(8),
            self._formats("ftrace"),
            self.pack("I", len(systems))
            + b"".join(f"{system}\0".encode() + self._formats(system) for system in systems),
            self.sized("I", self.kallsyms),
            self.sized("I", self.printk),
            self.sized("Q", self.names),
        ]

    def _options(self, options: Sequence[tuple[int, bytes]]) -> bytes:
        return b"".join(self.pack("H", number) + self.sized("I", data) for number, data in options)

    def _block(self, data: bytes) -> bytes:
        if self.compression == "none":
            return data
        if self.compression == "zlib":
            packed = zlib.compress(data)
        else:
            packed = subprocess.check_output(["zstd", "-cq"], input=data)
        return self.pack("II", len(packed), len(data)) + packed

    def _section(self, number: int, data: bytes) -> bytes:
        return self.pack("HHI", number, self.compression != "none", 0) + self.sized("Q", data)

    def _version_6(self, out: bytes, cpus: Sequence[Sequence[bytes]]) -> bytes:
        out += b"".join(self._parts()) + self.pack("I", len(cpus)) + b"options  \0"
        out += self._options([*self.options, (4, b"")]) + bytes(2) + b"flyrecord\0"
        clock = self.sized("Q", f"[{self.clock}]\n".encode())
        return with_pages(out, clock, [b"".join(pages) for pages in cpus], self)

    def _version_7(self, out: bytes, cpus: Sequence[Sequence[bytes]]) -> bytes:
        out += self.compression.encode() + b"\0\0"
        start, body, options = len(out) + 8, b"", list(self.options)
        for number, part in enumerate(self._parts(), 16):
            options.append((number, self.pack("Q", start + len(body))))
            body += self._section(number, self._block(part))
        buffer = self.pack("Q", start + len(body)) + b"\0" + self.clock.encode() + b"\0"
        buffer += self.pack("II", self.page_size, len(cpus))
        body += self._section(3, b"")
        for cpu, pages in enumerate(cpus):
            count = b"" if self.compression == "none" else self.pack("I", len(pages))
            data = b"".join(map(self._block, pages))
            buffer += self.pack("IQQ", cpu, start + len(body), len(data))
            body += count + data
        last = self._section(0, self._block(self._options([*options, (3, buffer), (0, bytes(8))])))
        return out + self.pack("Q", start + len(body)) + body + last

    def build(self, *cpus: Sequence[bytes]) -> bytes:
        out = MAGIC + f"{self.version}\0".encode()
        out += self.pack("BBI", self.order == ">", self.long, self.page_size)
        return (self._version_6 if self.version == 6 else self._version_7)(out, cpus)


def with_pages(head: bytes, clock: bytes, cpus: Sequence[bytes], trace: Trace) -> bytes:
    """Ends a version 6 file: its table of CPUs, its clock, and the pages."""
    start = len(head) + 16 * len(cpus) + len(clock)
    padding = -start % trace.page_size
    for data in cpus:
        head += trace.pack("QQ", start + padding, len(data))
        start += len(data)
    return head + clock + bytes(padding) + b"".join(cpus)


def repeated(original: bytes, cpu_count: int, times: int, period: int) -> bytes:
    """A version 6 file of x86-64 with its pages repeated, each time `period` ns later."""
    table = original.index(b"flyrecord\0") + 10
    end = table + 16 * cpu_count
    clock = original[end:][: 8 + struct.unpack_from("<Q", original, end)[0]]
    cpus = []
    for offset, size in struct.iter_unpack("<QQ", original[table:end]):
        data = bytearray(original[offset:][:size] * times)
        for at in range(0, len(data), 4096):
            (time,) = struct.unpack_from("<Q", data, at)
            struct.pack_into("<Q", data, at, time + at // size * period)
        cpus.append(bytes(data))
    return with_pages(original[:table], clock, cpus, Trace())
