"""Names in user space: the right one, from the right file, or none."""

import os
import random
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from support import elf, tool
from support.symbols import APP, NAMED, UNNAMED, collapse, profile
from support.synth import Recording, Task


def name_at(program: elf.Program, address: int) -> str:
    rec = Recording()
    program.map(rec, APP)
    rec.sample(10, 0, APP, [address])
    return collapse(rec, program.path.parent).stdout.removeprefix("app;").removesuffix(" 1\n")


@pytest.fixture
def program(tmp_path: Path) -> elf.Program:
    return elf.build(tmp_path / "prog")


@pytest.mark.parametrize("linker", ["bfd", "lld", "mold"])
@pytest.mark.parametrize("mode", ["-pie", "-no-pie", "-pie -fcf-protection -Wl,-z,now"])
def test_every_linker_gives_the_same_frames(tmp_path: Path, linker: str, mode: str) -> None:
    program = elf.build(tmp_path / "prog", f"-fuse-ld={linker}", "-fPIE", *mode.split())
    assert collapse(profile(program), tmp_path).lines == NAMED
    code = elf.output_of("objdump", "--disassemble=inner", program.path)
    stub = re.findall(r"\t(?:call|bl)\s+(\w+) <", code)[0]
    assert name_at(program, elf.BASE + int(stub, 16)) == "puts@plt"


@pytest.mark.parametrize("in_header", [False, True])
def test_a_rebuilt_binary_is_refused(tmp_path: Path, program: elf.Program, in_header: bool) -> None:
    rec = profile(program, with_id=not in_header)
    if in_header:
        rec.build_id(program.path, program.build_id)
    assert collapse(rec, tmp_path).lines == NAMED
    elf.build(program.path, source=elf.SOURCE.replace("outer(1)", "outer(2)"))
    result = collapse(rec, tmp_path, "--symfs", "/")
    assert result.lines == UNNAMED
    assert "build id" in result.stderr


@pytest.mark.parametrize("padding", [0, 12])
def test_short_build_ids_match(tmp_path: Path, padding: int) -> None:
    program = elf.build(tmp_path / "prog", "-Wl,--build-id=0x0123456789abcdef")
    rec = profile(program, with_id=False)
    rec.build_id(program.path, program.build_id + bytes(padding))
    assert collapse(rec, tmp_path).lines == NAMED


def test_without_a_build_id_other_evidence_decides(tmp_path: Path, program: elf.Program) -> None:
    rec = profile(program, with_id=False)
    assert collapse(rec, tmp_path).lines == UNNAMED, "it was made on another host"
    assert collapse(rec, tmp_path, "--symfs", "/").lines == NAMED
    elf.build(program.path, source=elf.SOURCE + 'void big(void) { asm(".skip 200000"); }')
    assert collapse(rec, tmp_path, "--symfs", "/").lines == UNNAMED


def test_deleted_is_no_part_of_a_path(tmp_path: Path, program: elf.Program) -> None:
    assert collapse(profile(program, f"{program.path} (deleted)"), tmp_path).lines == NAMED


def test_a_fifo_is_not_opened(tmp_path: Path, program: elf.Program) -> None:
    program.path.unlink()
    os.mkfifo(program.path)
    result = collapse(profile(program), tmp_path)
    assert result.lines == UNNAMED
    assert "not a regular file" in result.stderr


def test_a_damaged_binary_is_survived(tmp_path: Path, program: elf.Program) -> None:
    whole, rng = program.path.read_bytes(), random.Random(1)
    for _ in range(20):
        damaged = bytearray(whole)
        for _ in range(150):
            damaged[rng.randrange(-4000, 2000)] = rng.choice([0, 1, 0x7F, 0xFF])
        program.path.write_bytes(damaged)
        assert len(collapse(profile(program, with_id=False), tmp_path, "--symfs", "/").lines) == 1


def test_stripped_files_use_dynsym_and_then_debug_files(tmp_path: Path) -> None:
    program = elf.build(tmp_path / "prog", "-rdynamic")
    digits = program.build_id.hex()
    debug = tmp_path / f"usr/lib/debug/.build-id/{digits[:2]}/{digits[2:]}.debug"
    debug.parent.mkdir(parents=True)
    subprocess.run(["objcopy", "--only-keep-debug", program.path, debug], check=True)
    subprocess.run(["strip", program.path], check=True)
    result = collapse(profile(program), tmp_path)
    assert result.lines == ["app;main;outer;[prog] 1"]
    assert "stripped" in result.stderr
    assert collapse(profile(program, "/prog"), tmp_path, "--symfs", tmp_path).lines == NAMED


def test_missing_libraries_are_listed_by_share(tmp_path: Path, program: elf.Program) -> None:
    rec = profile(program)
    rec.mmap(11, APP, 0x10000, 0x1000, "/absent/libgone.so")
    for time in (12, 13, 14):
        rec.sample(time, 0, APP, [0x10010, 0x10020, program.at("main")])
    result = collapse(rec, tmp_path, "--format", "json")
    assert "/absent/libgone.so (in 75.0% of stacks): not found" in result.stderr
    assert "--symfs" in result.stderr and str(program.path) not in result.stderr
    assert result.quality["unnamed_frames"] == 2


