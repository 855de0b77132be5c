"""Fixtures for every test."""

import os
from collections.abc import Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support import tool  # noqa: E402


@pytest.fixture(params=tool.KERNELS)
def kernel(request: pytest.FixtureRequest) -> str:
    """Runs a test once for each kernel in tests/recordings."""
    return str(request.param)


@pytest.fixture(autouse=True, scope="session")
def no_symbols_from_elsewhere(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    """Keeps the user's symbol servers and caches out of every test."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("DEBUGINFOD_") or name in ("PERF_BUILDID_DIR", "XDG_CACHE_HOME"):
                patch.delenv(name)
        patch.delenv("PTRACE_PATH", raising=False)
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture
def cgroup() -> Iterator[Path]:
    mounts = [line.split() for line in Path("/proc/self/mounts").read_text().splitlines()]
    folders = [mount[1] for mount in mounts if "perf_event" in mount[3].split(",")]
    folders += [mount[1] for mount in mounts if mount[2] == "cgroup2"]
    if not folders or not os.access(folders[0], os.W_OK):
        pytest.skip("cannot make a cgroup")
    path = Path(folders[0]) / f"ptrace-test-{os.getpid()}"
    path.mkdir()
    yield path
    path.rmdir()
