"""Fixtures for every test."""

import pytest

pytest.register_assert_rewrite("support")

from support import tool  # noqa: E402


@pytest.fixture(params=tool.KERNELS)
def kernel(request: pytest.FixtureRequest) -> str:
    """Runs a test once for each kernel in tests/recordings."""
    return str(request.param)
