"""`make install`, `uninstall` and `deb`, on the binary under test: nothing is compiled again."""

import re
import shutil
from pathlib import Path

import pytest

from support import installed, tool
from support.installed import output


def make(build: Path, *words: str, **variables: str) -> str:
    binary = build / "ptrace"
    return output("make", "-o", binary, f"BUILD={build}", *words, cwd=tool.ROOT, **variables)


def files_in(folder: Path) -> set[str]:
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


@pytest.fixture
def build(tmp_path: Path) -> Path:
    (tmp_path / "build").mkdir()
    shutil.copy(tool.BINARY, tmp_path / "build/ptrace")
    return tmp_path / "build"


def test_installed_it_works(build: Path, tmp_path: Path) -> None:
    make(build, "install", f"PREFIX={tmp_path}/opt")
    installed.check_works(tmp_path / "opt", tmp_path)


def test_destdir_stages_and_uninstall_removes_only_what_was_installed(
    build: Path, tmp_path: Path
) -> None:
    stage = tmp_path / "a stage"
    make(build, "install", f"DESTDIR={stage}")
    prefix = stage / "usr/local"
    assert files_in(prefix) >= {
        "bin/ptrace",
        "include/ptrace/plugin.h",
        "share/man/man1/ptrace.1",
        "share/bash-completion/completions/ptrace",
        "share/zsh/site-functions/_ptrace",
        "share/ptrace/ptrace.d.lua",
        "share/doc/ptrace/README.md",
        "share/doc/ptrace/docs/reports/sched.md",
    }
    assert "includedir=/usr/local/include\n" in (prefix / "share/pkgconfig/ptrace.pc").read_text()
    (prefix / "share/ptrace/mine.lua").touch()
    make(build, "uninstall", f"DESTDIR={stage}")
    assert files_in(prefix) == {"share/ptrace/mine.lua"}
    assert list(prefix.rglob("*ptrace*")) == [prefix / "share/ptrace"]


def test_the_man_page_has_every_word_of_every_help(build: Path) -> None:
    make(build, f"{build}/ptrace.1")
    assert output("sh", "-c", "groff -man -ww -z ptrace.1 2>&1", cwd=build) == ""
    page = output("groff", "-man", "-Tascii", "-P-cbou", "-rLL=300n", build / "ptrace.1")
    commands = re.findall(r"^  ([a-z]+(?: [a-z]+)?)(?: HANDLER...)?  ", tool.run("-h").stdout, re.M)
    assert {"record", "sched latency", "run", "doctor"} <= set(commands)
    flat = " ".join(page.split())
    for command in commands:
        for line in tool.run(*command.split(), "--help").lines:
            if line not in ("Example:", "Options:"):
                assert " ".join(line.removeprefix("Usage:").removesuffix(":").split()) in flat
    assert "sched-latency" in page.partition("\nHANDLERS\n")[2]


def test_a_binary_that_cannot_run_here_still_installs(build: Path, tmp_path: Path) -> None:
    binary = bytearray(tool.BINARY.read_bytes())
    binary[18:20] = b"\xff\xff"  # e_machine
    (build / "ptrace").write_bytes(binary)
    command = f"make -o '{build}/ptrace' 'BUILD={build}' 'PREFIX={tmp_path}' install 2>&1"
    assert "EMULATOR" in output("sh", "-c", command, cwd=tool.ROOT)
    page = (tmp_path / "share/man/man1/ptrace.1").read_text()
    assert ".SH EXIT STATUS" in page and ".SH COMMANDS" not in page


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="dpkg-dev is not installed")
def test_the_debian_package(build: Path, tmp_path: Path) -> None:
    (tmp_path / "config").write_text("[user]\nname = Tests\nemail = tests@example.org\n")
    git = {"GIT_DIR": str(tmp_path), "GIT_CONFIG_GLOBAL": str(tmp_path / "config")}
    make(build, "deb", DEBFULLNAME="", DEBEMAIL="", **git)
    (package,) = build.glob("ptrace_*.deb")
    fields = dict(re.findall(r"^(\S+): (.*)", output("dpkg-deb", "-f", package), re.MULTILINE))
    assert fields["Maintainer"] == "Tests <tests@example.org>"
    assert fields["Architecture"] == output("dpkg", "--print-architecture").strip()
    assert f"ptrace {fields['Version']}" == tool.run("--version").lines[0]
    assert "libc6 (>= " in fields["Depends"] and "libtraceevent1" in fields["Depends"]
    if installed.features(tool.BINARY)["libsqlite3"]:
        assert "libsqlite3-0" in fields["Recommends"] and "sqlite" not in fields["Depends"]
    for line in output("dpkg-deb", "-c", package).splitlines():
        assert re.match(r"(drwxr-xr-x|-rw-r--r--|-rwxr-xr-x) root/root ", line)

    root = tmp_path / "root"
    output("dpkg-deb", "-x", package, root)
    assert {"share/man/man1/ptrace.1.gz", "share/zsh/vendor-completions/_ptrace"} <= files_in(
        root / "usr"
    )
    installed.check_works(root / "usr", tmp_path, sysroot=root)
