"""Commands, help, usage errors, selection and output."""

import json
import os
import re
from pathlib import Path

import pytest
from support import tool
from support.scenes import busy_machine, events, reported_waits, times
from support.synth import IDLE, Recording, Task

COMMANDS = ["run", "sched latency", "kmem stat", "collapse", "script", "info"]
HANDLERS = [["sched", "latency"], ["kmem", "stat"], ["collapse"], ["script"], ["info"]]
HANDLERS += [["run", "sched-latency.lua"]]
SCHED_EVENTS = ["sched:sched_switch", "sched:sched_waking"]
KMEM_EVENTS = ["kmem:kmalloc", "kmem:kfree", "kmem:kmem_cache_alloc", "kmem:kmem_cache_free"]
SERVER, THREAD, CLIENT = Task(100, "server"), Task(101, "pool", process=100), Task(200, "client")
SECOND = 1_000_000_000


@pytest.fixture
def busy(tmp_path: Path) -> Path:
    rec = Recording()
    busy_machine(rec)
    return rec.write(tmp_path)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command: str) -> None:
    assert command.split()[0] in tool.run("--help").stdout
    text = tool.run(*command.split(), "--help").stdout
    assert re.search(rf"(?is)example.*ptrace {command}\b", text)


def test_version() -> None:
    assert re.match(r"ptrace \d+\.\d+\.\d+", tool.run("--version").stdout)


@pytest.mark.parametrize(
    "words, culprit",
    [
        ("frobnicate", "frobnicate"),
        ("sched frobnicate", "latency"),
        ("run", "run"),
        ("sched latency --frobnicate", "--frobnicate"),
        ("sched latency --by planet", "thread"),
        ("sched latency --by", "--by"),
        ("sched latency --format morse", "json"),
        ("sched latency --top many", "many"),
        ("sched latency --sort colour", "total"),
        ("sched latency --pid one", "one"),
        ("sched latency --cpu 3-1", "3-1"),
        ("sched latency --time soon", "soon"),
        ("sched latency --time 2,1", "2,1"),
        ("info surplus", "surplus"),
        ("evlist", "ptrace info"),
        ("lock report", "lock contention"),
        ("lock contention -t -k wait_max", "--threads"),
        ("script -s old.py", "ptrace run"),
        ("sched latency --pids", "--by thread"),
        ("syscall trace -i perf.data --duration 10", "--min"),
    ],
)
def test_wrong_usage_is_explained(busy: Path, words: str, culprit: str) -> None:
    result = tool.run(*words.split(), cwd=busy.parent, status=2)
    assert culprit in result.stderr and not result.stdout


def test_the_default_input_is_perf_data(tmp_path: Path) -> None:
    message = tool.run("info", cwd=tmp_path, status=(1, 2)).stderr
    assert "perf.data" in message and "-i" in message
    rec = Recording()
    rec.sample(1000, 0, SERVER)
    rec.write(tmp_path)
    assert tool.report("info", cwd=tmp_path).quality["events"] == 1


def test_spellings_of_one_command(busy: Path) -> None:
    expected = tool.run("sched", "latency", "-i", busy, "--by", "thread").stdout
    spellings: list[list[tool.Argument]] = [
        ["sched", "-i", busy, "latency", "--by=thread"],
        ["sched", "--by", "thread", "latency", f"--input={busy}"],
        ["run", "sched.latency", "--by", "thread", f"-i{busy}"],
    ]
    for words in spellings:
        assert tool.run(*words).stdout == expected


@pytest.mark.parametrize(
    "options, seconds",
    [
        ("--pid 100", [1, 2]),
        ("-p 100,200", [1, 2, 3, 4]),
        ("--tid 101", [2]),
        ("-t 101,200", [2, 3, 4]),
        ("--comm client", [3, 4]),
        ("--comm server,pool", [1, 2]),
        ("--cpu 0,3", [1, 4]),
        ("-C 1-2", [2, 3]),
        ("--time 1.5,3.5", [2, 3]),
        ("--time 2.5,", [3, 4]),
        ("--time ,1.5", [1]),
        ("--time 10,20", []),
        ("--pid 200 --cpu 2", [3]),
    ],
)
def test_selection(tmp_path: Path, options: str, seconds: list[int]) -> None:
    rec = Recording()
    for cpu, task in enumerate([SERVER, THREAD, CLIENT, CLIENT]):
        rec.sample((cpu + 1) * SECOND, cpu, task)
    assert times(rec.write(tmp_path), *options.split()) == [n * SECOND for n in seconds]


