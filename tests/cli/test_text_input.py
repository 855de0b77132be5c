"""perf script's text and collapsed stacks, as input."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from support import tool
from support.scenes import busy_machine
from support.synth import Recording

PROFILE = """\
Web Content 2 100/101 [001] 5.000001: 30 cycles:u:
\tffffffff81000010 schedule+0x10 ([kernel.kallsyms])
\t            1234 inner+0x4 (inlined)
\t            1234 (anonymous namespace)::F::operator()(int) const+0x4 (/bin/a (deleted))
\t            2000 [unknown] (/lib/libc.so.6)

dd 7 [000] 4.000001: 12 cycles:u:
\t            7f00 Ljava/io/File;::read(I)V (/tmp/perf-7.map)

"""
FOLDED = "main thread;a_[j];b_[i];c_[k] 30\nmain;[libc.so.6];x\\x1by 12\nsolo 1\n"
SWITCH = "a 1 [000] 9.000000: sched:sched_switch: {}\n"


def run(command: str, text: str, **options: Any) -> tool.Result:
    return tool.run(*command.split(), "-i", "-", stdin=text.encode(), **options)


def events(text: str) -> list[tool.Row]:
    return run("script --format json", text).json_lines()


def test_perf_script_text_collapses() -> None:
    assert run("collapse --annotate --by thread", PROFILE).lines == [
        "Web_Content_2-100/101;[libc.so.6];(anonymous namespace)::F::operator();inner_[i];"
        "schedule_[k] 30",
        "dd-?/7;java/io/File:::read_[j] 12",
    ]


@pytest.mark.parametrize(
    "option, present, absent",
    [("kernel", "schedule_[k]", "_[j]"), ("jit", "read_[j]", "_[k]"), ("all", "_[j]", "_[i]")]
    + [("addrs", "[libc.so.6 <2000>]", "_[")],
)
def test_stackcollapse_options(option: str, present: str, absent: str) -> None:
    output = run(f"collapse --{option}", PROFILE).stdout
    assert present in output and absent not in output


@pytest.mark.parametrize(
    "heading, expected",
    [
        ("a 1 2 [003] 4.000000005: 6 cycles:", ("a 1", 2, 3, 4_000_000_005, "cycles")),
        ("x: y 1/2 4.000005: cpu-clock:", ("x: y", 2, None, 4_000_005_000, "cpu-clock")),
        ("a 2 [003] U     4.000005: cycles:", ("a", 2, 3, 4_000_005_000, "cycles")),
        ("java 19983 cycles:", ("java", 19983, None, None, "cycles")),
        ("java 19983     250000 cycles:", ("java", 19983, None, None, "cycles")),
        ("a\\x1b 2 4.000005:", ("a\x1b", 2, None, 4_000_005_000, "samples")),
        ("a 2", ("a", 2, None, None, "samples")),
    ],
)
def test_layouts_of_a_heading(heading: str, expected: tuple[object, ...]) -> None:
    found = events(f"{heading}\n\t 10 main (/a)\n\n" * 2)
    keys = ("comm", "tid", "cpu", "time_ns", "event")
    assert [tuple(event.get(key) for key in keys) for event in found] == [expected] * 2


def test_samples_without_stacks_give_their_frame() -> None:
    line = "{:>16} 5 1.000000:          2 page-faults: {:>16} {:>16} {} (/a)\n"
    text = line.format("dd", "7f00", "4005", "f+0x5") + line.format("cc", "7f08", "4105", "g")
    assert run("collapse", text).lines == ["cc;g 2", "dd;f 2"]


def test_source_lines_are_passed_over() -> None:
    text = "a 1 1.000000: cycles:\n\t 10 in\n  a.c:3 (inlined)\n\t 10 out (/a)\n  a[10]\n"
    assert run("collapse --annotate", text).lines == ["a;out;in_[i] 1"]


def test_header_comments_are_facts() -> None:
    output = run("info", "# ========\n# os release : 4.9.93\n#\n" + PROFILE).stdout
    assert "os release" in output and "4.9.93" in output


def test_collapsed_stacks_come_back() -> None:
    assert run("collapse", FOLDED).stdout == FOLDED
    rows = tool.keyed(run("report --format json", FOLDED).table("profile"), "symbol")
    assert (rows["c"]["self"], rows["main"]["self"], rows["main"]["total"]) == (30, 0, 12)


def test_a_differential_profile_is_two_events() -> None:
    text = "a;b 1 20\na;c 3 0\n"
    assert run("collapse -e before", text).lines == ["a;b 1", "a;c 3"]
    assert run("collapse", text).lines[0] == "a;b 20"
    assert run("collapse", "a;worker 1 20\na;c 3\n").lines == ["a;c 3", "a;worker 1 20"]


@pytest.mark.parametrize("text", [PROFILE, FOLDED], ids=["script", "collapsed"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: "# taken on day 3\n\n" + text,
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.rstrip("\n"),
    ],
    ids=["crlf", "bom", "comment", "blanks", "unended"],
)
def test_how_text_was_saved_changes_nothing(text: str, save: Callable[[str], str]) -> None:
    assert run("collapse", save(text)).stdout == run("collapse", text).stdout


@pytest.mark.parametrize(
    "text, message",
    [
        (PROFILE + "oops\n", "line 10, which is neither"),
        (FOLDED + "a;b\n", "line 4, which is not a stack"),
        (FOLDED + "a;b 1.5\n", "line 4, which has a weight with a fraction"),
        (FOLDED + "a;" * 70_000 + "b 1\n", "limit of 65,536"),
        (PROFILE + "\t1 a (b)\n" * 70_000, "limit of 65,536"),
        (FOLDED + "a" * (17 << 20), "limit of 16 MiB"),
    ],
    ids=range(6),
)
def test_a_bad_line_is_named(tmp_path: Path, text: str, message: str) -> None:
    (tmp_path / "bad.txt").write_text(text)
    result = tool.run("collapse", "-i", tmp_path / "bad.txt", status=3)
    assert "bad.txt" in result.stderr and message in result.stderr
    assert " 30\n" in result.stdout


@pytest.mark.parametrize(
    "text",
    ["hello\n", "Chapter number 1\nIt was late.\n", "Error 404 found: x\n", "1 2\n3 4\n", "# a\n"]
    + ["int a;\nint b;\n", "[    0.000000] Linux version 6\n", "a,b\n1,2\n", "a;b 1\rc;d 2\r"],
)
def test_other_text_is_no_recording(text: str) -> None:
    assert "not a recording" in run("info", text, status=1).stderr


@pytest.mark.parametrize("lossy", [False, True])
def test_scheduler_reports_agree_with_the_recording(tmp_path: Path, lossy: bool) -> None:
    rec = Recording()
    busy_machine(rec, steps=1000)
    if lossy:
        rec.lost(rec.entries[len(rec.entries) // 2].time + 1, 1, 7)
    path = rec.write(tmp_path, seed=1)
    text = tool.run("script", "--ns", "--show-lost-events", "-i", path).stdout
    ours = run("sched latency --format json", text)
    assert ours.table("latency") == tool.table("latency", "sched", "latency", "-i", path) != []
    assert ours.quality["lost_events"] == 7 * lossy


@pytest.mark.parametrize(
    "payload, comm",
    [
        ("{}:1 [120] D ==> b:2 [100]", "kworker/0:1"),
        ("prev_comm={} prev_pid=1 prev_prio=120 prev_state=D|K ==> {}", "a prev_pid=7"),
        ("prev_comm={} prev_pid=1 prev_prio=120 prev_state=D ==> {}", "new\nline"),
    ],
)
def test_forms_of_a_switch(payload: str, comm: str) -> None:
    [event] = events(SWITCH.format(payload.format(comm, "next_comm=b next_pid=2 next_prio=100")))
    assert list(event["args"].values()) == [comm, 1, 120, 2, "b", 2, 100]


def test_payloads_give_fields_or_text() -> None:
    heading = "a 1 [000] 1.000000: "
    text = f"{heading}x:pairs: comm=12 n=-3 [ns] why=no luck\n{heading}x:other: NR 59 = 0\n"
    assert [event["args"] for event in events(text)] == [
        {"comm": "12", "n": -3, "why": "no luck"},
        {"text": "NR 59 = 0"},
    ]
    assert "comm=12 n=-3 [ns] why=no luck\n" in run("script", text).stdout


@pytest.mark.parametrize("piped", [False, True])
def test_an_event_far_into_the_text_is_found(tmp_path: Path, piped: bool) -> None:
    text = PROFILE * 5000 + "a 1 [000] 9.000000: x:late: n=42\n"
    (tmp_path / "text").write_text(text)
    source = ["-i", "-" if piped else str(tmp_path / "text")]
    code = 'require("ptrace").on("x:late", function(e, args) print(args.n) end)'
    assert tool.run("run", "--eval", code, *source, stdin=text.encode()).lines == ["42"]
    assert tool.run("script", *source, stdin=text.encode()).lines[-1].endswith("x:late: n=42")


WAKERS = """pt.on("sched.sleep", function(e, a)
  print(e.tid, a.start, a.cause, a.waker_tid, a.probable)
end)
pt.on("sched.wait", function(e, a) print(e.tid, a.start, a.by_interrupt, a.waker_tid) end)"""


@pytest.mark.parametrize("kernel", tool.KERNELS)
def test_stacks_tell_what_the_missing_flags_would(kernel: str) -> None:
    recorded = tool.recorded(kernel, "offcpu-chain.data")
    text = tool.run("script", "--ns", *recorded.args).raw
    flagged = tool.run("run", "--eval", WAKERS, *recorded.args).lines
    assert sorted(tool.run("run", "--eval", WAKERS, "-i", "-", stdin=text).lines) == sorted(flagged)


def test_without_stacks_no_waker_is_certain() -> None:
    text = tool.run("script", "--hide-call-graph", *tool.recorded("6.1", "offcpu-chain.data").args)
    lines = tool.run("run", "--eval", WAKERS, "-i", "-", stdin=text.raw).lines
    rows = [line.split("\t") for line in lines if "\t" in line]
    assert {row[4] for row in rows if row[2] == "task"} == {"true"}
    assert {row[3] for row in rows if len(row) == 4} == {"nil"}


@pytest.mark.parametrize(("words", "per_task"), [("-a -- ls /", False), ("-- ls -a /", True)])
def test_only_perfs_own_options_say_system_wide(words: str, per_task: bool) -> None:
    text = f"# cmdline : /usr/bin/perf record {words}\n{PROFILE}".encode()
    assert tool.table("recording", "info", "-i", "-", stdin=text)[0]["per_task"] == per_task


def test_a_collapsed_line_is_not_one_sample() -> None:
    rows = tool.table("profile", "report", "-i", "-", stdin=b"main;work 500\n")
    assert (rows[0]["self"], rows[0]["samples"]) == (500, None)
