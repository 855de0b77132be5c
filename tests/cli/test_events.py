"""Event syntax, checked through the encodings that `list -v` shows, and `list` itself."""

import ctypes.util
import os
from pathlib import Path

import pytest

from support import tool
from support.live import needs_tracing

FORMATS = {"event": "config:0-7,32-35", "umask": "config:8-15", "inv": "config:23"}


def add_pmu(root: Path, name: str, number: int, **files: str) -> None:
    folder = root / "bus/event_source/devices" / name
    contents = {f"format/{term}": bits for term, bits in FORMATS.items()}
    contents |= {"format/ldlat": "config1:0-15", "events/loads": "event=0xcd,umask=0x1,ldlat=3"}
    for path, text in {**contents, "type": str(number), **files}.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(f"{text}\n")


def encode(root: Path, event: str, **env: str) -> list[tool.Row]:
    return tool.table("encodings", "list", "-v", event, env={"SYSFS_PATH": str(root), **env})


@pytest.mark.parametrize(
    "event, kind, config, settings",
    [
        ("cycles:u", 0, 0, "exclude_kernel=1 exclude_hv=1"),
        ("instructions:ppD", 0, 1, "exclude_guest=1 precise_ip=2 pinned=1"),
        ("faults/period=7/k", 1, 2, "period=7 exclude_user=1 exclude_hv=1"),
        ("LLC-store-misses", 3, 0x10102, ""),
        ("r53412e", 4, 0x53412E, ""),
        ("cpu/event=0x2e,umask=0x41,inv,freq=99/", 4, 0x80412E, "freq=99"),
        ("cpu/event=0x1c0/", 4, 0x1000000C0, ""),
        ("cpu/umask=2,loads/", 4, 0x2CD, ""),
        ("loads:G", 4, 0x1CD, "exclude_host=1"),
        ("mem:0x1000/8:w", 5, 0, "bp_type=2"),
    ],
)
def test_encoding(tmp_path: Path, event: str, kind: int, config: int, settings: str) -> None:
    add_pmu(tmp_path, "cpu", 4)
    (row,) = encode(tmp_path, event)
    assert (row["type"], int(row["config"], 16), row["settings"]) == (kind, config, settings)


def test_a_group_is_made_for_each_kind_of_core(tmp_path: Path) -> None:
    add_pmu(tmp_path, "cpu_core", 4, cpus="0-3")
    add_pmu(tmp_path, "cpu_atom", 10, cpus="4-7")
    rows = encode(tmp_path, "{cycles,instructions}:I")
    assert [(row["event"], int(row["config"], 16), row["settings"]) for row in rows] == [
        ("cpu_atom/cycles/I", 10 << 32, "cpus=4-7 exclude_idle=1"),
        ("cpu_atom/instructions/I", 10 << 32 | 1, "cpus=4-7 exclude_idle=1 in_group=1"),
        ("cpu_core/cycles/I", 4 << 32, "cpus=0-3 exclude_idle=1"),
        ("cpu_core/instructions/I", 4 << 32 | 1, "cpus=0-3 exclude_idle=1 in_group=1"),
    ]


def test_an_uncore_name_stands_for_all_its_boxes(tmp_path: Path) -> None:
    for box in range(2):
        add_pmu(tmp_path, f"uncore_imc_{box}", 20 + box, cpumask="0")
    rows = encode(tmp_path, "imc/loads,name=reads/")
    assert [(row["event"], row["type"], int(row["config1"], 16)) for row in rows] == [
        ("reads", 20, 3),
        ("reads", 21, 3),
    ]


@pytest.mark.skipif(not ctypes.util.find_library("pfm"), reason="libpfm4 is not installed")
@pytest.mark.skipif(tool.EMULATED or os.uname().machine != "x86_64", reason="the events are x86's")
def test_libpfm_names(tmp_path: Path) -> None:
    (row,) = encode(tmp_path, "LLC_MISSES", LIBPFM_FORCE_PMU="snb")
    assert (row["type"], int(row["config"], 16), int(row["raw"], 16)) == (4, 0x412E, 0x53412E)


@pytest.mark.parametrize(
    "event, message",
    [
        ("cylces", "did you mean cycles?"),
        ("cycles:z", "'z' is no modifier"),
        ("cpu/umask=0x100/", "umask can be at most 0xff"),
        ("cpu/mask=1/", "the terms are event, inv, ldlat, umask"),
        ("cpu/event=1", "closing /"),
        ("{cycles,faults", "is no group"),
        ("mem:0x10:wx", "is no breakpoint"),
    ],
)
def test_mistakes(tmp_path: Path, event: str, message: str) -> None:
    add_pmu(tmp_path, "cpu", 4)
    result = tool.run("list", event, env={"SYSFS_PATH": str(tmp_path)}, status=(1, 2))
    assert message in result.stderr


def test_a_derived_event_lists_its_fields() -> None:
    fields = {row["field"] for row in tool.table("fields", "list", "sched.wait")}
    assert {"start", "duration", "open"} < fields


@needs_tracing
@pytest.mark.parametrize("pattern", ["sched:sched_wakeup*", "^sched:sched_wakeup(_new)?$"])
def test_patterns(pattern: str) -> None:
    names = [row["event"] for row in tool.table("events", "list", "tracepoint", pattern)]
    assert names == ["sched:sched_wakeup", "sched:sched_wakeup_new"]


@needs_tracing
def test_tracepoints(tmp_path: Path) -> None:
    fields = tool.keyed(tool.table("fields", "list", "sched:sched_switch"), "field")
    assert fields["next_pid"]["type"] == "pid_t"
    assert encode(tmp_path, "sched:sched_switch/period=5,name=x/")[0]["settings"] == "period=5"
    assert "mean sched:sched_switch?" in tool.run("list", "sched:sched_swich", status=1).stderr


@needs_tracing
def test_stat_applies_the_scale_and_unit_of_sysfs(tmp_path: Path) -> None:
    files = {"events/half": "event=2", "events/half.scale": "0.5", "events/half.unit": "pairs"}
    add_pmu(tmp_path, "soft", 1, **files)  # the kernel's page-faults
    words = ["stat", "-x,", "-e", "{faults,soft/half/}", "--", "true"]
    result = tool.run(*words, env={"SYSFS_PATH": str(tmp_path)})
    faults, half = (line.split(",") for line in result.stderr.splitlines())
    assert (float(half[0]), half[1]) == (int(faults[0]) / 2, "pairs")
