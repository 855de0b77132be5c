"""Runs ptrace under caps on its memory and on the files that it writes, and measures its peak."""

import functools
import subprocess
from collections.abc import Collection

from . import tool

MB = 1 << 20


@functools.cache
def is_sanitized() -> bool:
    """A sanitizer reserves terabytes of addresses, and holds freed memory back."""
    return b"__asan_init" in tool.BINARY.read_bytes()


def run(
    *arguments: tool.Argument,
    status: int | Collection[int] = 0,
    memory: int = 512 * MB,
    file_size: int = 2048 * MB,
    stdin: bytes = b"",
) -> tool.Result:
    caps = [f"--fsize={file_size}", *[f"--as={memory}"] * (not is_sanitized())]
    return tool.run(*arguments, status=status, stdin=stdin, before=["prlimit", *caps])


def peak_mb(*arguments: tool.Argument, stdin: bytes | None = None) -> float:
    command = ["/usr/bin/time", "-f", "%M", *map(str, (tool.BINARY, *arguments))]
    process = subprocess.run(
        command, input=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True
    )
    return int(process.stderr.split()[-1]) / 1024
