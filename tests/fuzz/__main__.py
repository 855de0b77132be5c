"""Runs libFuzzer on each target in turn, going on past findings, and lists those."""

import argparse
import os
import re
import resource
import subprocess
import sys
import time
from pathlib import Path

from .targets import TARGETS, furnish

# Unpacking may reserve 256 MiB, which is its stated limit; much more is a finding.
LIMITS = ["-malloc_limit_mb=384", "-rss_limit_mb=2048", "-timeout=60", "-report_slow_units=60"]
OUTPUT = [
    "-artifact_prefix=findings/",
    "-close_fd_mask=3",
    "-print_funcs=0",
    "-print_final_stats=1",
]
# With this many edges, the entropic schedule would take half of the time.
SCHEDULE = "-entropic=0"
MOST_FINDINGS = 10


def run_fuzzer(build: Path, name: str, folder: Path, *options: str, log: int | None = None) -> int:
    """Its environment is made afresh, and so names no symbol server or cache."""
    target = TARGETS[name]
    furnish(folder)
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "TMPDIR": str(folder),
        "SYSFS_PATH": str(folder / "sys"),
        "ASAN_OPTIONS": "quarantine_size_mb=32:malloc_context_size=8",
        "UBSAN_OPTIONS": "print_stacktrace=1",
        "FUZZ_TARGET": name,
        "FUZZ_FILE": target.file,
        "FUZZ_OFFSET": str((folder / "profile.data").stat().st_size),
        "FUZZ_COMMANDS": "\n".join(target.command_lines()),
    }
    command = [str(build / "fuzzer"), *LIMITS, *options]
    return subprocess.run(command, cwd=folder, env=environment, stderr=log).returncode


def cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def keep_fuzzing(build: Path, name: str, folder: Path, end: float) -> int:
    """A finding ends the fuzzer, so it is started again. Returns how often it failed."""
    failures = 0
    with (folder / "log").open("wb") as log:
        while (left := round(end - time.time())) > 0 and failures < MOST_FINDINGS:
            options = [f"-max_total_time={left}", f"-max_len={TARGETS[name].longest}", *OUTPUT]
            failures += (
                run_fuzzer(build, name, folder, SCHEDULE, *options, "corpus", log=log.fileno()) != 0
            )
    return failures


def fuzz(build: Path, name: str, seconds: int) -> int:
    """The corpus is kept from one run to the next."""
    folder = build / "runs" / name
    for part in ("corpus", "findings"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(dict.fromkeys(TARGETS[name].seeds())):
        (folder / "corpus" / f"seed-{number}").write_bytes(seed)
    start, cpu_start = time.time(), cpu_seconds()
    failures = keep_fuzzing(build, name, folder, start + seconds)
    log = (folder / "log").read_text(errors="replace")
    executions = sum(map(int, re.findall(r"number_of_executed_units: (\d+)", log)))
    print(
        f"{name}: {executions} executions in {time.time() - start:.0f} s "
        f"({cpu_seconds() - cpu_start:.0f} s of CPU), {failures} findings",
        *[folder / "log"] * bool(failures),
        *{folder / path for path in re.findall(r"Test unit written to (\S+)", log)},
        sep="\n  ",
        flush=True,
    )
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(prog="fuzz", description=__doc__)
    parser.add_argument("build", type=Path, help="the folder that has the fuzzer")
    parser.add_argument("targets", nargs="*", help=" ".join(TARGETS))
    parser.add_argument("--seconds", type=int, help="for each target")
    parser.add_argument("--replay", type=Path, help="run this input of one target, and no more")
    options = parser.parse_intermixed_args()
    build, names = options.build.resolve(), options.targets or list(TARGETS)
    if set(names) - set(TARGETS) or (options.replay and len(names) > 1):
        parser.error(f"name a target: {' '.join(TARGETS)}")
    if options.replay:
        replayed = str(options.replay.resolve())
        return run_fuzzer(build, names[0], build / "runs/replay", "-close_fd_mask=1", replayed)
    return any([fuzz(build, name, options.seconds or TARGETS[name].seconds) for name in names])


if __name__ == "__main__":
    sys.exit(main())
