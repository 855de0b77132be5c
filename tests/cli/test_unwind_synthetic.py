"""Unwinding from registers and stacks that are written out here: arm64, and PLT entries."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

import pytest
from support import elf, tool
from support.perfdata import header_string, u64
from support.synth import USUAL, Feature, Recording, Sample, Task

TASK = Task(100, "app")
STACK = 0x7F_FF00_0000
ARM64 = """
.macro function name
.globl \\name; .type \\name, %function; \\name: .cfi_startproc
.endm
.macro end name
.cfi_endproc; .size \\name, . - \\name
.endm
.cfi_sections SECTION
function root
    .cfi_undefined x30
    bl signs
end root
function signs
    hint #25
    .cfi_negate_ra_state
    stp x29, x30, [sp, #-32]!
    .cfi_def_cfa_offset 32
    .cfi_offset x29, -32
    .cfi_offset x30, -24
    bl leaf
end signs
function forgets
    sub sp, sp, #16
    .cfi_def_cfa_offset 16
    bl leaf
end forgets
function leaf
    nop
    b elsewhere
end leaf
"""


def unwound(
    program: elf.Program, arch: str, ip: int, registers: Mapping[int, int], words: Sequence[int]
) -> str:
    """`registers` go by perf's numbers, and `words` lie from the stack pointer up."""
    rec = Recording("cpu-clock", sample_type=USUAL | Sample.REGS_USER | Sample.STACK_USER)
    count, sp, pc = {"aarch64": (33, 31, 32), "x86_64": (9, 7, 8)}[arch]
    rec.features[Feature.ARCH] = header_string(arch)
    rec.attr("cpu-clock").registers = (1 << count) - 1
    program.map(rec, TASK)
    values = {sp: STACK, pc: ip, **registers}
    fields = {
        Sample.REGS_USER: u64(2, *(values.get(n, 0) for n in range(count))),
        Sample.STACK_USER: u64(8 * len(words), *words, 8 * len(words)),
    }
    rec.sample(10, 0, TASK, ip=ip, fields=fields)
    path = rec.write(program.path.parent)
    return tool.run("collapse", "-i", path).stdout.removeprefix("app;").removesuffix(" 1\n")


def section(path: Path, name: str) -> int:
    listing = elf.output_of("readelf", "-WS", path)
    return elf.BASE + int(re.findall(rf" {re.escape(name)} +\w+ +(\w+)", listing)[0], 16)


@pytest.fixture(params=[".eh_frame", ".debug_frame"])
def arm64(request: pytest.FixtureRequest, tmp_path: Path) -> elf.Program:
    if not (shutil.which("clang") and shutil.which("ld.lld")):
        pytest.skip("needs clang and lld")
    path = tmp_path / "arm64.so"
    flags = "--target=aarch64-linux-gnu -fuse-ld=lld -nostdlib -shared -Wl,--build-id,-Bsymbolic -g"
    command = ["clang", *flags.split(), "-x", "assembler", "-", "-o", str(path)]
    subprocess.run(command, input=ARM64.replace("SECTION", request.param), text=True, check=True)
    return elf.read(path)


@pytest.mark.parametrize("signature", [0, 0x2B << 48, 0x7F << 48])
def test_arm64_leaf_and_signed_return(arm64: elf.Program, signature: int) -> None:
    words = [0, arm64.at("root", 4) | signature, 0, 0]
    link = {30: arm64.at("signs", 12)}
    assert unwound(arm64, "aarch64", arm64.at("leaf", 0), link, words) == "root;signs;leaf"
    stub = section(arm64.path, ".plt") + 32
    assert unwound(arm64, "aarch64", stub, link, words) == "root;signs;elsewhere@plt"


def test_arm64_link_register_is_used_once(arm64: elf.Program) -> None:
    link = {30: arm64.at("forgets", 8)}
    assert unwound(arm64, "aarch64", arm64.at("leaf", 0), link, [0] * 8) == "forgets;leaf"


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="compiles for x86-64")
@pytest.mark.parametrize("linker", ["bfd", "lld"])
@pytest.mark.parametrize("offset, pushed", [(0, 0), (6, 0), (11, 1)])
def test_plt_entry(tmp_path: Path, linker: str, offset: int, pushed: int) -> None:
    source = "int other(void); int caller(void) { return other() + 1; }"
    flags = f"-O2 -shared -fPIC -nostdlib -fcf-protection=none -fuse-ld={linker} -Wl,-z,lazy"
    program = elf.build(tmp_path / "lib.so", *flags.split(), source=source)
    words = [7] * pushed + [program.at("caller", 6), 0, 0]
    stub = section(program.path, ".plt") + 16 + offset
    assert unwound(program, "x86_64", stub, {}, words) == "caller;other@plt"
