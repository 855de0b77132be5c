"""A one-sample profile of elf.SOURCE, and ways to take a program's symbols away and find them."""

import subprocess
from pathlib import Path
from typing import Any

from . import elf, tool
from .synth import Recording, Task

APP = Task(100, "app")
NAMED, UNNAMED = ["app;main;outer;inner 1"], ["app;[prog];[prog];[prog] 1"]

SOURCE_PLUGIN = r"""
#include <ptrace/plugin.h>
#include <stdio.h>
static void on_sample(void *run, const pt_event *event)
{
    const pt_frame *frame = pt_event_frame(run, event);
    pt_source source = pt_frame_source(run, frame);
    const pt_name *path = pt_source_path(run, frame);
    printf("%s:%u %s\n", source.file ? source.file->data : "-", source.line,
           path ? path->data : "-");
}
static void start(pt_run *run, void *state) { pt_on(run, "cpu-clock", on_sample, run); }
PT_PLUGIN(.name = "sources", .summary = "Source lines", .start = start);
"""


def chain(program: elf.Program) -> list[int]:
    return [program.at(name) for name in ("inner", "outer", "main")]


def profile(program: elf.Program, path: str = "", with_id: bool = True) -> Recording:
    rec = Recording()
    program.map(rec, APP, path=path, with_id=with_id)
    rec.sample(10, 0, APP, chain(program))
    return rec


def collapse(rec: Recording, folder: Path, *options: tool.Argument, **more: Any) -> tool.Result:
    return tool.run("collapse", "-i", rec.write(folder), *options, **more)


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def by_id(folder: Path, build_id: bytes, suffix: str) -> Path:
    """A place in a .build-id folder, whose parents are made."""
    path = folder / ".build-id" / build_id[:1].hex() / (build_id[1:].hex() + suffix)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def split_debug(program: Path, debug: Path) -> Path:
    debug.parent.mkdir(parents=True, exist_ok=True)
    run("objcopy", "--only-keep-debug", program, debug)
    run("strip", program)
    return debug


def sources(rec: Recording, folder: Path, **more: Any) -> list[str]:
    """For each sample, "file:line" and the path at which that file is found, or "-"."""
    plugin = tool.compile_plugin(folder / "sources.so", SOURCE_PLUGIN)
    return tool.run("run", plugin, "-i", rec.write(folder), **more).lines
