"""Fixtures for every test."""

import os
from collections.abc import Iterator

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
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        yield
