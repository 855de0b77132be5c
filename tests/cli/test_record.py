"""`record` on the running kernel. dd makes a known number of writes of a telltale size."""

import contextlib
import os
import pty
import re
import resource
import signal
import stat
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import pytest

from support import background, tool
from support.live import needs_perf, needs_tracing

pytestmark = needs_tracing

WRITE = "syscalls:sys_enter_write"
WRITES = ["-e", WRITE, "--filter", "count == 7"]
COMPRESSION = pytest.mark.parametrize("level", ["-z=0", "-z"])
DATA = Path("perf.data")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def dd(count: int, size: int = 7) -> list[str]:
    return f"dd if=/dev/zero of=/dev/null bs={size} count={count} status=none".split()


def shell(*commands: list[str]) -> list[str]:
    return ["sh", "-c", "; ".join(" ".join(command) for command in commands)]


def counts(path: Path = DATA, status: int = 0) -> dict[str, int]:
    rows = tool.table("events", "info", "-i", path, status=status)
    return {row["name"]: row["count"] for row in rows}


def perf(*words: str, stdin: bytes = b"") -> str:
    """Given a pipe, perf would read that in place of perf.data."""
    process = subprocess.run(
        ["perf", *words],
        input=stdin or None,
        stdin=None if stdin else subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        check=True,
    )
    return tool.decode(process.stdout)


@contextlib.contextmanager
def running(*words: tool.Argument) -> Iterator["subprocess.Popen[str]"]:
    command, pipe = [str(word) for word in words], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


@COMPRESSION
def test_every_event_is_recorded(level: str) -> None:
    result = tool.run("record", level, *WRITES, *dd(30_000))
    assert counts()[WRITE] == 30_000
    assert "wrote 30000 events" in result.stderr
    assert stat.S_IMODE(DATA.stat().st_mode) == 0o600
    assert (DATA.stat().st_size < 30_000 * 40) == (level == "-z")


@needs_perf
@COMPRESSION
@pytest.mark.parametrize("output", ["perf.data", "-"])
def test_perf_reads_it(level: str, output: str) -> None:
    raw = tool.run("record", level, "-g", "-o", output, *WRITES, *dd(5000)).raw
    lines = perf("script", "-G", "-F", "comm,event", "-i", output, stdin=raw).splitlines()
    assert len(lines) == 5000
    assert all(line.split() == ["dd", f"{WRITE}:"] for line in lines)
    assert "libc" in perf("report", "--stdio", "-i", output, stdin=raw)


@needs_perf
def test_perf_reads_what_the_families_record() -> None:
    tool.run("sched", "record", "sleep", "0.05")
    assert "sleep[" in perf("sched", "timehist")
    assert re.search(r"sleep:\S+ +\| +(?!0\.000)[\d.]+ ms", perf("sched", "latency"))
    tool.run("kmem", "--slab", "record", "ls", "/")
    requested = tool.table("slab", "kmem", "stat")[0]["bytes_requested"]
    assert requested and f"requested: {requested}\n" in perf("kmem", "stat").replace(",", "")
    tool.run("record", "-e", "raw_syscalls:*", *dd(50))
    assert (
        len(
            re.findall(
                r"write\(.*= 7$", perf("trace", "-i", "perf.data", "-o", "/dev/stdout"), re.M
            )
        )
        == 50
    )


def test_a_filter_belongs_to_the_event_before_it() -> None:
    reads = ["-e", "syscalls:sys_enter_read", "--filter", "count == 9"]
    tool.run("record", *WRITES, *reads, *shell(dd(10), dd(20, 9)))
    assert (counts()[WRITE], counts()[reads[1]]) == (10, 20)


def test_an_event_named_twice_is_recorded_once() -> None:
    tool.run("record", *WRITES, "-e", WRITE, *shell(dd(10), dd(20, 9)))
    assert counts()[WRITE] == 30


def test_period_and_inheritance() -> None:
    tool.run(
        "record", "--count", 10, *WRITES, "taskset", "-c", min(os.sched_getaffinity(0)), *dd(500)
    )
    assert counts()[WRITE] == 50
    tool.run("record", "-i", *WRITES, *shell(dd(10), ["true"]))
    assert counts()[WRITE] == 0


def test_for_records_what_a_script_subscribes_to() -> None:
    Path("mine.lua").write_text(
        'local pt = require "ptrace"\n'
        "local options = pt.options { reads = false }\n"
        f'pt.on(options.reads and "syscalls:sys_enter_read" or "{WRITE}", function() end,\n'
        '  { filter = "count == 7" })\n'
    )
    tool.run("record", "--for", "mine.lua", *shell(dd(10), dd(20, 9)))
    assert counts()[WRITE] == 10
    tool.run("record", "--for", "mine.lua", "--reads", "-e", WRITE, *shell(dd(10), dd(20, 9)))
    assert (counts()[WRITE], counts()["syscalls:sys_enter_read"]) == (30, 10)


