"""perf.data from other machines, other tools, and perf's less usual modes."""

import struct
from pathlib import Path

import pytest
from support import perfdata, tool
from support.perfdata import c_string, record, u32, u64
from support.scenes import events, times
from support.synth import USUAL, Feature, Record, Recording, Sample, Task
from support.tracepoints import tracing_data

WORKER = Task(100, "worker")


def collapsed(path: Path, *options: str) -> list[str]:
    return tool.run("collapse", "-i", path, *options).lines


def foreign_recording(order: str, layout: str) -> bytes:
    """Two samples of a named thread, with every number in the given byte order."""

    def pack(form: str, *values: int) -> bytes:
        return struct.pack(order + form, *values)

    def entry(kind: int, body: bytes) -> bytes:
        return pack("IHH", kind, perfdata.MISC_USER, 8 + len(body)) + body

    fields = USUAL ^ Sample.IDENTIFIER | Sample.CALLCHAIN
    sample_id_all = 1 << (63 - 18 if order == ">" else 18)
    attr = pack("IIQQQQQ", 1, 64, 0, 1, fields, 0, sample_id_all) + bytes(16)
    data = entry(Record.COMM, pack("II", 7, 8) + c_string("big") + pack("IIQII", 7, 8, 1, 3, 0))
    for time in (1000, 2000):
        body = pack("QIIQIIQ", 0x1234, 7, 8, time, 3, 0, 50)
        data += entry(Record.SAMPLE, body + pack("QqQQ", 3, perfdata.CONTEXT_USER, 0x1234, 0x56))
    magic = pack("Q", int.from_bytes(b"PERFILE2", "little"))
    if layout == "pipe":
        return magic + pack("Q", 16) + entry(Record.ATTR, attr + pack("Q", 1)) + data
    header = pack("8Q", 104, 80, 104, 80, 184, len(data), 0, 0) + bytes(32)
    return (b"PERFFILE" if layout == "old" else magic) + header + attr + bytes(16) + data


@pytest.mark.parametrize("order, layout", [(">", "file"), (">", "pipe"), ("<", "old")])
def test_byte_orders_and_magics(tmp_path: Path, order: str, layout: str) -> None:
    path = tmp_path / "perf.data"
    path.write_bytes(foreign_recording(order, layout))
    assert [(e["time_ns"], e["cpu"]) for e in events(path)] == [(1000, 3), (2000, 3)]
    assert collapsed(path, "--by", "thread", "--addrs") == [
        "big-7/8;[unknown <56>];[unknown <1234>] 100"
    ]


@pytest.mark.parametrize("kind", [None, Record.COMPRESSED, Record.COMPRESSED2])
def test_a_folder_of_threads_is_merged(tmp_path: Path, kind: Record | None) -> None:
    rec = Recording("cpu-clock")
    rec.features[24] = u64(1)  # HEADER_DIR_FORMAT
    rec.write(tmp_path / "data", "file-zstd" if kind else "file")
    for cpu, moments in enumerate([(10, 40), (), (20, 30, 50)]):
        rec.entries.clear()
        for time in moments:
            rec.sample(time, cpu, WORKER)
        data = b"".join(entry.pack(rec.attr("cpu-clock")) for entry in rec.entries)
        (tmp_path / f"data.{cpu}").write_bytes(perfdata.compressed(data, kind) if kind else data)
    assert times(tmp_path) == [10, 20, 30, 40, 50]
    (tmp_path / "data.1").unlink()
    assert "data.1 is missing" in tool.run("info", "-i", tmp_path, status=1).stderr


def test_a_leader_samples_its_group(tmp_path: Path) -> None:
    rec = Recording("cycles", "instructions", sample_type=USUAL | Sample.READ)
    for attr in rec.attrs.values():
        attr.read_format = 4 | 8  # PERF_FORMAT_ID, PERF_FORMAT_GROUP
    leader, member = (attr.ids[0] for attr in rec.attrs.values())
    for time, cycles, instructions in [(1, 100, 7), (2, 250, 7), (3, 300, 20)]:
        counts = u64(2, cycles, leader, instructions, member)
        rec.sample(time, 0, WORKER, event="cycles", fields={Sample.READ: counts})
    lines = tool.run("script", "-F", "period,event", "-i", rec.write(tmp_path)).lines
    assert " ".join(" ".join(lines).split()) == (
        "100 cycles: 7 instructions: 150 cycles: 50 cycles: 13 instructions:"
    )


