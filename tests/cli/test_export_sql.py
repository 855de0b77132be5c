"""`export` to SQLite and PostgreSQL. Most tests run on both."""

import json
import re
import sqlite3
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from support import postgres, tool
from support.synth import Recording, Task

Query = Callable[[str], list[tool.Row]]
Load = Callable[..., Query]

APP = Task(10, "app")
HOT, WAKERS, CALLS = re.findall(
    r"```sql\n(.*?);\n```", (tool.ROOT / "docs/export.md").read_text(), re.S
)


@pytest.fixture(scope="module")
def server() -> Iterator[postgres.Database]:
    if not postgres.PROGRAMS:
        pytest.skip("PostgreSQL is not installed")
    with postgres.server() as running:
        yield running


@pytest.fixture
def fleet(server: postgres.Database) -> postgres.Database:
    name = f"fleet_{uuid.uuid4().hex}"
    server.psql(f"CREATE DATABASE {name}".encode())
    return postgres.Database(server.socket, name)


def script(*arguments: tool.Argument) -> bytes:
    return tool.run("export", "--to", "postgres", *arguments).raw


def ask_postgres(database: postgres.Database, query: str) -> list[tool.Row]:
    answer = database.psql(f"SELECT row_to_json(q) FROM ({query}) q".encode())
    return [json.loads(line) for line in answer.stdout.splitlines()]


def ask_sqlite(path: Path, query: str) -> list[tool.Row]:
    with closing(sqlite3.connect(path)) as database:
        database.row_factory = sqlite3.Row
        return [dict(row) for row in database.execute(query)]


@pytest.fixture(params=["sqlite", "postgres"])
def load(request: pytest.FixtureRequest, tmp_path: Path) -> Load:
    def into_sqlite(*arguments: tool.Argument) -> Query:
        tool.run("export", "-o", tmp_path / "out.db", *arguments)
        return lambda query: ask_sqlite(tmp_path / "out.db", query)

    def into_postgres(*arguments: tool.Argument) -> Query:
        database = request.getfixturevalue("fleet")
        database.psql(script(*arguments))
        return lambda query: ask_postgres(database, query)

    return into_sqlite if request.param == "sqlite" else into_postgres


def test_the_manuals_hot_functions(load: Load) -> None:
    heavy, light = load(*tool.recorded("6.1", "cpu-fp.data").args)(HOT)[:2]
    assert (heavy["symbol"], light["symbol"]) == ("leaf_heavy", "leaf_light")
    assert 2.7 < heavy["samples"] / light["samples"] < 3.2


def test_the_manuals_wakers(load: Load) -> None:
    rows = load(*tool.recorded("6.1", "offcpu-chain.data").args)(WAKERS)
    wakeups = {(row["waker"], row["woken"]): row["wakeups"] for row in rows}
    assert 10 <= wakeups["backend", "frontend"] <= 12


def test_the_manuals_system_calls(load: Load) -> None:
    query = load("-e", "syscall.call", *tool.recorded("6.1", "syscalls-raw.data").args)
    calls = tool.keyed(query(CALLS), "name")
    assert (calls["getppid"]["calls"], calls["getppid"]["hostname"]) == (1000, "guest")
    assert calls["openat"]["errors"] == 37 + 8


def test_awkward_thread_names(load: Load) -> None:
    recorded = tool.recorded("6.1", "offcpu-names.data")
    query = load(*recorded.args)
    names = {(row["tid"], row["comm"]) for row in query("SELECT * FROM threads")}
    assert recorded.truth("thread")
    for thread in recorded.truth("thread"):
        name = bytes.fromhex(thread["comm_hex"]).decode(errors="backslashreplace")
        assert (int(thread["tid"]), name) in names


