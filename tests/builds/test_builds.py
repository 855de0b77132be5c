"""Builds that `make test` does not make. They are unoptimised, as `make lint` has the -O2 one."""

import subprocess
from pathlib import Path

import pytest

from support import installed, tool
from support.installed import output

STRICT = ("WERROR=1", "CFLAGS=-O0")
LIBRARIES = installed.optional_libraries()

needs_git = pytest.mark.skipif(not (tool.ROOT / ".git").exists(), reason="this is no git checkout")


@needs_git
def test_a_clone_builds_with_clang_and_installs(tmp_path: Path) -> None:
    clone, prefix = tmp_path / "clone", tmp_path / "prefix"
    subprocess.run(["git", "-c", "safe.directory=*", "clone", "-q", tool.ROOT, clone], check=True)
    output("make", "CC=clang", *STRICT, f"PREFIX={prefix}", "install", cwd=clone)
    assert output("git", "status", "--porcelain", cwd=clone) == ""
    clone.rename(tmp_path / "gone")
    assert all(installed.features(prefix / "bin/ptrace").values())
    installed.check_works(prefix, tmp_path)


@pytest.fixture(scope="module")
def bare(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The binary of `make dist`'s tarball, built without any optional library."""
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run(["make", "dist", f"BUILD={folder}"], cwd=tool.ROOT, check=True)
    (tarball,) = folder.glob("*.tar.gz")
    output("tar", "xf", tarball, cwd=folder)
    tree, without = folder / tarball.name.removesuffix(".tar.gz"), " ".join(LIBRARIES)
    output("make", *STRICT, f"WITHOUT={without}", f"PREFIX={folder}", "install", cwd=tree)
    return folder / "bin/ptrace"


@needs_git
def test_the_tarball_works_without_optional_libraries(bare: Path, tmp_path: Path) -> None:
    assert installed.features(bare) == dict.fromkeys(LIBRARIES, False)
    needed = output("readelf", "--dynamic", bare)
    assert [name for name in LIBRARIES if name in needed] == []
    installed.check_works(bare.parents[1], tmp_path)


def recording(name: str) -> list[tool.Argument]:
    return tool.recorded("6.12", f"{name}.data").args


@needs_git
@pytest.mark.parametrize(
    "package, words",
    [
        ("libsqlite3-dev", ["export", "-o", "out.db", *recording("sched-spin")]),
        ("libseccomp-dev", ["syscall", "summary", *recording("syscalls-raw")]),
        ("libtracefs-dev", ["list", "tracepoint"]),
        ("libpfm4-dev", ["list", "pfm"]),
        ("libiberty-dev", ["collapse", *recording("cpu-cxx")]),
        ("libbpf-dev", ["doctor"]),
    ],
)
def test_a_missing_feature_names_its_package(
    bare: Path, package: str, words: list[tool.Argument], tmp_path: Path
) -> None:
    command = [str(word) for word in (bare, *words)]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert process.returncode in (0, 1) and package in process.stdout + process.stderr


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("library", LIBRARIES)
def test_what_uses_a_library_compiles_without_it(
    library: str, compiler: str, tmp_path: Path
) -> None:
    folders = ("core", "formats", "plugins")
    users = output("grep", "-rlw", f"HAVE_{library.upper()}", *folders, cwd=tool.ROOT).split()
    objects = [tmp_path / Path(name).with_suffix(".o") for name in users]
    settings = [f"CC={compiler}", f"WITHOUT={library}", f"BUILD={tmp_path}"]
    output("make", *STRICT, *settings, *objects, cwd=tool.ROOT)
    assert f"HAVE_{library.upper()}" not in (tmp_path / "flags").read_text()
