"""Tracepoint formats for synthetic recordings: their text, their payloads, and the tracing data."""

import re
import struct
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

Value = int | str | bytes | Sequence[int]

SIGNED = {"char": 1, "short": 2, "int": 4, "pid_t": 4, "s32": 4, "long": 8, "s64": 8, "loff_t": 8}
UNSIGNED = {"bool": 1, "u8": 1, "u16": 2, "u32": 4, "dev_t": 4, "u64": 8, "size_t": 8}
UNSIGNED |= {"sector_t": 8} | {f"unsigned {name}": size for name, size in SIGNED.items()}
NAMED_LENGTHS = {"TASK_COMM_LEN": 16}
STATES = {"R": 0, "S": 1, "D": 2, "T": 4, "t": 8, "X": 16, "Z": 32, "P": 64, "I": 128}
OLD_STATES = {"R": 0, "S": 1, "D": 2, "T": 4, "t": 8, "Z": 16, "X": 32, "x": 64, "K": 128, "W": 256}
COMMON = (
    "unsigned short common_type; unsigned char common_flags; "
    "unsigned char common_preempt_count; int common_pid"
)
HARDIRQ, SOFTIRQ = 0x08, 0x10  # bits of common_flags


def encode(text: str | bytes) -> bytes:
    return text if isinstance(text, bytes) else text.encode(errors="surrogateescape")


class Field:
    """A declaration such as `int pid`, `char comm[16]` or `__data_loc char[] name`, laid out."""

    def __init__(self, declaration: str, free_offset: int) -> None:
        parts = re.fullmatch(r"(.*) (\w+)(?:\[(\w+)\])?", declaration)
        assert parts, declaration
        ctype, self.name, length = parts.groups()
        self.declaration = declaration
        self.dynamic = ctype.startswith(("__data_loc", "__rel_loc"))
        self.relative = ctype.startswith("__rel_loc")
        self.signed = ctype in SIGNED
        self.text = "char" in ctype and (self.dynamic or length is not None)
        self.width = 4 if self.dynamic else 8 if "*" in ctype else (SIGNED | UNSIGNED)[ctype]
        self.size = self.width * int(NAMED_LENGTHS.get(length, length or 1))
        self.offset = free_offset + -free_offset % self.width

    def describe(self) -> str:
        place = f"offset:{self.offset};\tsize:{self.size};\tsigned:{self.signed:d};"
        return f"\tfield:{self.declaration};\t{place}\n"

    def store(self, payload: bytearray, value: Value) -> None:
        if self.dynamic and not isinstance(value, int):
            data = encode(value) + b"\0" if isinstance(value, str) else bytes(value)
            base = self.offset + self.size if self.relative else 0
            value = len(data) << 16 | len(payload) - base
            payload += data
        if isinstance(value, (str, bytes)):
            data = encode(value)[: self.size]
        else:
            numbers = [value] if isinstance(value, int) else value
            data = b"".join(struct.pack("<Q", n % 2**64)[: self.width] for n in numbers)
        payload[self.offset : self.offset + len(data)] = data


class Tracepoint:
    """One event's format. `fields` are C declarations, separated by semicolons."""

    def __init__(self, name: str, number: int, common: str, fields: str, print_fmt: str) -> None:
        self.system, self.name = name.split(":", 1)
        self.number = number
        self.size = 0
        self.common = self._lay_out(common)
        self.fields = self._lay_out(fields)
        self.print_fmt = print_fmt or self._plain_print_fmt()

    def _lay_out(self, declarations: str) -> list[Field]:
        fields = []
        for declaration in filter(None, map(str.strip, declarations.split(";"))):
            fields.append(Field(declaration, self.size))
            self.size = fields[-1].offset + fields[-1].size
        return fields

    def _plain_print_fmt(self) -> str:
        specs, arguments = [], ""
        for field in self.fields:
            number = ("ll" if field.width == 8 else "") + ("d" if field.signed else "u")
            specs.append(f"{field.name}=%{'s' if field.text else number}")
            getter = "__get_rel_str({})" if field.relative else "__get_str({})"
            arguments += ", " + (getter if field.dynamic else "REC->{}").format(field.name)
        return f'"{" ".join(specs)}"{arguments}'

    def describe(self) -> str:
        common, own = ("".join(map(Field.describe, part)) for part in (self.common, self.fields))
        head = f"name: {self.name}\nID: {self.number}\nformat:\n"
        return f"{head}{common}\n{own}\nprint fmt: {self.print_fmt}\n"

    def payload(self, values: Mapping[str, Value]) -> bytes:
        """The raw event. Fields that are not given are zero or empty."""
        fields = {field.name: field for field in self.common + self.fields}
        defaults: dict[str, Value] = {name: "" for name, field in fields.items() if field.dynamic}
        defaults["common_type"] = self.number
        payload = bytearray(self.size)
        for name, value in {**defaults, **values}.items():
            fields[name].store(payload, value)
        return bytes(payload)


