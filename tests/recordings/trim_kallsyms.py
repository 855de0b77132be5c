#!/usr/bin/python3
"""Usage: trim_kallsyms.py FILE... < /proc/kallsyms > kallsyms

Keeps the symbols that hold an address found in the files (recordings, or perf's text, perhaps
compressed), their neighbours, which bound them, and the symbols that mark sections.
"""

import bisect
import re
import subprocess
import sys

MARKER = re.compile(r"_[se]?(init)?text|_[se]data|_end|__\w+_text_(start|end)|__(start|stop)_notes")
BINARY_ADDRESS = re.compile(rb"(?=(...[\x80-\xfe]\xff{4}))", re.DOTALL)
PRINTED_ADDRESS = re.compile(rb"f{8}[0-9a-f]{8}")


def addresses_in(path: str) -> set[int]:
    data = subprocess.check_output(
        ["zstd", "-dcq", path] if path.endswith(".zst") else ["cat", path]
    )
    binary = {int.from_bytes(found, "little") for found in BINARY_ADDRESS.findall(data)}
    return binary | {int(found, 16) for found in PRINTED_ADDRESS.findall(data)}


def main() -> None:
    symbols = [(int(line.split()[0], 16), line) for line in sys.stdin]
    starts = sorted({address for address, _ in symbols})
    wanted = {address for address, line in symbols if MARKER.fullmatch(line.split()[2])}
    kept = set()
    for address in wanted.union(*map(addresses_in, sys.argv[1:])):
        after = bisect.bisect_right(starts, address)
        kept.update(starts[max(after - 2, 0) : after + 1])
    sys.stdout.writelines(line for address, line in symbols if address in kept)


if __name__ == "__main__":
    main()
