"""What the fuzzer has found, and a few seeded mutations for each of its targets."""

import random
from pathlib import Path

import pytest
from fuzz import seeds
from fuzz.extremes import with_extremes
from fuzz.targets import TARGETS, furnish
from support import tool
from support.perfdata import u64

FOUND = sorted(tool.ROOT.glob("tests/fuzz/found/*/*"))
# tests/unit has the others, which no command reaches without the running kernel.
THROUGH_COMMANDS = [name for name, target in TARGETS.items() if target.commands]


def run(folder: Path, name: str, data: bytes, command: str) -> tool.Result:
    """Does what tests/fuzz/fuzzer.c does with an input."""
    packed = seeds.profile().to_bytes() + seeds.symbol_section(data) if name == "symbols" else data
    (folder / TARGETS[name].file).write_bytes(packed)
    argument = tool.decode(data.partition(b"\0")[0])
    words = [argument if word == "@" else word for word in command.split()]
    refusals = (1, 2, 3) if "@" in command else (1, 3)
    result = tool.run("run", *words, cwd=folder, status=(0, *refusals), timeout=10)
    assert result.status == 0 or "ptrace: " in result.stderr
    return result


def mutated(data: bytes, rng: random.Random) -> bytes:
    result = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        extreme = rng.choice([0, 1, -1, 2**31, 2**32 - 1, 2**63, len(data)])
        patch = rng.choice([rng.randbytes(1), u64(extreme)[:4], u64(extreme), b"%d" % extreme])
        at = rng.randrange(len(data) // len(patch) + 1) * len(patch)
        result[at : at + len(patch)] = patch
    return bytes(result)


@pytest.mark.parametrize("name", THROUGH_COMMANDS)
def test_mutations_neither_crash_nor_hang(tmp_path: Path, name: str) -> None:
    furnish(tmp_path)
    rng, originals = random.Random(name), list(TARGETS[name].seeds())
    commands = TARGETS[name].command_lines()
    assert run(tmp_path, name, originals[0], commands[0]).status == 0
    for command in commands * (1 + 30 // len(commands)):
        run(tmp_path, name, mutated(rng.choice(originals), rng), command)


@pytest.mark.parametrize("path", FOUND, ids=[path.stem for path in FOUND])
def test_a_past_finding_stays_fixed(tmp_path: Path, path: Path) -> None:
    furnish(tmp_path)
    name, data = path.parent.name, seeds.read(path)
    for command in TARGETS[name].command_lines():
        run(tmp_path, name, data, command)


@pytest.mark.parametrize("command", TARGETS["perfdata"].command_lines())
def test_absurd_values_neither_crash_nor_hang(tmp_path: Path, command: str) -> None:
    furnish(tmp_path)
    rng, original = random.Random(command), seeds.busy().to_bytes()
    for _ in range(4):
        run(tmp_path, "perfdata", with_extremes(original, rng), command)
