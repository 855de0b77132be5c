"""What a user without privileges can do, and is told; and `doctor`."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest
from support import tool
from support.live import needs_tracing

pytestmark = needs_tracing

NOBODY = 65534


@pytest.fixture(scope="module")
def binary() -> Iterator[Path]:
    """A copy of ptrace that any user can reach."""
    if Path("/proc/sys/kernel/perf_event_paranoid").read_text().strip() != "2":
        pytest.skip("kernel.perf_event_paranoid is not the kernel's default, 2")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(shutil.copy(tool.BINARY, folder))


def as_nobody(binary: Path, *words: str, status: int = 0) -> str:
    process = subprocess.run(
        [str(binary), *words],
        user=NOBODY,
        group=NOBODY,
        extra_groups=[],
        cwd=binary.parent,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=30,
    )
    assert process.returncode == status, process.stdout
    assert not tool.SANITIZER_REPORT.search(process.stdout)
    return process.stdout


def test_counts_own_command(binary: Path) -> None:
    lines = as_nobody(binary, "stat", "-x,", "sleep", "0.01").splitlines()
    counts = {line.split(",")[2]: line.split(",")[0] for line in lines}
    assert int(counts["page-faults:u"]) > 0
    assert counts["context-switches:u"] == "<not counted>"


def test_counts_by_key_without_bpf(binary: Path) -> None:
    assert "\ntrue " in as_nobody(binary, *"count -e page-faults --by comm -- true".split())


def test_profiles_own_command(binary: Path) -> None:
    busy = ["sha256sum", "/dev/zero"]
    assert "sha256sum" in as_nobody(
        binary, "top", "--by", "comm", "--duration", "300ms", "--", *busy
    )


@pytest.mark.parametrize(
    "words, cure",
    [
        ("stat -a true", "sysctl kernel.perf_event_paranoid=0"),
        ("stat -p 1 true", "another user's"),
    ],
)
def test_refusals_name_the_cure(binary: Path, words: str, cure: str) -> None:
    assert cure in as_nobody(binary, *words.split(), status=1)


def test_doctor_without_privileges(binary: Path) -> None:
    report = as_nobody(binary, "doctor")
    assert "ok  counting and profiling your own commands" in report
    assert "no  every task (-a)\n        kernel.perf_event_paranoid is 2" in report
    assert "no  kernel symbols" in report


def test_doctor_as_root() -> None:
    assert "ok  every task (-a)" in tool.run("doctor").stdout
