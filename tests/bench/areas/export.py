"""A profile as an SQLite database."""

import sqlite3
from contextlib import closing
from pathlib import Path

from ..inputs import DIRECTORY, PROFILE
from ..measure import INPUT, Answers, Row, require_same

SCRIPT = "/usr/lib/perf-core/scripts/python/export-to-sqlite.py"
PEER_DATABASE = DIRECTORY / "peer.db"
# The script refuses to replace a database, and keeps stacks only with both of these words.
PEER = f'rm -f "$1" && perf script -i "$0" -s {SCRIPT} "$1" all calls callchains'


def ask(path: Path, query: str) -> dict[int, int]:
    with closing(sqlite3.connect(path)) as database:
        return dict(database.execute(query))


def check(answers: Answers) -> str:
    ours = ask(answers.ours, 'SELECT ip, count(*) FROM "cpu-clock" GROUP BY ip')
    require_same(ours, ask(PEER_DATABASE, "SELECT ip, count(*) FROM samples WHERE id GROUP BY ip"))
    return f"same samples at {len(ours):,} addresses"


ROWS = [
    Row(
        "`export --to sqlite`",
        "`export-to-sqlite.py`",
        PROFILE,
        ["export", "--to", "sqlite"],
        ["sh", "-c", PEER, INPUT, PEER_DATABASE],
        check,
        10,
    )
]
