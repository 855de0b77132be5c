"""Usage: tally.py REPORT.xml...

Sums pytest's JUnit reports into one line. A report that is missing counts as a failure.
"""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    return "failed" if tags & {"failure", "error"} else "skipped" if "skipped" in tags else "passed"


def main() -> int:
    counts: Counter[str] = Counter()
    for report in map(Path, sys.argv[1:]):
        cases = list(ElementTree.parse(report).iter("testcase")) if report.exists() else []
        counts.update([outcome(case) for case in cases] or ["failed"])
    print(", ".join(f"{counts[name]} {name}" for name in ("passed", "failed", "skipped")))
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
