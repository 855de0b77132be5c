"""Runs ptrace, or a process for it to attach to, beside a test, and ends it afterwards."""

import os
import select
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from . import tool, workloads

PATIENCE = 30

# Trace time starts to pass once the events are on.
ANNOUNCE = r"pt.every('10ms', function() said = said or io.stderr:write('tracing\n') end)"


@dataclass
class Background:
    process: "subprocess.Popen[bytes]"
    early_messages: str = ""

    @property
    def pid(self) -> int:
        return self.process.pid

    def line(self, stderr: bool = False) -> str:
        """The next line of its output."""
        pipe = self.process.stderr if stderr else self.process.stdout
        assert pipe
        line = b""
        while not line.endswith(b"\n"):
            assert select.select([pipe], [], [], PATIENCE)[0], "no output came"
            byte = os.read(pipe.fileno(), 1)
            assert byte, f"it ended early: {self.process.communicate()[1]!r}"
            line += byte
        return tool.decode(line)

    def read_until(self, last: str, stderr: bool = False) -> str:
        text = ""
        while (line := self.line(stderr)) != f"{last}\n":
            text += line
        return text

    def finish(self, stdin: bytes = b"") -> tool.Result:
        """Waits for it to exit with 0."""
        output, errors = self.process.communicate(stdin, PATIENCE)
        result = tool.Result(self.process.returncode, output, tool.decode(errors))
        assert result.status == 0 and not tool.SANITIZER_REPORT.search(result.stderr), result
        return result

    def interrupt(self) -> tool.Result:
        """Ctrl-C, which a terminal sends to the whole process group."""
        os.killpg(self.pid, signal.SIGINT)
        return self.finish()


@contextmanager
def started(*command: tool.Argument) -> Iterator[Background]:
    pipe = subprocess.PIPE
    words = [str(word) for word in command]
    with subprocess.Popen(
        words, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
    ) as process:
        try:
            yield Background(process)
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def tracing(*arguments: tool.Argument, before: tuple[str, ...] = ()) -> Iterator[Background]:
    """`ptrace run ARGUMENTS`, from the moment that its events are on."""
    with started(*before, tool.BINARY, "run", "--eval", ANNOUNCE, *arguments) as ptrace:
        ptrace.early_messages = ptrace.read_until("tracing", stderr=True)
        yield ptrace


@contextmanager
def crowd(early: int, late: int, calls: int) -> Iterator[tuple[Background, list[int]]]:
    """The waiting `crowd` workload and its threads so far. `finish(b"!")` lets it run."""
    with started(workloads.program("crowd"), early, late, calls) as process:
        yield process, [int(line["tid"]) for line in tool.truth(process.read_until("ready"))]
