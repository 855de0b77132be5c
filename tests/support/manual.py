"""Finds the examples in the project's Markdown files: blocks of commands, of Lua and of C."""

import re
import shlex
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from support import tool

BLOCK = re.compile(
    r"^ *```(?P<language>\w*)\n(?P<fenced>.*?)^ *```$|(?<=\n\n)(?P<indented>(?: {4}[^\n]*\n)+)",
    re.MULTILINE | re.DOTALL,
)
SEPARATORS = ("|", "&&", "||", ";", "&")


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    language: str  # "sh" where the page names none
    text: str

    def __str__(self) -> str:
        return f"{self.page.relative_to(tool.ROOT)}:{self.line}"

    @property
    def file_name(self) -> str | None:
        """The name that a first line such as `-- mine.lua` or `/* mine.c: ...` gives it."""
        named = re.match(r"(?:--|/\*) ([\w-]+\.(?:lua|c))\b", self.text)
        return named[1] if named else None


@dataclass(frozen=True)
class Command:
    words: list[str]  # without sudo, variables and redirections
    variables: dict[str, str]
    piped: bool  # it reads what the command before it wrote
    output: str | None  # the file after >


def pages() -> list[Path]:
    folders = ("core", "docs", "formats", "plugins", "scripts", "tests")
    nested = (page for folder in folders for page in (tool.ROOT / folder).rglob("*.md"))
    return sorted([*tool.ROOT.glob("*.md"), *nested])


def blocks(page: Path) -> list[Block]:
    text = page.read_text()
    return [
        Block(
            page,
            text.count("\n", 0, found.start()) + 1,
            found["language"] or "sh",
            textwrap.dedent(found["fenced"] or found["indented"] or ""),
        )
        for found in BLOCK.finditer(text)
    ]


def command_of(words: list[str], piped: bool) -> Command:
    variables, output = {}, None
    while words and (words[0] in ("$", "sudo") or re.match(r"[A-Z_]+=", words[0])):
        name, is_variable, value = words.pop(0).partition("=")
        if is_variable:
            variables[name] = value
    if ">" in words:
        words, output = words[: words.index(">")], words[words.index(">") + 1]
    return Command(words, variables, piped, output)


def commands(block: Block) -> Iterator[Command]:
    """The simple commands of a block, whose operators must stand between spaces."""
    pending = ""
    for line in block.text.replace("\\\n", " ").splitlines(keepends=True):
        try:
            words, pending = shlex.split(pending + line, comments=True), ""
        except ValueError:  # a quotation goes on in the next line
            pending += line
            continue
        start, piped = 0, False
        for end, word in enumerate([*words, ";"]):
            if word in SEPARATORS:
                if (command := command_of(words[start:end], piped)).words:
                    yield command
                start, piped = end + 1, word == "|"
    assert "ptrace" not in pending, f"{block}: a quotation is not closed"


def is_example(block: Block) -> bool:
    if block.language in ("sh", "shell", "bash", "console"):
        return any(command.words[0] in ("ptrace", "build/ptrace") for command in commands(block))
    return block.language in ("lua", "c")
