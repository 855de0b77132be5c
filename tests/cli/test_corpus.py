"""Recordings from other machines and tools, in the folder that $CORPUS names."""

import csv
import os
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import pytest
from support import tool

CORPUS = Path(os.environ.get("CORPUS") or "/nonexistent")
pytestmark = pytest.mark.skipif(
    not os.environ.get("CORPUS"), reason="no corpus; give one with make test CORPUS=FOLDER"
)


def manifest() -> dict[str, str]:
    """Each file's entry in the column `count`."""
    if not os.environ.get("CORPUS"):
        return {"none": "", "none.folded": ""}
    with (CORPUS / "MANIFEST.tsv").open() as table:
        rows = csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {row["file"]: row["count"] for row in rows}


COUNTS = manifest()
FOLDED = [name for name in COUNTS if name.endswith(".folded")]
DAMAGED = {"perf-data/lpd-sleep-compressed2-pipe.data"}  # it ends with perf's own messages


@pytest.mark.parametrize("name", [name for name in COUNTS if name not in FOLDED])
def test_every_sample_is_read(name: str) -> None:
    status = 3 if name in DAMAGED else 0
    samples = int(re.findall(r"=(\d+)", COUNTS[name])[0])
    assert tool.report("info", "-i", CORPUS / name, status=status).quality["events"] == samples
    tool.run("script", "-i", CORPUS / name, status=status)


@pytest.mark.parametrize("name", FOLDED)
def test_collapsed_stacks_come_back(name: str) -> None:
    expected = weights((CORPUS / name).read_text())
    assert weights(tool.run("collapse", "-i", CORPUS / name).stdout) == expected


def weights(text: str) -> Counter[str]:
    stacks: Counter[str] = Counter()
    for line in text.splitlines():
        stack, weight = line.rsplit(" ", 1)
        stacks[stack] += int(weight)
    return stacks


# Where ptrace differs on purpose. Each entry edits the input, our output or the other tool's, after
# which the two must be equal.
Edit = tuple[str, Callable[[str], str]]


def edit(side: str, pattern: str, replacement: str) -> Edit:
    return side, lambda text: re.sub(pattern, replacement, text)


# stackcollapse-perf.pl loses the last sample unless a blank line follows it.
LAST_SAMPLE: Edit = ("input", lambda text: text[: text.rindex("\n\n") + 2])
# It takes every library in brackets for the kernel, and inferno misses BPF programs.
VDSO = edit("theirs", r"(__vdso_\w+)_\[k\]", r"\1")
BPF = edit("ours", r"(bpf_prog_\w+)_\[k\]", r"\1")
# With --pid or --tid it no longer knows Java, and leaves the L before a class.
JAVA_CLASS = edit("theirs", r";L(?=\w+/)", ";")
# It deletes quotation marks.
QUOTES = edit("ours", "[\"']", "")
# The idle task's pid is known.
IDLE_PID = edit("theirs", r"swapper-\?", "swapper-0")
# A frame that perf printed without a name is unknown, rather than a blank.
NAMELESS = edit("ours", r"\[libc-2\.15\.so[^]]*\]", " ")
# Names stay whole, and have one pair of brackets.
OPERATOR = edit("theirs", r"::operator(?=[; ])", "::operator()")
BRACKETS = edit("theirs", r"\[(\[kernel.kallsyms\])\]", r"\1")
# inferno marks inlined Java frames unasked, and finishes perf's demangling of Rust.
INLINE_MARKS = edit("theirs", r"_\[i\]", "")
RUST = edit("ours", r"\$LT\$T\$GT\$::new::_[\w$]+::h\w+", "<T>::new::_{{closure}}")
# Unlike events are never summed: these samples are of cycles:u and of cycles.
UNLIKE_EVENTS = edit("input", "cycles:u:", "cycles:")

DIFFERENCES = {
    "fg-dd-stacks-01": [LAST_SAMPLE],
    "fg-iperf-stacks-pidtid-01": [LAST_SAMPLE, VDSO],
    "fg-java-faults-01": [JAVA_CLASS],
    "fg-java-stacks-02": [JAVA_CLASS],
    "fg-js-stacks-01": [QUOTES],
    "fg-mirageos-stacks-01": [LAST_SAMPLE, IDLE_PID],
    "fg-vertx-stacks-01": [LAST_SAMPLE, JAVA_CLASS, NAMELESS],
    "inferno-cpp-stacks-std-function": [OPERATOR, BRACKETS],
    "inferno-java-inline": [INLINE_MARKS],
    "inferno-single-event": [RUST],
    "inferno-single-line-stacks": [UNLIKE_EVENTS],
    "inferno-versioned-vmlinux": [BPF],
}
OPTIONS: dict[str, list[str]] = {"": [], "pid": ["--by", "process"], "tid": ["--by", "thread"]}


@pytest.mark.parametrize("name", FOLDED)
def test_collapse_agrees_with_other_tools(name: str) -> None:
    path = CORPUS / name
    stem, _, variant = path.stem.partition(".")

    def edited(side: str, text: str) -> str:
        for where, change in DIFFERENCES.get(stem, []):
            text = change(text) if where == side else text
        return text

    text = edited("input", path.with_name(f"{stem}.txt").read_text())
    options = OPTIONS.get(variant, [f"--{variant}"])
    ours = tool.run("collapse", "-i", "-", *options, stdin=text.encode()).stdout
    assert weights(edited("ours", ours)) == weights(edited("theirs", path.read_text()))
