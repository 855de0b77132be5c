"""Markers for tests that trace the running kernel. Each skips with its reason."""

import os
import shutil
from pathlib import Path

import pytest

from . import tool


def why_no_tracing() -> str:
    """What keeps this user from tracing the whole machine; empty if nothing does."""
    if tool.EMULATED:
        return "an emulator has no perf events"
    if not Path("/proc/sys/kernel/perf_event_paranoid").exists():
        return "this kernel has no perf events"
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    cap_sys_admin = 21
    if os.geteuid() != 0 or not int(status["CapEff"], 16) >> cap_sys_admin & 1:
        return "tracing needs root, with CAP_SYS_ADMIN"
    if "tracefs" not in Path("/proc/filesystems").read_text():
        return "this kernel has no tracefs"
    first_pid_namespace = 0xEFFFFFFC
    if Path("/proc/self/ns/pid").stat().st_ino != first_pid_namespace:
        return "tracepoints know tasks by other ids than this PID namespace does"
    return ""


needs_tracing = pytest.mark.skipif(bool(why_no_tracing()), reason=why_no_tracing())
needs_perf = pytest.mark.skipif(not shutil.which("perf"), reason="perf is not installed")


def inside(cgroup: Path, *command: tool.Argument) -> list[str]:
    return ["sh", "-c", f'echo $$ >{cgroup}/cgroup.procs && exec "$@"', "sh", *map(str, command)]