@pytest.mark.parametrize("in_payload", [False, True], ids=["6.1", "6.16"])
def test_off_cpu_totals(tmp_path: Path, in_payload: bool) -> None:
    rec = Recording()
    rec.sample(1000, 0, WORKER)
    attr, made_up = rec.attr("offcpu-time"), 0xFFFFFFFF << 32
    attr.type, attr.config = 1, 10  # PERF_COUNT_SW_BPF_OUTPUT
    if in_payload:
        attr.sample_type |= Sample.RAW
        raw = u32(100, 100) + u64(900, 3, perfdata.CONTEXT_USER, 0x10, 0x20, 1) + bytes(4)
        fields = {Sample.RAW: u32(len(raw)) + raw}
        rec.sample(made_up, 0, Task(5, "other"), event="offcpu-time", fields=fields)
    else:
        rec.sample(made_up, 0, WORKER, [0x10, 0x20], period=900, event="offcpu-time")
    path = rec.write(tmp_path)
    assert collapsed(path, "-e", "offcpu-time", "--addrs") == [
        "worker;[unknown <20>];[unknown <10>] 900"
    ]
    assert max(event.get("time_ns") or 0 for event in events(path)) == 1000


def test_simpleperf_gives_formats_in_pieces(tmp_path: Path) -> None:
    rec = Recording()
    rec.define("app:put", "int key")
    formats = perfdata.padded(tracing_data(rec.tracepoints.values()))
    whole = u32(0x8009, 8 + 8 + len(formats), len(formats)) + formats + bytes(4)
    rec.event(1000, 0, WORKER, "app:put", key=42)
    attr = rec.attr("app:put")
    data = record(0x8004, whole[:64]) + record(0x8004, whole[64:]) + record(0x8005)
    meta = f"event_type_info\0app:put,2,{attr.config}\0simpleperf_version\0001.test\0".encode()
    features: dict[int, bytes] = {Feature.ARCH: perfdata.header_string("aarch64"), 129: meta}
    path = tmp_path / "perf.data"
    path.write_bytes(perfdata.file_layout([attr], features, data + rec.entries[0].pack(attr)))
    assert [(e["event"], e["args"]["key"]) for e in events(path)] == [("app:put", 42)]


def test_halves_of_a_hybrid_cpu_merge(tmp_path: Path) -> None:
    rec = Recording()
    rec.sample(1, 0, WORKER, [0x10], period=3, event="cpu_core/cycles/")
    rec.sample(2, 1, WORKER, [0x10], period=4, event="cpu_atom/cycles/")
    assert collapsed(rec.write(tmp_path), "-e", "cycles") == ["worker;[unknown] 7"]


def test_branch_stacks_with_a_hardware_index(tmp_path: Path) -> None:
    rec = Recording(sample_type=USUAL | Sample.BRANCH_STACK)
    rec.attr("cycles").branch_sample_type |= 1 << 17
    branches = u64(2, 99, 0x10, 0x20, 1, 0x30, 0x40, 2)
    rec.sample(1, 0, WORKER, event="cycles", fields={Sample.BRANCH_STACK: branches})
    shown = tool.run("script", "-F", "brstack", "-i", rec.write(tmp_path)).stdout.split()
    assert [branch[:11] for branch in shown] == ["0x10/0x20/M", "0x30/0x40/P"]


def test_a_hardware_trace_is_skipped_with_a_note() -> None:
    rec = Recording()
    rec.sample(1000, 0, WORKER)
    trace = record(Record.AUXTRACE, u64(64, 0, 0, 0, 0)) + b"\xff" * 64
    result = tool.run("script", "-i", "-", stdin=rec.to_bytes("pipe") + trace)
    assert len(result.lines) == 1 and "hardware trace" in result.stderr