def test_the_default_is_a_profile_and_duration_ends_it() -> None:
    result = tool.run("record", "-qgNRT", "-k", "mono", "--duration", "0.3s", *dd(10**10))
    assert not result.stderr
    stacks = tool.run("collapse").lines
    assert stacks and all(line.startswith("dd;") for line in stacks)


def test_a_pipe_holds_none_of_the_commands_output() -> None:
    result = tool.run("record", "-o", "-", *WRITES, "echo", "sixsix")
    assert "sixsix\n" in result.stderr
    events = tool.run("script", "-i", "-", "--format", "json", stdin=result.raw).json_lines()
    assert [(event["comm"], event["args"]["count"]) for event in events] == [("echo", 7)]


def test_status_and_the_old_file() -> None:
    DATA.write_text("earlier")
    tool.run("record", "sh", "-c", "exit 42", status=42)
    assert Path("perf.data.old").read_text() == "earlier"


@pytest.mark.parametrize(
    "words, status, message",
    [
        ("-e no:such true", 1, "no:such"),
        (f"-e {WRITE} --filter nonsense>1 true", 2, "nonsense"),
        ("--filter fd==1 true", 2, "the -e before it"),
        ("-e cpu-clock --filter fd==1 true", 2, "for tracepoints"),
        ("-z=23 true", 2, "1 to 22"),
        ("-k realtime true", 2, "monotonic"),
        ("--for nothing true", 2, "nothing"),
        ("-o absent/file true", 1, "absent/file"),
        ("./absent", 127, "cannot run"),
    ],
)
def test_a_failed_start_keeps_the_earlier_file(words: str, status: int, message: str) -> None:
    DATA.write_text("earlier")
    assert message in tool.run("record", *words.split(), status=status).stderr
    assert os.listdir() == ["perf.data"] and DATA.read_text() == "earlier"


def test_a_link_is_moved_aside() -> None:
    Path("precious").write_text("kept")
    DATA.symlink_to("precious")
    tool.run("record", "true")
    assert Path("precious").read_text() == "kept" and not DATA.is_symlink()


def test_a_fifo_stays_one() -> None:
    os.mkfifo("fifo")
    with running(tool.BINARY, "record", "-o", "fifo", *WRITES, *dd(100)) as recorder:
        assert counts(Path("fifo"))[WRITE] == 100
        assert recorder.wait() == 0
    assert os.listdir() == ["fifo"] and Path("fifo").is_fifo()


def test_a_terminal_is_refused() -> None:
    ends = pty.openpty()
    process = subprocess.run([tool.BINARY, "record", "-o", "-", "true"], stdout=ends[1])
    for end in ends:
        os.close(end)
    assert process.returncode == 2


def test_loss_is_reported_once() -> None:
    stop, resume = ["kill -STOP $PPID"], ["kill -CONT $PPID"]
    result = tool.run("record", "-q", "-m", 4, *WRITES, *shell(stop, dd(5000), resume, dd(5000)))
    quality = tool.report("info").quality
    assert quality["lost_events"] > 4000
    side_band = 100  # the kernel counts lost maps and exits too
    assert 10_000 <= quality["events"] + quality["lost_events"] < 10_000 + side_band
    assert f"{quality['lost_events']} events" in result.stderr


def sound_writes(path: Path) -> int:
    """Reads a cut file as another machine would: its age rules out this kernel's formats."""
    os.utime(path, (0, 0))
    result = tool.run("script", "-i", path, "--format", "json", status=3)
    assert "cut short" in result.stderr
    events = result.json_lines()
    assert all((event["event"], event["args"]["count"]) == (WRITE, 7) for event in events)
    return len(events)


@COMPRESSION
def test_a_killed_recording_is_read(level: str) -> None:
    workload = shell(dd(3000), ["echo"], ["read line"])
    with running(tool.BINARY, "record", level, *WRITES, *workload) as recorder:
        assert recorder.stdout and recorder.stdout.readline()
        deadline = time.monotonic() + 20
        while counts(status=3)[WRITE] < 3000 and time.monotonic() < deadline:
            time.sleep(0.05)
        recorder.send_signal(signal.SIGKILL)
    assert sound_writes(DATA) == 3000


def test_a_file_cut_in_its_features_keeps_every_event() -> None:
    tool.run("record", *WRITES, *dd(100))
    os.truncate(DATA, DATA.stat().st_size - 2000)
    assert sound_writes(DATA) == 100


@COMPRESSION
def test_a_size_limit_stops_it(level: str) -> None:
    limit = 512 << 10
    process = subprocess.run(
        [str(tool.BINARY), "record", level, *WRITES, *dd(10**10)],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        timeout=30,
    )
    assert process.returncode == 1 and b"File too large" in process.stderr
    assert DATA.stat().st_size == limit and sound_writes(DATA) > 3000


