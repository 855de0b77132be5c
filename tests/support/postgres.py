"""A PostgreSQL server of the test's own, on a Unix socket in a scratch folder."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROGRAMS = max(
    (path.parent for path in Path("/usr/lib/postgresql").glob("*/bin/initdb")), default=None
)
NOBODY = 65534
ENVIRONMENT = {"PATH": f"{PROGRAMS}:{os.defpath}", "PGCLIENTENCODING": "UTF8"}


@dataclass(frozen=True)
class Database:
    socket: Path
    name: str = "postgres"

    def psql(self, script: bytes, status: int = 0) -> subprocess.CompletedProcess[bytes]:
        command = [
            "psql",
            "-XAtq",
            "-vON_ERROR_STOP=1",
            "-h",
            str(self.socket),
            "-U",
            "test",
            self.name,
        ]
        process = subprocess.run(
            command, input=script, capture_output=True, env=ENVIRONMENT, timeout=60
        )
        assert process.returncode == status, process.stderr
        return process


@contextmanager
def server() -> Iterator[Database]:
    with tempfile.TemporaryDirectory() as folder:
        user: dict[str, Any] = {}
        if os.geteuid() == 0:
            os.chown(folder, NOBODY, NOBODY)
            user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}

        def run(*command: str) -> None:
            subprocess.run(
                [*command, "-D", "data"], cwd=folder, env=ENVIRONMENT, check=True, **user
            )

        run(
            "initdb",
            "--no-sync",
            "--auth=trust",
            "--username=test",
            "--encoding=UTF8",
            "--locale=C",
        )
        try:
            run("pg_ctl", "start", "-l", "log", "-o", f"-F -k {folder} -c listen_addresses=''")
            yield Database(Path(folder))
        finally:
            run("pg_ctl", "stop", "-m", "immediate")
