"""Names for what runs on this machine: containers, deleted programs, Node and BPF."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import tool
from support.live import needs_perf, needs_tracing

pytestmark = needs_tracing

# Spins in a function of its own and in a copy that its perf map lists; then waits, if asked to.
GUEST = r"""
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
__attribute__((noinline)) void WORK(long n) { while (n--) asm volatile(""); }
int main(int count, char **words) {
    char *code = mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), path[64];
    memcpy(code, WORK, 256);
    __builtin___clear_cache(code, code + 256);
    sprintf(path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    if (map) fprintf(map, "%lx 100 generated\n", (long)code), fclose(map);
    do {
        WORK(100000000), ((void (*)(long))code)(100000000);
        if (count > 1) puts("ready"), fflush(stdout);
    } while (count > 1);
    usleep(300000);
}
"""

# Loads a program that loops, and runs it for as long as it lives.
BPF = r"""
#include <linux/bpf.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(void) {
    struct bpf_insn code[] = {{BPF_ALU64 | BPF_MOV | BPF_K, 0, 0, 0, 0},
                              {BPF_ALU64 | BPF_ADD | BPF_K, 0, 0, 0, 1},
                              {BPF_JMP | BPF_JLT | BPF_K, 0, 0, -2, 2000}, {BPF_JMP | BPF_EXIT}};
    static char packet[64];
    static union bpf_attr load = {.prog_type = BPF_PROG_TYPE_SOCKET_FILTER, .insn_cnt = 4,
                                  .prog_name = "spinner"}, run;
    load.insns = (long)code, load.license = (long)"MIT";
    int program = syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof load);
    if (program < 0) return 1;
    puts("ready"), fflush(stdout);
    run.test.prog_fd = program, run.test.repeat = 1000;
    run.test.data_in = (long)packet, run.test.data_size_in = 64;
    while (syscall(SYS_bpf, BPF_PROG_TEST_RUN, &run, sizeof run) == 0) continue;
}
"""


def leaves(result: tool.Result) -> dict[str, float]:
    """Each leaf's share of the samples."""
    rows = [line.rsplit(" ", 1) for line in result.lines]
    total, shares = sum(int(weight) for _, weight in rows), dict[str, float]()
    for stack, weight in rows:
        leaf = stack.split(";")[-1]
        shares[leaf] = shares.get(leaf, 0) + int(weight) / total
    return shares


@contextmanager
def running(*command: str | Path) -> Iterator[int]:
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            if not (process.stdout and process.stdout.readline()):
                pytest.skip(f"{command[0]} cannot run here")
            yield process.pid
        finally:
            process.kill()


def guest(path: Path, name: str) -> Path:
    return tool.compile_c(path, GUEST, "-O1", "-static", "-Wl,--build-id", f"-DWORK={name}")


@pytest.fixture
def container(tmp_path: Path) -> list[str]:
    """The command for a program that has a namesake on the host."""
    root, path = tmp_path / "root", tmp_path / "app"
    for folder in root / "tmp", root / tmp_path.relative_to("/"):
        folder.mkdir(parents=True, exist_ok=True)
    guest(root / path.relative_to("/"), "in_container")
    guest(path, "on_host")
    return ["unshare", "--mount", "--pid", "--kill-child", f"--root={root}", str(path)]


def assert_named(result: tool.Result) -> None:
    shares = leaves(result)
    assert shares.get("in_container", 0) > 0.1 and shares.get("generated", 0) > 0.1, result
    assert "on_host" not in shares


def test_a_container_that_ends_before_the_run(container: list[str]) -> None:
    assert_named(tool.run("collapse", "--", *container))


def test_record_stores_the_names_of_such_a_container(tmp_path: Path, container: list[str]) -> None:
    tool.run("record", "-o", tmp_path / "perf.data", "--", *container)
    assert_named(tool.run("collapse", "-i", tmp_path / "perf.data"))


@needs_perf
@pytest.mark.parametrize("ids", ["--buildid-mmap", "--no-buildid", "--no-buildid-cache"])
def test_a_recording_of_a_container(tmp_path: Path, container: list[str], ids: str) -> None:
    path = tmp_path / "perf.data"
    with running(*container, "forever") as parent:
        pid = Path(f"/proc/{parent}/task/{parent}/children").read_text().strip()
        record = [
            "perf",
            "record",
            "-q",
            ids,
            "-e",
            "cpu-clock",
            "-o",
            str(path),
            "-p",
            pid,
            "sleep",
            "1",
        ]
        subprocess.run(record, check=True)
        assert_named(tool.run("collapse", "-i", path))
    assert "on_host" not in leaves(tool.run("collapse", "-i", path))


def test_a_program_that_is_deleted(tmp_path: Path) -> None:
    source = """#include <unistd.h>
        int main(int count, char **words) {
            unlink(*words);
            usleep(300000);
            for (volatile long i = 0; i < 200000000; i++);
        }"""
    assert (
        leaves(tool.run("collapse", "--", tool.compile_c(tmp_path / "app", source)))["main"] > 0.5
    )


def test_a_process_of_a_few_milliseconds(tmp_path: Path) -> None:
    source = """#include <time.h>
        int main(void) { while (clock() < 5000) for (volatile int i = 0; i < 99999; i++); }"""
    assert "main" in leaves(
        tool.run("collapse", "-F", "5000", "--", tool.compile_c(tmp_path / "app", source))
    )


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
@pytest.mark.parametrize("flag", ["--perf-basic-prof", "--perf-prof"])
@pytest.mark.parametrize("live", [True, False])
def test_node(tmp_path: Path, flag: str, live: bool) -> None:
    (tmp_path / "app.js").write_text(
        "function hot(n) { let x = 1; while (n--) x = (x * 31 + n) | 0; return x; }\n"
        "require('fs').writeFileSync('pid', `${process.pid}`); hot(4e8);\n"
    )
    node = ["--", "node", flag, "app.js"]
    if not live:
        tool.run("record", "-g", "-o", "perf.data", *node, cwd=tmp_path)
    result = tool.run("collapse", *(node if live else ["-i", "perf.data"]), cwd=tmp_path)
    Path(f"/tmp/perf-{(tmp_path / 'pid').read_text()}.map").unlink(missing_ok=True)
    assert (
        sum(share for name, share in leaves(result).items() if "hot " in name) > 0.3
    ), result.stderr


@pytest.mark.parametrize("live", [True, False])
def test_a_bpf_program_that_was_loaded_before(tmp_path: Path, live: bool) -> None:
    path = tmp_path / "perf.data"
    with running(tool.compile_c(tmp_path / "loader", BPF)) as pid:
        listed = [line.split()[2] for line in open("/proc/kallsyms") if "_spinner\t[bpf]" in line]
        if not listed:
            pytest.skip("BPF programs are not compiled, or not listed")
        command: list[tool.Argument] = ["collapse"] if live else ["record", "-o", path]
        result = tool.run(*command, "-p", pid, "--", "sleep", "0.3")
    assert leaves(result if live else tool.run("collapse", "-i", path))[listed[0]] > 0.2
