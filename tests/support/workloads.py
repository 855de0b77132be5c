"""The programs of tests/workloads, whose counts are known, built on first use.

    result = tool.run("script", "-e", EVENT, "--", workloads.program("sysc"), 1000, 0, 0, 0, 0)
    pid = tool.truth(result.stdout, "sysc")[0]["pid"]

Each source file opens with its arguments. `names` and `blk` are for a guest only, and `kmem` leaves
a message queue for `ipcrm -q`.
"""

import os
import subprocess
from pathlib import Path

from . import tool

SOURCES = tool.ROOT / "tests/workloads"
BUILT = tool.ROOT / "build/workloads"

COMMON = ["-g", "-D_GNU_SOURCE", "-fPIE", "-pie", "-pthread"]
FRAME_POINTERS = ["-O0", "-fno-omit-frame-pointer"]
VARIANTS = {
    "after-exec": ("names.c", FRAME_POINTERS),
    "prof_fp": ("prof.c", FRAME_POINTERS),
    "prof_dwarf": ("prof.c", ["-O2", "-fomit-frame-pointer", "-DINLINED"]),
    "prof_cxx": ("prof_cxx.cpp", FRAME_POINTERS),
}


def program(name: str) -> Path:
    """The path of a workload: NAME.c with frame pointers, or one of VARIANTS."""
    source, flags = VARIANTS.get(name, (f"{name}.c", FRAME_POINTERS))
    path = BUILT / name
    changed = max((SOURCES / file).stat().st_mtime for file in (source, "common.h"))
    if not path.exists() or path.stat().st_mtime < changed:
        BUILT.mkdir(parents=True, exist_ok=True)
        draft = BUILT / f"{name}.{os.getpid()}"
        compiler = "g++" if source.endswith(".cpp") else "gcc"
        place = f"-ffile-prefix-map={SOURCES}=/opt/work/src"
        subprocess.run(
            [compiler, *COMMON, *flags, place, "-o", str(draft), source], cwd=SOURCES, check=True
        )
        # Tests run side by side: the first to finish wins, so that a running program stays on disk.
        if path.exists() and path.stat().st_mtime >= changed:
            draft.unlink()
        else:
            draft.replace(path)
    return path


if __name__ == "__main__":
    for built in {source.stem for source in SOURCES.glob("*.c")} - {"prof"} | set(VARIANTS):
        program(built)