def test_hostile_names_and_wide_values(load: Load, tmp_path: Path) -> None:
    long, text = "f" * 70, "'\"); DROP TABLE tasks;\n\\.\n\\echo $$ :x\t\\N"
    fields = {"select": 1, "Key": 2, "key": 3, "cpu": 4, "xmin": 5, f"{long}a": 6, f"{long}b": 7}
    recording = Recording()
    recording.define(
        "app:put",
        "".join(f"int {name};" for name in fields)
        + "u64 big; s64 low; u64 pair[2]; __data_loc char[] text",
    )
    values: dict[str, int] = fields | {"big": 2**64 - 2, "low": -(2**63)}
    recording.event(2**62 + 1, 1, APP, "app:put", (), pair=[2**64 - 1, 1], text=text, **values)
    events = [
        "tasks",
        "Tasks",
        "threads",
        "pg_class",
        "sqlite_master",
        "a'\"$$\n\\q",
        long,
        long + "x",
    ]
    for number, event in enumerate(events, 1):
        recording.sample(number, 0, APP, event=event, period=number)
    query = load("-i", recording.write(tmp_path))

    (row,) = query('SELECT * FROM "app:put"')
    assert list(row.values())[7:14] == list(fields.values())
    assert (row["time_ns"], row["cpu"], row["cpu_"], row["select"]) == (2**62 + 1, 1, 4, 1)
    assert (row["big"] % 2**64, row["low"], row["text"]) == (2**64 - 2, -(2**63), text)
    assert json.loads(str(row["pair"])) == [2**64 - 1, 1]
    tables = tool.keyed(query("SELECT * FROM event_types"), "event")
    for number, event in enumerate(events, 1):
        assert query(f'SELECT period FROM "{tables[event]["table_name"]}"') == [{"period": number}]


def test_a_database_through_a_pipe(tmp_path: Path) -> None:
    recording = Recording()
    for time in range(1, 5001):
        recording.sample(time, 0, APP)
    result = tool.run(
        "export",
        "--to",
        "sqlite",
        "-i",
        "-",
        stdin=recording.to_bytes("pipe"),
        env={"TMPDIR": str(tmp_path)},
    )
    assert not list(tmp_path.iterdir())
    (tmp_path / "out").write_bytes(result.raw)
    assert ask_sqlite(tmp_path / "out", 'SELECT sum(time_ns) s FROM "cpu-clock"') == [
        {"s": 2500 * 5001}
    ]


def test_a_fleet_loads_at_once(fleet: postgres.Database, tmp_path: Path) -> None:
    scripts = []
    for host in range(6):
        recording = Recording()
        recording.define(
            "app:put", f"int only{host}; " + ("char key[4]" if host % 2 else "int key")
        )
        recording.event(
            1 + host, 0, APP, "app:put", (), key="7" if host % 2 else 7, **{f"only{host}": 1}
        )
        scripts.append(script("-i", recording.write(tmp_path)))
    with ThreadPoolExecutor(len(scripts)) as pool:
        ids = [int(process.stdout) for process in pool.map(fleet.psql, scripts)]
    rows = tool.keyed(ask_postgres(fleet, 'SELECT * FROM "app:put"'), "recording_id")
    for host, row in enumerate(rows[number] for number in ids):
        assert [other for other in range(6) if row[f"only{other}"]] == [host]
        keys = [value for name, value in row.items() if name.startswith("key") and value]
        assert keys == ["7" if host % 2 else 7]


def test_nothing_loads_twice_or_in_part(fleet: postgres.Database, tmp_path: Path) -> None:
    recording = Recording()
    for time in range(1, 40001):
        recording.sample(time, 0, APP)
    whole = script("-i", recording.write(tmp_path))
    assert whole.count(b"COPY") > 4  # more than one batch
    fleet.psql(whole[: whole.index(b"COMMIT;")])
    fleet.psql(whole)
    again = script("-i", recording.write(tmp_path / "copy", "pipe"), "--cpu", "0")
    assert b"already loaded" in fleet.psql(again, status=3).stderr
    assert ask_postgres(fleet, 'SELECT count(*) FROM "cpu-clock"') == [{"count": 40000}]