@dataclass(frozen=True)
class Kernel:
    """The ways in which kernels' formats differ."""

    extra_common_field: bool = False  # as in RHEL 9 and real-time kernels
    dynamic_comm: bool = False
    comm_length: str = "16"  # or "TASK_COMM_LEN"
    preempted_bit: int = 0x100  # 0x400, 0x800 or 0x1000 before Linux 4.14

    @property
    def common(self) -> str:
        return COMMON + "; unsigned char common_preempt_lazy_count" * self.extra_common_field

    @property
    def states(self) -> dict[str, int]:
        """prev_state by letter; "R+" is preempted."""
        letters = STATES if self.preempted_bit == 0x100 else OLD_STATES | {"P": 512, "N": 1024}
        known = {letter: bit for letter, bit in letters.items() if bit < self.preempted_bit}
        return known | {"R+": self.preempted_bit}

    def _comm(self, name: str = "comm") -> str:
        fixed = f"char {name}[{self.comm_length}]"
        return f"__data_loc char[] {name}" if self.dynamic_comm else fixed

    def _switch_print_fmt(self) -> str:
        comm = "__get_str({}_comm)" if self.dynamic_comm else "REC->{}_comm"
        flags = ", ".join(f'{{ {bit}, "{s}" }}' for s, bit in self.states.items() if s[0] != "R")
        state = f"REC->prev_state & ({self.preempted_bit}-1)"
        return (
            '"prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%s%s ==> '
            f'next_comm=%s next_pid=%d next_prio=%d", {comm.format("prev")}, REC->prev_pid, '
            f'REC->prev_prio, {state} ? __print_flags({state}, "|", {flags}) : "R", '
            f'REC->prev_state & {self.preempted_bit} ? "+" : "", '
            f'{comm.format("next")}, REC->next_pid, REC->next_prio'
        )

    def format_of(self, name: str) -> tuple[str, str]:
        """The fields and print format (empty for name=value pairs) of a well-known event."""
        comm = self._comm
        if name == "sched:sched_switch":
            prev = f"{comm('prev_comm')}; pid_t prev_pid; int prev_prio; long prev_state"
            fields = f"{prev}; {comm('next_comm')}; pid_t next_pid; int next_prio"
            return fields, self._switch_print_fmt()
        task = f"{comm()}; pid_t pid; int prio"
        wakeup = f"{task}; int target_cpu"
        free = "unsigned long call_site; const void * ptr"
        alloc = f"{free}; size_t bytes_req; size_t bytes_alloc; unsigned long gfp_flags; int node"
        return {
            "sched:sched_waking": wakeup,
            "sched:sched_wakeup": wakeup,
            "sched:sched_wakeup_new": wakeup,
            "sched:sched_migrate_task": f"{task}; int orig_cpu; int dest_cpu",
            "sched:sched_stat_runtime": f"{comm()}; pid_t pid; u64 runtime",
            "sched:sched_process_fork": (
                f"{comm('parent_comm')}; pid_t parent_pid; {comm('child_comm')}; pid_t child_pid"
            ),
            "sched:sched_process_exec": "__data_loc char[] filename; pid_t pid; pid_t old_pid",
            "sched:sched_process_exit": task,
            "task:task_rename": f"pid_t pid; {comm('oldcomm')}; {comm('newcomm')}",
            "kmem:kmalloc": alloc,
            "kmem:kmalloc_node": alloc,
            "kmem:kmem_cache_alloc": alloc,
            "kmem:kmem_cache_alloc_node": alloc,
            "kmem:kfree": free,
            "kmem:kmem_cache_free": f"{free}; __data_loc char[] name",
            "raw_syscalls:sys_enter": "long id; unsigned long args[6]",
            "raw_syscalls:sys_exit": "long id; long ret",
            "lock:contention_begin": "void * lock_addr; unsigned int flags",
            "lock:contention_end": "void * lock_addr; int ret",
        }[name], ""


def tracing_data(tracepoints: Iterable[Tracepoint]) -> bytes:
    """The block that carries formats in perf.data, for a little-endian 64-bit machine."""

    def sized(text: str) -> bytes:
        return struct.pack("<Q", len(encode(text))) + encode(text)

    systems: dict[str, list[bytes]] = {}
    for tracepoint in tracepoints:
        systems.setdefault(tracepoint.system, []).append(sized(tracepoint.describe()))
    page = (
        "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
        "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
        "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
        "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n"
    )
    data = b"\x17\x08Dtracing0.6\0" + struct.pack("<BBI", 0, 8, 4096)
    data += b"header_page\0" + sized(page) + b"header_event\0" + sized("")
    data += struct.pack("<II", 0, len(systems))  # no ftrace formats
    for system, formats in systems.items():
        data += encode(system) + b"\0" + struct.pack("<I", len(formats)) + b"".join(formats)
    return data + struct.pack("<IIQ", 0, 0, 0)  # no kallsyms, printk formats or command names
