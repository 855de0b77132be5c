"""DWARF unwinding, inline frames and source lines of real programs."""

import os
import random
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from support import elf, stacks, tool
from support.live import needs_tracing

RECORDINGS = tool.RECORDINGS / "dwarf"
SOURCE = tool.ROOT / "tests/workloads/frames.cpp"
SAMPLING = ["-e", "cpu-clock", "-F", "499"]
INLINED = r";main;inlines;[^;]*apply<[^;]*;[^;]*operator\(\)[^;]*;shapes::Box<3>::open;spin$"
LINES = r"""
#include <ptrace/plugin.h>
struct lines { pt_run *run; pt_result *seen; };
static void on_sample(void *state, const pt_event *event)
{
    struct lines *self = state;
    pt_frames frames = pt_stack_frames(self->run, pt_event_stack(self->run, event));
    for (size_t i = 0; i < frames.count; i++) {
        pt_source at = pt_frame_source(self->run, frames.items[i]);
        if (at.file && frames.items[i]->symbol)
            printf("at\t%s\t%s:%u\n", frames.items[i]->symbol->data, at.file->data, at.line);
    }
}
static void start(pt_run *run, void *state)
{
    ((struct lines *)state)->run = run;
    pt_on(run, "cpu-clock", on_sample, state);
}
PT_PLUGIN(.name = "lines", .summary = "Lines", .state_size = sizeof(struct lines), .start = start);
"""


def unpacked(name: str) -> bytes:
    return subprocess.check_output(["zstd", "-dcq", RECORDINGS / name])


def folded(*arguments: tool.Argument, stdin: bytes = b"") -> Counter[str]:
    lines = tool.run("collapse", "--samples", *arguments, stdin=stdin).lines
    return Counter({line.rsplit(" ", 1)[0]: int(line.rsplit(" ", 1)[1]) for line in lines})


def build(directory: Path, flags: str = "g++") -> Path:
    compiler, *rest = flags.split()
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    program = directory / "frames"
    usual = "-O2 -g -fomit-frame-pointer -fno-exceptions -Wl,--build-id".split()
    subprocess.run([compiler, *usual, *rest, "-o", program, SOURCE], check=True)
    return program


def record(program: Path, mode: str, call_graph: str = "dwarf") -> Path:
    path = program.with_name("perf.data")
    tool.run("record", "-o", path, *SAMPLING, "--call-graph", call_graph, "--", program, mode)
    return path


def spinning(counts: Counter[str]) -> str:
    """The one stack that ends in spin()."""
    (stack,) = (stack for stack in counts if stack.endswith(";spin"))
    return stack


@pytest.fixture
def recording(kernel: str, tmp_path: Path) -> Path:
    path = tmp_path / "perf.data"
    path.write_bytes(unpacked(f"{kernel}.data.zst"))
    return path


def test_known_chain_and_split(recording: Path) -> None:
    counts = folded("-i", recording, "--symfs", RECORDINGS)
    heavy, light = (
        sum(n for stack, n in counts.items() if stack.endswith(f";{chain};inlined_mix"))
        for chain in (f"main;run_outer;run_middle;leaf_{leaf}" for leaf in ("heavy", "light"))
    )
    assert 2.7 < heavy / light < 3.3 and heavy + light > 0.9 * counts.total()


def test_no_inline(recording: Path) -> None:
    counts = folded("-i", recording, "--symfs", RECORDINGS, "--no-inline")
    assert counts.most_common(1)[0][0].endswith(";main;run_outer;leaf_heavy")
    assert not re.search("run_middle|inlined_mix", " ".join(counts))


def test_frames_are_perfs_as_far_as_libc(kernel: str, recording: Path) -> None:
    ours = stacks.parse(tool.run("script", "-i", recording, "--symfs", RECORDINGS).stdout)
    peer = stacks.parse(unpacked(f"{kernel}.script.txt.zst").decode())
    pairs = [(a, b) for a, b in zip(ours, peer, strict=True) if b[0].symbol == "inlined_mix"]
    assert len(pairs) > 150
    for a, b in pairs:
        assert a[:5] == b[:5] and a[5].address == b[5].address and len(a) == 6


@needs_tracing
@pytest.mark.parametrize(
    "mode, chain",
    [
        ("signal", r";_start;.*;main;interrupted;(__restore_rt|\[[^;]*);handler;spin$"),
        ("noreturn", r";_start;.*;main;ends_in_call;never_returns;spin$"),
    ],
)
def test_awkward_frames(tmp_path: Path, mode: str, chain: str) -> None:
    assert re.search(chain, spinning(folded("-i", record(build(tmp_path), mode))))


