"""Symbols are found wherever they are kept, and only if they are the recorded file's."""

import gzip
import lzma
import os
import shutil
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import elf, tool
from support.symbols import APP, NAMED, UNNAMED, by_id, collapse, profile, run, sources, split_debug
from support.synth import KERNEL_TEXT, Recording

OTHER = elf.SOURCE.replace("inner", "wrong")
MODULE = 0xFFFFFFFFC0400000
RELEASE = "6.1.0-synthetic"


def needs(program: str) -> pytest.MarkDecorator:
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@pytest.mark.parametrize("linker", ["bfd", "lld", "mold"])
@pytest.mark.parametrize("rebuilt", [False, True])
def test_a_debug_file_alone_gives_names(tmp_path: Path, linker: str, rebuilt: bool) -> None:
    program = elf.build(tmp_path / "prog", "-g", f"-fuse-ld={linker}")
    split_debug(program.path, by_id(tmp_path / "usr/lib/debug", program.build_id, ".debug"))
    program.path.unlink()
    if rebuilt:
        elf.build(program.path, source=OTHER)
    result = collapse(profile(program, path="/prog"), tmp_path, "--symfs", tmp_path)
    assert (result.lines, result.stderr) == (NAMED, "")


@pytest.mark.parametrize("build_id", ["sha1", "none"])
@pytest.mark.parametrize(
    "folder", ["usr/bin", "usr/bin/.debug", "usr/lib/debug/usr/bin", "usr/lib/debug/bin"]
)
def test_debug_links_are_checked(tmp_path: Path, folder: str, build_id: str) -> None:
    (tmp_path / "usr/bin").mkdir(parents=True)
    program = elf.build(tmp_path / "usr/bin/prog", f"-Wl,--build-id={build_id}")
    debug = split_debug(program.path, tmp_path / folder / "symbols")
    run("objcopy", f"--add-gnu-debuglink={debug}", program.path)
    rec = profile(program, path="/usr/bin/prog")
    assert collapse(rec, tmp_path, "--symfs", tmp_path).lines == NAMED
    elf.build(debug, f"-Wl,--build-id={build_id}", source=OTHER)
    assert collapse(rec, tmp_path, "--symfs", tmp_path).lines == UNNAMED
    debug.unlink()
    os.mkfifo(debug)
    assert collapse(rec, tmp_path, "--symfs", tmp_path).lines == UNNAMED


@pytest.mark.parametrize("path", ["prog.debug", "usr/lib/debug/prog", "usr/lib/debug/prog.debug"])
def test_debug_files_by_path(tmp_path: Path, path: str) -> None:
    program = elf.build(tmp_path / "prog")
    split_debug(program.path, tmp_path / path)
    assert collapse(profile(program, path="/prog"), tmp_path, "--symfs", tmp_path).lines == NAMED


@pytest.mark.parametrize("damaged", [False, True])
def test_gnu_debugdata_merges_with_dynsym(tmp_path: Path, damaged: bool) -> None:
    program = elf.build(tmp_path / "prog", "-rdynamic")
    mini = split_debug(program.path, tmp_path / "mini")
    run("objcopy", "-S", "--keep-symbol=inner", mini)
    mini.write_bytes(lzma.compress(mini.read_bytes())[: -100 if damaged else None])
    run("objcopy", f"--add-section=.gnu_debugdata={mini}", program.path)
    result = collapse(profile(program), tmp_path)
    assert result.lines == (["app;main;outer;[prog] 1"] if damaged else NAMED)
    assert ("gnu_debugdata" in result.stderr) == damaged


@pytest.mark.parametrize("variable, cache", [("HOME", ".debug"), ("PERF_BUILDID_DIR", "")])
def test_perfs_cache(tmp_path: Path, variable: str, cache: str) -> None:
    program = elf.build(tmp_path / "prog")
    cached = program.path.rename(by_id(tmp_path / cache, program.build_id, "/elf"))
    env = {variable: str(tmp_path)}
    assert collapse(profile(program), tmp_path, env=env).lines == NAMED
    elf.build(cached, source=OTHER)
    assert collapse(profile(program), tmp_path, env=env).lines == UNNAMED


@pytest.mark.parametrize("place", ["cache", "kallsyms", "symfs"])
def test_another_kernels_vdso(tmp_path: Path, place: str) -> None:
    vdso = elf.build(tmp_path / "vdso.so")
    (tmp_path / "kallsyms").write_text(f"{KERNEL_TEXT:x} T _text\n")
    options: list[tool.Argument] = (
        ["--symfs", tmp_path] if place == "symfs" else ["--kallsyms", tmp_path / "kallsyms"]
    )
    path = (
        vdso.path.rename(by_id(tmp_path, vdso.build_id, "/vdso")) if place == "cache" else vdso.path
    )
    rec, env = profile(vdso, path="[vdso]"), {"PERF_BUILDID_DIR": str(tmp_path)}
    assert collapse(rec, tmp_path, *options, env=env).lines == NAMED
    elf.build(path, source=OTHER)
    assert collapse(rec, tmp_path, *options, env=env).lines == ["app;[vdso];[vdso];[vdso] 1"]