@pytest.mark.parametrize(
    "mangled, shown",
    [
        ("_ZN2ns3BoxIFviEEclEi", "ns::Box<void (int)>::operator()"),
        ("_ZN12_GLOBAL__N_14workEv", "(anonymous namespace)::work"),
        ("_ZZ4mainENKUliE_clEi", "main::{lambda(int)#1}::operator()"),
        ("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"),
        ("_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar"),
        pytest.param(f"_ZN{'9abcdefghi' * 400}Ev", "::".join(["abcdefghi"] * 400), id="long C++"),
        pytest.param(f"_RNvC1a30000{'x' * 30000}", f"a::{'x' * 30000}", id="long Rust"),
        pytest.param(f"_Z1fI{'P' * 16000}iEvv", None, id="deep"),
        ("_Znot_mangled", "_Znot_mangled"),
    ],
)
def test_demangling(tmp_path: Path, mangled: str, shown: str | None) -> None:
    program = elf.build(tmp_path / "prog", source=elf.SOURCE.replace("outer", mangled))
    assert name_at(program, program.at(mangled)) == (shown or mangled)


def test_aliases_labels_and_gaps(tmp_path: Path) -> None:
    source = tmp_path / "prog.s"
    aliases = {"__work": "globl", "work": "globl", "weak_work": "weak", "local_work": "local"}
    source.write_text(
        "".join(
            f".{b} {n}; .type {n}, %function; .size {n}, 16; {n}:\n" for n, b in aliases.items()
        )
        + ".skip 32; .globl main; main: .skip 32\n"
    )
    program = elf.build(tmp_path / "prog", "-Wl,-z,noexecstack", source=source)
    assert name_at(program, program.at("work", 15)) == "work"
    assert name_at(program, program.at("work", 16)) == "[prog]"
    assert name_at(program, program.at("main", 31)) == "main"


def test_maps_across_fork_rename_and_exec(tmp_path: Path) -> None:
    rec, child = Recording(), Task(101, "app")
    rec.mmap(1, APP, 0x1000, 0x1000, "/absent/old")
    rec.fork(2, 0, APP, child)
    rec.mmap(3, APP, 0x1000, 0x1000, "/absent/new")
    rec.sample(4, 0, APP, [0x1010])
    rec.comm(5, 0, Task(101, "renamed"))
    rec.sample(6, 0, child, [0x1010])
    rec.comm(7, 0, Task(101, "execed"), exec=True)
    rec.sample(8, 0, child, [0x1010])
    assert collapse(rec, tmp_path).lines == ["app;[new] 1", "execed;[unknown] 1", "renamed;[old] 1"]


def test_a_time_zero_fork_keeps_a_running_processes_maps(tmp_path: Path) -> None:
    rec, parent = Recording(), Task(1, "init")
    rec.mmap(0, parent, 0x1000, 0x1000, "/absent/init")
    rec.mmap(0, APP, 0x1000, 0x1000, "/absent/app")
    rec.fork(0, 0, parent, APP, misc=1 << 13)
    rec.sample(4, 0, APP, [0x1010])
    assert [line.split(";")[1] for line in collapse(rec, tmp_path).lines] == ["[app] 1"]


def test_overlapping_maps_agree_with_a_page_table(tmp_path: Path) -> None:
    rec, rng = Recording(), random.Random(2)
    pages: dict[Task, dict[int, str]] = {APP: {}}
    expected: Counter[str] = Counter()
    for time in range(1, 4000):
        task, page, roll = rng.choice(list(pages)), rng.randrange(1, 60), rng.random()
        if roll < 0.005:
            child = Task(1000 + time, "app")
            rec.fork(time, 0, task, child)
            pages[child] = dict(pages[task])
        elif roll < 0.3:
            count = rng.randint(1, 12)
            rec.mmap(time, task, page << 12, count << 12, f"/absent/{time}")
            pages[task].update(dict.fromkeys(range(page, page + count), str(time)))
        else:
            rec.sample(time, 0, task, [page << 12 | rng.choice([0, 4095])])
            expected[f"app;[{pages[task].get(page, 'unknown')}]"] += 1
    assert set(collapse(rec, tmp_path).lines) == {f"{key} {n}" for key, n in expected.items()}


def test_a_label_inside_a_function_does_not_hide_it(tmp_path: Path) -> None:
    labelled = 'void host(void) { __asm__("nop; place: .fill 32, 1, 0x90"); }\n'
    program = elf.build(tmp_path / "prog", source=elf.SOURCE + labelled)
    assert name_at(program, program.at("place")) == "host"


@pytest.mark.parametrize("options, depth", [([], 3), (["--hide-call-graph"], 1)])
def test_script_shows_source_lines(tmp_path: Path, options: list[str], depth: int) -> None:
    program = elf.build(tmp_path / "prog", "-g")
    path = profile(program).write(tmp_path)
    lines = tool.run("script", "-i", path, "-F", "+srcline", *options).lines
    shown = [line.strip() for line in lines if re.fullmatch(r"  \S+:\d+", line)]
    place = elf.output_of("addr2line", "-se", program.path, hex(program.at("inner") - elf.BASE))
    assert len(shown) == depth and shown[0] == place.split()[0]