@needs_tracing
@pytest.mark.parametrize(
    "flags",
    [
        "g++ -gdwarf-4",
        "g++ -gdwarf-5",
        "g++ -gz=zlib",
        "g++ -flto",
        "g++ -gsplit-dwarf",
        "g++ -fno-asynchronous-unwind-tables",  # leaves .debug_frame alone
        "clang++ -gdwarf-4",
        "clang++ -gdwarf-5",  # no .debug_aranges
    ],
)
def test_inline_frames_and_their_lines(tmp_path: Path, flags: str) -> None:
    path = record(build(tmp_path, flags), "inlines")
    assert re.search(INLINED, spinning(folded("-i", path)))
    plugin = tool.compile_plugin(tmp_path / "lines.so", LINES, "-include", "stdio.h")
    found = tool.run("run", plugin, "-i", path).stdout
    text = SOURCE.read_text()
    for mark, name in (("open", "open"), ("work", "operator"), ("apply", "apply"), ("inl", "inl")):
        line = text[: text.index(f"line of {mark}")].count("\n") + 1
        assert re.search(rf"{name}[^\t]*\t{re.escape(str(SOURCE))}:{line}\n", found)


@needs_tracing
def test_live(tmp_path: Path) -> None:
    counts = folded(*SAMPLING, "--call-graph", "dwarf", "--", build(tmp_path), "inlines")
    assert re.search(INLINED, spinning(counts))


@needs_tracing
def test_frame_pointer_stacks_are_expanded_on_request(tmp_path: Path) -> None:
    path = record(build(tmp_path, "g++ -O0 -fno-omit-frame-pointer"), "inlines", "fp")
    assert spinning(folded("-i", path)).endswith(";main;inlines;spin")
    assert re.search(INLINED, spinning(folded("-i", path, "--inline")))


@needs_tracing
def test_cut_copy_is_counted(tmp_path: Path) -> None:
    path = record(build(tmp_path), "deep", "dwarf,4096")
    counts = folded("-i", path)
    assert re.fullmatch(r"frames(;deep){3,5};spin", spinning(counts))
    cut = tool.report("collapse", "-i", path).quality["stacks_cut_short"]
    assert counts[spinning(counts)] <= cut <= counts.total()


@needs_tracing
def test_split_unit_that_is_a_fifo_is_not_opened(tmp_path: Path) -> None:
    path = record(build(tmp_path, "g++ -gsplit-dwarf"), "inlines")
    (unit,) = tmp_path.glob("*.dwo")
    unit.unlink()
    os.mkfifo(unit)
    assert spinning(folded("-i", path)).endswith(";spin")


@pytest.mark.parametrize("compression", ["none", "zlib", "zstd"])
@pytest.mark.parametrize("kernel", ["6.1"])
def test_damaged_tables(recording: Path, tmp_path: Path, compression: str) -> None:
    program = tmp_path / "opt/work/bin/prof_dwarf"
    program.parent.mkdir(parents=True)
    original = RECORDINGS / program.relative_to(tmp_path)
    copy = ["objcopy", f"--compress-debug-sections={compression}", str(original), str(program)]
    if subprocess.run(copy).returncode:
        pytest.skip(f"objcopy lacks {compression}")
    assert "run_middle" in " ".join(folded("-i", recording, "--symfs", tmp_path))
    sound = program.read_bytes()
    listing = elf.output_of("readelf", "-WS", program)
    sections = re.findall(r"\.(?:eh_frame|debug_)\w* +\w+ +\w+ (\w+) (\w+)", listing)
    plugin = tool.compile_plugin(tmp_path / "lines.so", LINES, "-include", "stdio.h")
    for seed in range(int(os.environ.get("MUTATIONS", 60 if compression == "none" else 10))):
        rng, damaged = random.Random(seed), bytearray(sound)
        start, size = (int(number, 16) for number in sections[seed % len(sections)])
        for _ in range(rng.choice((1, 4, 30))):
            damaged[start + rng.randrange(size)] = rng.choice((0, 0xFF, rng.randrange(256)))
        program.write_bytes(damaged)
        tool.run("run", plugin, "-i", recording, "--symfs", tmp_path)
