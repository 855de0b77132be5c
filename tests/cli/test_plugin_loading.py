"""Plugins built out of tree, derived events, and several handlers in one pass."""

from collections import Counter
from pathlib import Path

import pytest
from support import tool
from support.scenes import busy_machine
from support.synth import Recording, Task

COUNTER = """
#include <ptrace/plugin.h>

static void count(void *counts, const pt_event *event)
{
    pt_add(counts, PT_VALUES(PT_NAME(event->task->comm)), 1);
}

static void start(pt_run *run, void *state)
{
    pt_result *counts = pt_counts(run, "seen", .keys = PT_COLUMNS({"comm"}));
    pt_on(run, pt_option_text(run, "watch"), count, counts);
}

PT_PLUGIN(.name = "counter", .summary = "Counts events by command", .start = start,
          .options = PT_OPTIONS({"watch", PT_OPTION_TEXT, "what to count", "EVENT", "cpu-clock"}));
"""

# Publishes OUTPUT for each INPUT: the time since the last, and how many there have been.
RELAY = """
#include <ptrace/plugin.h>

struct step { pt_interval interval; int64_t number; };
struct relay { pt_run *run; const pt_type *type; uint64_t last; int64_t count; };

static void relay(void *state, const pt_event *event)
{
    struct relay *self = state;
    struct step step = {{self->last, event->time - self->last}, ++self->count};
    self->last = event->time;
    pt_publish(self->run, self->type, event->task, event->cpu, NULL, &step.interval);
}

static void start(pt_run *run, void *state)
{
    struct relay *self = state;
    *self = (struct relay){run, pt_demand_for(run, OUTPUT).type};
    pt_on(run, INPUT, relay, self, .all = true);
}

PT_PLUGIN(.name = "relay-" OUTPUT, .summary = "Relays", .state_size = sizeof(struct relay),
          .start = start,
          .publishes = PT_PUBLISHES({OUTPUT, "A step",
                                     PT_FIELDS(PT_FIELD(struct step, number, PT_FIELD_INT)),
                                     PT_STRINGS(INPUT)}));
"""


@pytest.fixture
def samples(tmp_path: Path) -> Path:
    rec = Recording()
    for time, task in [(1000, Task(1, "one")), (3000, Task(2, "two")), (7000, Task(2, "two"))]:
        rec.sample(time, 0, task)
    return rec.write(tmp_path)


@pytest.fixture
def counter(tmp_path: Path) -> Path:
    return tool.compile_plugin(tmp_path / "counter.so", COUNTER)


def relay(directory: Path, source: str, published: str) -> Path:
    names = f'-DINPUT="{source}"', f'-DOUTPUT="{published}"'
    return tool.compile_plugin(directory / f"{published}.so", RELAY, *names)


def counts(rows: list[tool.Row]) -> dict[str, int]:
    return {row["comm"]: row["count"] for row in rows}


@pytest.mark.parametrize("name", ["./counter.so", "counter.so"])
def test_a_plugin_loads(samples: Path, counter: Path, name: str) -> None:
    assert counts(tool.table("seen", "run", name, cwd=counter.parent)) == {"one": 1, "two": 2}


def test_help_comes_from_the_plugin(counter: Path) -> None:
    text = tool.run("run", counter, "--help").stdout
    assert "Counts events by command" in text and "--watch" in text


def test_another_abi_version_is_refused(samples: Path) -> None:
    source = COUNTER.replace(
        "PT_PLUGIN", "#undef PT_ABI_VERSION\n#define PT_ABI_VERSION 987\nPT_PLUGIN"
    )
    plugin = tool.compile_plugin(samples.parent / "future.so", source)
    message = tool.run("run", plugin, "-i", samples, status=1).stderr
    assert "future.so" in message and "987" in message


def test_what_is_no_plugin_is_refused(samples: Path) -> None:
    library = tool.compile_plugin(samples.parent / "library.so", "int answer = 42;")
    assert "PT_PLUGIN" in tool.run("run", library, "-i", samples, status=1).stderr
    library.write_text("not ELF")
    assert "library.so" in tool.run("run", library, "-i", samples, status=1).stderr


@pytest.mark.parametrize("publisher_first", [True, False])
def test_lua_reads_a_plugins_derived_event(samples: Path, publisher_first: bool) -> None:
    script = """require("ptrace").on("my.step", function(e, args)
        print(e.comm, args.start, args.duration, args.number) end)"""
    publisher = relay(samples.parent, "cpu-clock", "my.step")
    handlers: list[tool.Argument] = ["--eval", script]
    handlers.insert(0 if publisher_first else 2, publisher)
    lines = tool.run("run", *handlers, "-i", samples).lines
    assert lines[:3] == ["one\t0\t1000\t1", "two\t1000\t2000\t2", "two\t3000\t4000\t3"]


def test_derived_events_chain(samples: Path, counter: Path) -> None:
    first = relay(samples.parent, "cpu-clock", "my.first")
    second = relay(samples.parent, "my.first", "my.second")
    report = tool.report("run", first, counter, "--watch", "my.second", second, "-i", samples)
    [rows] = report.json()["tables"].values()
    assert counts(rows) == {"one": 1, "two": 2}


def test_a_cycle_fails_at_the_start(samples: Path, counter: Path) -> None:
    hen, egg = relay(samples.parent, "my.egg", "my.hen"), relay(samples.parent, "my.hen", "my.egg")
    result = tool.run("run", hen, egg, counter, "--watch", "my.egg", "-i", samples, status=1)
    assert "cycle" in result.stderr and not result.stdout


def test_handlers_share_one_pass(counter: Path) -> None:
    rec = Recording()
    expected = Counter({comm: count for comm, (count, _) in busy_machine(rec).items()})
    handlers: list[tool.Argument] = ["sched.latency", counter, "--watch", "sched.wait"]
    handlers += ["sched-latency.lua"]
    report = tool.report("run", *handlers, "-i", "-", stdin=rec.to_bytes("pipe"))
    assert counts(report.table("sched.latency.latency")) == expected
    assert counts(report.table("sched-latency.latency")) == expected
    still_open = Counter(row["comm"] for row in report.table("sched.latency.open_waits"))
    assert counts(report.table("counter.seen")) == expected + still_open
