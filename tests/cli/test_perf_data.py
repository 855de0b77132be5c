"""The perf.data source: layouts, time order, sample fields and tracepoint formats."""

import re
from collections import Counter
from pathlib import Path

import pytest
from support import perfdata, tool
from support.perfdata import u32, u64
from support.scenes import busy_machine, events, reported_waits, times
from support.synth import LAYOUTS, USUAL, Kernel, Record, Recording, Sample, Task

WORKER = Task(100, "worker")
OPTIONAL_FIELDS = [field for field in Sample.__members__.values() if field not in USUAL]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_reads_from_a_file_and_from_a_pipe(tmp_path: Path, layout: str) -> None:
    rec = Recording()
    waits = busy_machine(rec, steps=2000)
    path = rec.write(tmp_path, layout, seed=1)
    assert reported_waits(path) == waits
    assert reported_waits("-", stdin=path.read_bytes()) == waits


@pytest.mark.parametrize("name", ["fmt-pipe", "fmt-zstd", "fmt-pipe-zstd"])
def test_real_layouts_hold_perfs_events(kernel: str, name: str) -> None:
    recorded = tool.recorded(kernel, f"{name}.data")
    expected = re.findall(r"\[(\d+)\] +(\d+)\.(\d{6})\d*: +(\S+):", recorded.reference("script"))
    assert f"{len(expected)} events" in recorded.checks()
    found = events(recorded.path)
    assert [(e["cpu"], e["time_ns"] // 1000, e["event"]) for e in found] == [
        (int(cpu), int(seconds + micros), event) for cpu, seconds, micros, event in expected
    ]
    assert events("-", stdin=recorded.path.read_bytes()) == found


@pytest.mark.parametrize("rounds", [True, False])
@pytest.mark.parametrize("seed", range(6))
def test_any_legal_interleaving_gives_the_same_report(
    tmp_path: Path, seed: int, rounds: bool
) -> None:
    rec = Recording()
    waits = busy_machine(rec, steps=400)
    assert reported_waits(rec.write(tmp_path, LAYOUTS[seed], seed, rounds)) == waits


def test_equal_times_keep_file_order(tmp_path: Path) -> None:
    rec = Recording()
    for cpu in (2, 0, 3, 1):
        for time in (1000, 1000, 2000):
            rec.sample(time, cpu, WORKER)
    found = [(e["time_ns"], e["cpu"]) for e in events(rec.write(tmp_path))]
    assert found == [(1000, cpu) for cpu in (2, 2, 0, 0, 3, 3, 1, 1)] + [
        (2000, cpu) for cpu in (2, 0, 3, 1)
    ]


def test_a_late_event_is_counted(tmp_path: Path) -> None:
    rec = Recording()
    for time in (2000, 3000, 4000, 5000):
        rec.sample(time, 0, WORKER)
        rec.round()
    rec.sample(1000, 1, WORKER)
    counting = 'require("ptrace").on("*", function() end)'
    quality = tool.report("run", "--eval", counting, "-i", rec.write(tmp_path)).quality
    assert (quality["events"], quality["late_events"]) == (5, 1)


@pytest.mark.parametrize(
    "variant",
    [
        Kernel(extra_common_field=True),
        Kernel(dynamic_comm=True),
        Kernel(comm_length="TASK_COMM_LEN"),
        Kernel(preempted_bit=0x400),
        Kernel(preempted_bit=0x800),
        Kernel(True, True, preempted_bit=0x1000),
    ],
)
def test_fields_bind_by_name(tmp_path: Path, variant: Kernel) -> None:
    rec = Recording(kernel=variant)
    waits = busy_machine(rec)
    path = rec.write(tmp_path)
    assert reported_waits(path) == waits
    woken = [e["args"] for e in events(path) if e["event"] == "sched:sched_waking"]
    assert {(args["pid"], args["comm"]) for args in woken} == {
        (100 + n, f"task{n}") for n in range(8)
    }


def assert_reads_samples(path: Path, rec: Recording, layout: str = "file") -> None:
    rec.event(1000, 1, WORKER, "kmem:kmalloc", stack=[0x401000, 0x402000], bytes_req=24)
    rec.sample(2000, 2, WORKER)
    allocation, sample = events(rec.write(path, layout))
    assert (allocation["time_ns"], allocation["cpu"], allocation["tid"]) == (1000, 1, 100)
    assert (allocation["args"]["bytes_req"], len(allocation["stack"])) == (24, 2)
    assert (sample["time_ns"], sample["comm"], sample["event"]) == (2000, "worker", "cpu-clock")


@pytest.mark.parametrize("field", OPTIONAL_FIELDS, ids=lambda field: str(field.name))
def test_each_sample_field_is_stepped_over(tmp_path: Path, field: Sample) -> None:
    assert_reads_samples(tmp_path, Recording(sample_type=USUAL | field))


def test_all_sample_fields_at_once_keep_their_values(tmp_path: Path) -> None:
    source = """
        #include <ptrace/plugin.h>
        static void show(void *run, const pt_event *event) {
            uint64_t value;
            pt_branch branch;
            for (int i = 0; i < PT_EXTRA_COUNT; i++)
                if (pt_event_extra(event, i, &value))
                    pt_warn(run, "<%lx>", value);
            for (size_t i = 0; pt_event_branch(event, i, &branch); i++)
                pt_warn(run, "<%lx>", branch.to);
            for (int set = 0; set < 2; set++)
                if (pt_event_register(event, set, 2, &value))
                    pt_warn(run, "<%lx>", value);
        }
        static void start(pt_run *run, void *state) { pt_on(run, "*", show, run); }
        PT_PLUGIN(.name = "extras", .summary = "Extras", .start = start);
    """
    rec = Recording(sample_type=(USUAL | sum(OPTIONAL_FIELDS)) ^ Sample.WEIGHT)
    fields = {
        Sample.ADDR: u64(0xA1),
        Sample.STREAM_ID: u64(0xA2),
        Sample.WEIGHT_STRUCT: u32(0xA3, 0xA4),
        Sample.DATA_SRC: u64(0xA5),
        Sample.TRANSACTION: u64(0xA6),
        Sample.PHYS_ADDR: u64(0xA7),
        Sample.CGROUP: u64(0xA8),
        Sample.DATA_PAGE_SIZE: u64(0xA9),
        Sample.CODE_PAGE_SIZE: u64(0xAA),
        Sample.BRANCH_STACK: u64(2, 1, 0xB1, 0, 2, 0xB2, 0),
        Sample.REGS_USER: u64(2, 0, 0, 0xC1),
        Sample.REGS_INTR: u64(2, 0, 0, 0xC2),
    }
    rec.sample(1000, 0, WORKER, fields=fields)
    plugin = tool.compile_plugin(tmp_path / "extras.so", source)
    shown = re.findall(r"<(\w+)>", tool.run("run", plugin, "-i", rec.write(tmp_path)).stderr)
    assert shown == "a1 1 a2 a3 a4 a5 a6 a7 a8 a9 aa 2 b1 b2 c1 c2".split()


def test_events_are_told_apart_by_id_without_an_identifier(tmp_path: Path) -> None:
    assert_reads_samples(tmp_path, Recording(sample_type=USUAL ^ Sample.IDENTIFIER | Sample.ID))


def test_what_was_not_recorded_stays_unknown(tmp_path: Path) -> None:
    rec = Recording(sample_type=Sample.IP)
    rec.sample(1000, 1, WORKER)
    [event] = events(rec.write(tmp_path))
    assert [event.get(key) for key in ("time_ns", "cpu", "pid", "tid")] == [None] * 4


@pytest.mark.parametrize("layout", ["file", "pipe"])
@pytest.mark.parametrize("size", [96, 136, 144, 176])
def test_attributes_of_any_size(tmp_path: Path, size: int, layout: str) -> None:
    assert_reads_samples(tmp_path, Recording(attr_size=size), layout)


@pytest.mark.parametrize("layout", ["file", "pipe"])
def test_unknown_records_and_features_are_skipped(tmp_path: Path, layout: str) -> None:
    rec = Recording()
    rec.features[40] = b"from the future!"
    rec.add(40, bytes(16), time=500)
    rec.add(85, bytes(24))
    assert_reads_samples(tmp_path, rec, layout)


def test_an_auxtrace_payload_lies_outside_its_record() -> None:
    rec = Recording()
    rec.sample(1000, 0, WORKER)
    head = rec.to_bytes("pipe")
    rec.sample(2000, 0, WORKER)
    tail = rec.to_bytes("pipe").removeprefix(head)
    auxtrace = perfdata.record(Record.AUXTRACE, u64(64, 0, 0, 0, 0)) + b"\xff" * 64
    assert times("-", stdin=head + auxtrace + tail) == [1000, 2000]


def test_a_loss_told_twice_is_counted_once(kernel: str) -> None:
    recorded = tool.recorded(kernel, "lost.data")
    [(samples, lost)] = re.findall(r"(\d+) samples, {'LOST': (\d+)", recorded.checks())
    quality = tool.report("info", "-i", recorded.path).quality
    assert (quality["events"], quality["lost_events"]) == (int(samples), int(lost))


@pytest.mark.parametrize("name", ["sched-chain", "kmem", "block", "syscalls-named"])
def test_info_counts_perfs_events(kernel: str, name: str) -> None:
    recorded = tool.recorded(kernel, f"{name}.data")
    expected = Counter(re.findall(r"\d\.\d+: +(\w+:\w+):", recorded.reference("script")))
    rows = tool.table("events", "info", "-i", recorded.path)
    assert {row["name"]: row["count"] for row in rows if row["count"]} == expected


def test_info_tells_what_perfs_header_does(kernel: str) -> None:
    recorded = tool.recorded(kernel, "cpu-fp.data")
    header = dict(
        re.findall(r"^# ([\w ]+?) : (.*?) *$", recorded.reference("header"), re.MULTILINE)
    )
    text = tool.run("info", "-i", recorded.path).stdout
    for fact in ("hostname", "os release", "perf version", "arch", "cpudesc", "cmdline"):
        assert header[fact] in text
    rows = tool.table("build_ids", "info", "-i", recorded.path)
    expected = recorded.reference("buildid-list").splitlines()
    assert {f"{row['build_id']} {row['path']}" for row in rows} == set(expected)
