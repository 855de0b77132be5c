"""Runs each cmocka program of the build under test, so that one report covers every test."""

import subprocess
from pathlib import Path

import pytest
from support import tool

PROGRAMS = sorted(source.stem for source in Path(__file__).parent.glob("*_test.c"))


@pytest.mark.parametrize("name", PROGRAMS)
def test_program(name: str) -> None:
    program = tool.BINARY.parent / "tests/unit" / name
    subprocess.run([program], cwd=tool.ROOT, check=True, timeout=120)