@COMPRESSION
def test_a_full_disk_stops_it(level: str) -> None:
    os.mkdir("disk")
    mount = "mount -t tmpfs -o size=512k none disk"
    if subprocess.run(["unshare", "-m", *mount.split()]).returncode:
        pytest.skip("a tmpfs cannot be mounted")
    script = f'{mount}; "$@"; status=$?; cp disk/full .; exit $status'
    record = [str(tool.BINARY), "record", level, "-o", "disk/full", *WRITES, *dd(10**10)]
    command = ["unshare", "-m", "sh", "-c", script, "sh", *record]
    process = subprocess.run(command, capture_output=True, timeout=30)
    assert process.returncode == 1 and b"No space left" in process.stderr
    assert sound_writes(Path("full")) > 3000


def test_the_copy_of_kallsyms_is_private_and_of_this_boot(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    data, copy = tmp_path / "perf.data", tmp_path / "ptrace" / "kallsyms"
    tool.run("record", "--no-embed", "-o", data, "-g", "-e", "kmem:kmalloc", "--", "ls", "/")
    assert copy.stat().st_mode & 0o777 == 0o600
    assert "kmalloc" in tool.run("collapse", "-i", data).stdout

    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    copy.write_text(copy.read_text().replace(boot, "another").replace("kmalloc", "stale"))
    stacks = tool.run("collapse", "-i", data).stdout
    assert "kmalloc" in stacks and "stale" not in stacks


@pytest.mark.parametrize("words", ["record --for view,why", "view record", "offcpu record"])
def test_records_for_handlers_that_run_later(tmp_path: Path, words: str) -> None:
    data = tmp_path / "perf.data"
    tool.run(*words.split(), "-o", data, "--", "sleep", "0.2")
    path = tool.report("why", "sleep", "-i", data).table("path")
    assert sum(row["total_ns"] for row in path if row["state"] == "sleeping") >= 190_000_000


def test_only_a_recording_that_starts_displaces_the_old_files() -> None:
    DATA.write_text("earlier")
    Path("perf.data.old").write_text("earliest")
    tool.run("record", "no-such-command", status=127)
    assert {path.name: path.read_text() for path in Path().iterdir()} == {
        "perf.data": "earlier",
        "perf.data.old": "earliest",
    }
    tool.run("record", "true")
    assert sorted(os.listdir()) == ["perf.data", "perf.data.old"]
    assert Path("perf.data.old").read_text() == "earlier"


SEVEN_WRITES = "dd if=/dev/zero of=/dev/null bs=7 count=7 status=none"


@pytest.mark.parametrize("option", ["-p", "--pid", "-t", "--tid"])
def test_attaching_records_that_task_alone(option: str) -> None:
    os.mkfifo("go")
    os.mkfifo("done")
    script = "read x <go; for i in 1 2 3; do echo sixsix; done; : >done; read x"
    with background.started("sh", "-c", script) as shell:
        drive = f"{SEVEN_WRITES}; echo >go; cat done"
        tool.run("record", *WRITES, option, shell.pid, "sh", "-c", drive)
    rows = tool.report("script").json_lines()
    assert [row["tid"] for row in rows] == [shell.pid] * 3


def test_one_cpu_is_recorded_alone() -> None:
    cpus = sorted(os.sched_getaffinity(0))
    # Every task on the CPU is recorded, so the size is one that no other test writes.
    writes = "dd if=/dev/zero of=/dev/null bs=7727 count=7 status=none"
    script = "; ".join(f"taskset -c {cpu} {writes}" for cpu in {cpus[0], cpus[-1]})
    tool.run("record", "-e", WRITE, "--filter", "count == 7727", "-C", cpus[-1], "sh", "-c", script)
    rows = tool.report("script", "--comm", "dd").json_lines()
    assert [row["cpu"] for row in rows] == [cpus[-1]] * 7


def test_recording_for_a_plugin() -> None:
    source = f"""#include <ptrace/plugin.h>
    static void on_write(void *state, const pt_event *event) {{}}
    static void start(pt_run *run, void *state)
    {{ pt_on(run, "{WRITE}", on_write, state, .filter = "count == 7"); }}
    PT_PLUGIN(.name = "writes", .summary = "Writes", .start = start);"""
    plugin = tool.compile_plugin(Path("writes.so").resolve(), source)
    tool.run("record", "--for", plugin, "--", *SEVEN_WRITES.split())
    assert [row["event"] for row in tool.report("script").json_lines()] == [WRITE] * 7


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_under_sudo_the_file_is_the_callers(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("SUDO_UID", "65534")
    monkeypatch.setenv("SUDO_GID", "65533")
    tool.run("record", "-o", tmp_path / "perf.data", "--", "true")
    status = (tmp_path / "perf.data").stat()
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (65534, 65533, 0o600)
