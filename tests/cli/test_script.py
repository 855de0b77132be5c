"""`ptrace script`, against what perf printed and against events that the tests spell out."""

import csv
import re
from pathlib import Path

import pytest
from support import tool
from support.perfdata import u64
from support.synth import IDLE, USUAL, Recording, Sample, Task

WORKER = Task(101, "worker", process=100)
LIKE_PERF = """block cpu-cxx cpu-fp fmt-zstd futex kmem-stacks kprobe lock lost offcpu-chain
    sched-chain sched-spin syscalls-named syscalls-raw uprobe""".split()


def comparable(text: str) -> list[str]:
    """Without the frames of libraries, which are not bundled, or the names of exiting tasks,
    which perf does not know."""
    text = re.sub(r"^\t.* \((/usr/|/lib|/bin/|\[vdso\]).*\)$", "\tlibrary", text, flags=re.M)
    return re.sub(r"^.* (\[\d+\] .* prev_state=[XZ] )", r"\1", text, flags=re.M).split("\n")


@pytest.mark.parametrize("name", LIKE_PERF)
def test_text_is_perfs(kernel: str, name: str) -> None:
    recorded = tool.recorded(kernel, f"{name}.data")
    ours = tool.run("script", "--ns", "--show-lost-events", *recorded.args).stdout
    assert comparable(ours) == comparable(recorded.reference("script"))


def test_killed_recording_prints_headers_and_stacks(kernel: str) -> None:
    recorded = tool.recorded(kernel, "killed.data")
    events = tool.report("script", *recorded.args, status=3).json_lines()
    assert len(events) == {"6.1": 219, "6.12": 215}[kernel]
    assert all(event["args"] is None and event["stack"] for event in events)


@pytest.fixture
def path(tmp_path: Path) -> Path:
    rec = Recording()
    rec.define(
        "app:put",
        "int key; void * at; char tag[8]; u16 sizes[2]; __rel_loc char[] note",
        '"key=%d %s", REC->key, __get_rel_str(note)',
    )
    values = {"key": -3, "at": 0xABC}
    rec.event(
        1_500_000_999, 2, WORKER, "app:put", (), tag="t", sizes=[1, 2], note='a,"\x1b', **values
    )
    rec.sample(2_000_000_000, 3, IDLE, [0x1000, 0x2000], period=250)
    return rec.write(tmp_path)


@pytest.mark.parametrize(
    "options, expected",
    [
        ([], '          worker   101 [002]     1.500000:   app:put: key=-3 a,"\\x1b'),
        (["-F", "time", "--ns"], "    1.500000999: "),
        (["-F", "pid,tid,cpu"], "  100/101   [002] "),
        (["-F", "-comm,+period,-trace,-time"], "  101 [002]          1   app:put: "),
        (["-F", "trace:tid"], "  101 "),
    ],
)
def test_fields(path: Path, options: list[str], expected: str) -> None:
    assert tool.run("script", "-i", path, "-e", "app:put", *options).lines == [expected]


def test_stack_options(path: Path) -> None:
    command: list[tool.Argument] = ["script", "-i", path, "-e", "cpu-clock", "-F", "ip"]
    assert tool.run(*command).stdout == f"\n\t{'1000':>16}\n\t{'2000':>16}\n\n"
    assert tool.run(*command, "--max-stack", 1).stdout == f"\n\t{'1000':>16}\n\n"
    assert tool.run(*command, "--hide-call-graph").stdout == f" {'1000':>16}\n"


def test_json_lines(path: Path) -> None:
    put, sample = tool.report("script", "-i", path).json_lines()
    context = [put[key] for key in "time_ns cpu pid tid comm event stack".split()]
    assert context == [1_500_000_999, 2, 100, 101, "worker", "app:put", None]
    assert put["args"] == {"key": -3, "at": "0xabc", "tag": "t", "sizes": [1, 2], "note": 'a,"\x1b'}
    assert (sample["args"], sample["period"], sample["ip"]) == (None, 250, "0x1000")
    assert sample["stack"] == ["[unknown]"] * 2


def test_csv(path: Path) -> None:
    put, sample = csv.DictReader(tool.run("script", "-i", path, "--format", "csv").lines)
    assert (put["time_ns"], put["args"], put["stack"]) == ("1500000999", 'key=-3 a,"\\x1b', "")
    assert (sample["comm"], sample["stack"]) == ("swapper", "[unknown];[unknown]")


def test_extra_fields(tmp_path: Path) -> None:
    rec = Recording(sample_type=USUAL | Sample.ADDR | Sample.WEIGHT)
    rec.sample(1, 0, WORKER, fields={Sample.ADDR: u64(0xBEEF), Sample.WEIGHT: u64(42)})
    command: list[tool.Argument] = ["script", "-i", rec.write(tmp_path), "-F", "addr,weight"]
    assert tool.run(*command).lines == [f"{'beef':>16}{42:16}"]
    assert tool.report(*command).json_lines() == [{"addr": "0xbeef", "weight": 42}]


def test_derived_events_are_pairs(tmp_path: Path) -> None:
    rec = Recording()
    rec.waking(1000, 0, WORKER)
    rec.switch(1500, 0, IDLE, WORKER)
    result = tool.run("script", "-i", rec.write(tmp_path), "-e", "sched.wait", "-F", "trace")
    assert result.stdout.startswith("start=1000 duration=500 open=false ")


def test_header_and_empty_recording(tmp_path: Path) -> None:
    empty = Recording().write(tmp_path)
    assert tool.run("script", "-i", empty).stdout == ""
    lines = tool.run("script", "-i", empty, "--header").lines
    assert "# hostname : synthetic" in lines and all(line[0] == "#" for line in lines)


@pytest.mark.parametrize("fields, message", [("nope", "no field 'nope'"), ("tid,+pid", "not both")])
def test_wrong_fields(path: Path, fields: str, message: str) -> None:
    assert message in tool.run("script", "-i", path, "-F", fields, status=2).stderr