def test_selection_never_changes_a_kept_interval(tmp_path: Path) -> None:
    rec = Recording()
    rec.waking(1 * SECOND, 1, SERVER, by=CLIENT)
    rec.switch(4 * SECOND, 0, IDLE, SERVER)
    path = rec.write(tmp_path)
    for options in ("--tid 100", "--comm server", "--cpu 0", "--time 2,3"):
        assert reported_waits(path, *options.split()) == {"server": (1, 3 * SECOND)}
    for options in ("--tid 200", "--time 0.1,0.2", "--time 5,6"):
        assert reported_waits(path, *options.split()) == {}


def test_a_fork_onto_a_known_tid_is_a_new_task(tmp_path: Path) -> None:
    rec = Recording()
    rec.sample(1000, 0, CLIENT)
    rec.waking(2000, 0, CLIENT)
    heir = Task(CLIENT.tid, SERVER.comm, process=SERVER.pid)
    rec.fork(3000, 0, SERVER, heir)
    rec.wakeup_new(4000, 0, heir, by=SERVER)
    rec.switch(4500, 1, IDLE, heir)
    rec.sample(5000, 1, heir)
    path = rec.write(tmp_path)
    found = [(e["pid"], e["comm"]) for e in events(path) if e["event"] == "cpu-clock"]
    assert found == [(200, "client"), (100, "server")]
    assert reported_waits(path) == {"server": (1, 500)}


@pytest.mark.parametrize("output", ["text", "json", "csv"])
@pytest.mark.parametrize("handler", HANDLERS, ids=" ".join)
def test_handlers_run_without_whole_intervals(
    tmp_path: Path, handler: list[str], output: str
) -> None:
    rec = Recording(*SCHED_EVENTS, *KMEM_EVENTS)
    empty = rec.write(tmp_path / "empty.data")
    rec.switch(1000, 0, SERVER, CLIENT, "S")
    rec.event(2000, 0, CLIENT, "kmem:kfree", ptr=0x1000)
    rec.event(3000, 0, CLIENT, "kmem:kmalloc", ptr=0x2000, bytes_req=8, bytes_alloc=8)
    rec.waking(4000, 0, SERVER)
    for path, count in ((empty, 0), (rec.write(tmp_path), 4)):
        result = tool.run(*handler, "-i", path, "--format", output)
        if output == "json" and handler != ["script"]:
            assert result.quality["events"] == count
            assert not result.json()["tables"].get("latency")


@pytest.mark.parametrize("command", ["sched latency", "script"])
def test_output_goes_to_a_file(busy: Path, command: str) -> None:
    output = busy.parent / "report.txt"
    output.write_text("stale\n" * 100_000)
    assert tool.run(*command.split(), "-i", busy, "-o", output).stdout == ""
    assert output.read_text() == tool.run(*command.split(), "-i", busy).stdout != ""


def test_output_never_destroys_the_input(busy: Path) -> None:
    before = busy.read_bytes()
    link = busy.parent / "link"
    os.link(busy, link)
    for output in (busy, link):
        tool.run("script", "-i", busy, "-o", output, status=(1, 2))
        assert busy.read_bytes() == before


def test_a_run_that_cannot_start_keeps_the_old_output(busy: Path) -> None:
    output = busy.parent / "report.json"
    output.write_text('"kept"')
    tool.run("kmem", "stat", "-i", busy, "-o", output, status=1)
    assert json.loads(output.read_text()) == "kept"


@pytest.mark.parametrize("output", ["/dev/full", "absent/report.txt"])
def test_output_that_cannot_be_written_fails(busy: Path, output: str) -> None:
    assert output in tool.run("sched", "latency", "-o", output, cwd=busy.parent, status=1).stderr


@pytest.mark.parametrize(
    "name, command, perfs, ours",
    [
        ("sched-spin.data", "sched latency", "-v -s switch,avg", "--sort count"),
        ("kmem.data", "kmem stat --caller", "-s frag -l 3", "--sort fragmentation --top 3"),
        ("lock.data", "lock contention", "-q -E 1", "--top 1"),
        ("sched-spin.data", "script", "-c spinner1", "--comm spinner1"),
    ],
)
def test_perfs_spellings(name: str, command: str, perfs: str, ours: str) -> None:
    words = [*command.split(), *tool.recorded("6.1", name).args]
    result = tool.run(*words, *perfs.split()).stdout
    assert result == tool.run(*words, *ours.split()).stdout != tool.run(*words).stdout


@pytest.mark.parametrize("form, heading", [("text", 0), ("json", 0), ("csv", 1)])
def test_top_ends_script(busy: Path, form: str, heading: int) -> None:
    words: list[tool.Argument] = ["script", "-i", busy, "--hide-call-graph", "--format", form]
    assert tool.run(*words, "--top", 2).lines == tool.run(*words).lines[: 2 + heading]