@needs("dwz")
def test_dwarf_that_dwz_has_moved(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    source = tmp_path / "shared.c"
    source.write_text(elf.SOURCE)
    monkeypatch.chdir(tmp_path)
    program, twin = (
        elf.build(tmp_path / name, "-gdwarf-4", source=Path("shared.c"))
        for name in ("prog", "twin")
    )
    monkeypatch.undo()
    run("dwz", "-m", tmp_path / "common", "-M", "common", program.path, twin.path)
    assert sources(profile(program), tmp_path) == [f"{source}:3 {source}"]
    (tmp_path / "common").unlink()
    os.mkfifo(tmp_path / "common")
    assert sources(profile(program), tmp_path)[0].endswith("shared.c:3 -")


def kernel_profile(folder: Path, name: str = "work") -> tuple[elf.Program, Recording]:
    source = f'asm(".globl _text, _etext; _text: .skip 64; {name}: .skip 64; _etext: nop");'
    flags = ["-nostdlib", "-static", f"-Wl,-e_text,-Ttext={KERNEL_TEXT:#x}"]
    vmlinux = elf.build(folder / "kernel", "-g", *flags, source=source)
    rec, start = Recording(), KERNEL_TEXT + (1 << 21)
    rec.kernel_mmap(start, 128)
    rec.build_id("[kernel.kallsyms]", vmlinux.build_id)
    rec.sample(10, 0, APP, [start + 70])
    return vmlinux, rec


@pytest.mark.parametrize(
    "path", [f"usr/lib/debug/boot/vmlinux-{RELEASE}", f"lib/modules/{RELEASE}/build/vmlinux"]
)
def test_vmlinux_is_found_by_build_id(tmp_path: Path, path: str) -> None:
    vmlinux, rec = kernel_profile(tmp_path)
    (tmp_path / path).parent.mkdir(parents=True)
    vmlinux.path.rename(tmp_path / path)
    assert collapse(rec, tmp_path, "--symfs", tmp_path).lines == ["app;work 1"]
    kernel_profile(tmp_path, "wrong")[0].path.rename(tmp_path / path)
    assert collapse(rec, tmp_path, "--symfs", tmp_path).lines == ["app;[kernel.kallsyms] 1"]


def test_kallsyms_in_perfs_cache(tmp_path: Path) -> None:
    vmlinux, rec = kernel_profile(tmp_path)
    by_id(tmp_path, vmlinux.build_id, "/kallsyms").write_text(elf.output_of("nm", vmlinux.path))
    assert collapse(rec, tmp_path, env={"PERF_BUILDID_DIR": str(tmp_path)}).lines == ["app;work 1"]


@pytest.mark.parametrize("suffix", ["", ".xz", ".zst", ".gz"])
@pytest.mark.parametrize("by_name", [False, True])
def test_a_module_is_named_from_its_file(tmp_path: Path, suffix: str, by_name: bool) -> None:
    source = """asm(".text; first: .skip 40; .section .init.text, \\"ax\\"; init: .skip 500;"
                    ".section .text.unlikely, \\"ax\\"; .balign 64; cold: .skip 8");"""
    built = tool.compile_c(
        tmp_path / "built", source, "-r", "-nostdlib", "-Wl,--build-id=0x1122334455667788"
    )
    path = f"/lib/modules/{RELEASE}/kernel/my-mod.ko{suffix}"
    module = tmp_path / path[1:]
    module.parent.mkdir(parents=True)
    plain = built.read_bytes()
    zstd = subprocess.check_output(["zstd", "-cq"], input=plain)
    module.write_bytes(
        {"": plain, ".xz": lzma.compress(plain), ".zst": zstd, ".gz": gzip.compress(plain)}[suffix]
    )
    (module.parents[1] / "modules.dep").write_text(
        f"kernel/a.ko:\nkernel/{module.name}: kernel/a.ko\n"
    )
    for build_id, named in ("1122334455667788", True), ("99" * 8, False):
        rec, name = Recording(), "[my_mod]" if by_name else path
        rec.kernel_mmap(MODULE, 0x2000, name)
        rec.build_id(name, bytes.fromhex(build_id))
        rec.sample(10, 0, APP, [MODULE + 66, MODULE + 39])
        assert (collapse(rec, tmp_path, "--symfs", tmp_path).lines == ["app;first;cold 1"]) == named


@contextmanager
def debuginfod(folder: Path, build_ids: list[bytes]) -> Iterator[dict[str, str]]:
    """Serves a folder on loopback. Gives the environment of a client."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, command = f"http://127.0.0.1:{port}", [
        "debuginfod",
        "-d:memory:",
        "-c1",
        f"-p{port}",
        "-F",
        str(folder),
    ]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            deadline = time.monotonic() + 30
            while build_ids:
                try:
                    direct.open(f"{url}/buildid/{build_ids[-1].hex()}/debuginfo").close()
                    build_ids.pop()
                except OSError:
                    assert time.monotonic() < deadline and server.poll() is None
                    time.sleep(0.05)
            yield {
                "DEBUGINFOD_URLS": url,
                "DEBUGINFOD_CACHE_PATH": f"{folder}.cache",
                "no_proxy": "127.0.0.1",
            }
        finally:
            server.kill()


@needs("debuginfod")
def test_debuginfod(tmp_path: Path) -> None:
    served = tmp_path / "served"
    served.mkdir()
    stripped = elf.build(tmp_path / "prog", "-g")
    split_debug(stripped.path, served / "prog.debug")
    gone = elf.build(served / "whole", "-g")
    vmlinux, kernel = kernel_profile(served)
    with debuginfod(served, [stripped.build_id, gone.build_id, vmlinux.build_id]) as env:
        assert collapse(profile(stripped), tmp_path).lines == UNNAMED
        assert collapse(profile(stripped), tmp_path, env=env).lines == NAMED
        assert collapse(profile(gone, path="/nowhere/prog"), tmp_path, env=env).lines == NAMED
        assert collapse(kernel, tmp_path, env=env).lines == ["app;work 1"]
        line, copy = sources(profile(stripped), tmp_path, env=env)[0].split()
    assert line == f"{tmp_path}/prog.c:3"
    assert copy.startswith(env["DEBUGINFOD_CACHE_PATH"]) and Path(copy).read_text() == elf.SOURCE
