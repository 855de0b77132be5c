"""What a script sees of events, and what it can make of them."""

import re
from pathlib import Path

import pytest
from support import tool
from support.perfdata import u64
from support.synth import HARDIRQ, IDLE, SOFTIRQ, USUAL, Recording, Sample, Task

WORKER = Task(101, "worker", process=100)


def printed(path: Path, code: str, *arguments: tool.Argument) -> list[str]:
    """The lines that a script prints, with spaces between values."""
    result = tool.report("run", "--eval", code, "-i", path, *arguments)
    return result.stderr.replace("\t", " ").splitlines()


@pytest.fixture
def puts(tmp_path: Path) -> Path:
    """Keys 1, 2, 1 at 1, 2 and 5 ms; the second is another task's."""
    rec = Recording()
    rec.define("app:put", "int key; char tag[16]; unsigned long big")
    rec.event(1_000_000, 2, WORKER, "app:put", key=1, tag="a", big=2**64 - 2)
    rec.event(2_000_000, 0, Task(5, "other"), "app:put", key=2, tag="b", common_flags=HARDIRQ)
    rec.event(5_000_000, 2, WORKER, "app:put", key=1, tag="a", common_flags=SOFTIRQ)
    return rec.write(tmp_path)


def test_context_and_payload(puts: Path) -> None:
    code = """pt.on("app:*", function(e, a)
      print(e.name, e.time, e.cpu, e.pid, e.tid, e.comm, e.irq, e.stack, e.addr,
            a.key, a.tag, a.big)
    end)"""
    assert printed(puts, code) == [
        "app:put 1000000 2 100 101 worker false nil nil 1 a -2",
        "app:put 2000000 0 5 5 other hard nil nil 2 b 0",
        "app:put 5000000 2 100 101 worker soft nil nil 1 a 0",
    ]


def test_pairs_copy_and_stop(puts: Path) -> None:
    code = """pt.on("app:put", function(e, args)
      for name, value in pairs(args) do print(name, value) end
      kept, kept_args = e:copy()
      print(e)
      pt.stop()
    end)
    pt.on_end(function() print(kept.comm, kept.args.key, kept_args.tag) end)"""
    *fields, text, kept = printed(puts, code)
    assert fields == ["key 1", "tag a", "big -2"]
    assert text.startswith("worker 101 [002] 0.001000: app:put: ")
    assert kept == "worker 1 a"


def test_sample_extras(tmp_path: Path) -> None:
    rec = Recording(sample_type=USUAL | Sample.ADDR)
    rec.sample(10, 0, WORKER, ip=0x1234, period=7, fields={Sample.ADDR: u64(0xF00)})
    code = "pt.on('*', function(e) print(pt.hex(e.ip), e.period, pt.hex(e.addr), e.weight) end)"
    assert printed(rec.write(tmp_path), code) == ["0x1234 7 0xf00 nil"]


def test_arrays_and_helpers(tmp_path: Path) -> None:
    rec = Recording()
    rec.event(10, 0, WORKER, "raw_syscalls:sys_enter", id=257, args=[1, 2, 3, 4, 5, 6])
    rec.switch(20, 0, WORKER, IDLE, state="D")
    code = """pt.on("raw_syscalls:*", function(e, a)
      print(table.concat(a.args, ","), pt.errno_name(-2), pt.task(101).pid, pt.task(9), pt.now())
      print(pt.duration(1250000), pt.bytes(4096), pt.time(12000345678), pt.hex(-1), pt.hex(nil))
    end)
    pt.on("sched:sched_switch", function(e, a) print(pt.task_state(a.prev_state)) end)"""
    assert printed(rec.write(tmp_path), code) == [
        "1,2,3,4,5,6 ENOENT 100 nil 10",
        "1.25 ms 4.00 KiB 12.000345 0xffffffffffffffff nil",
        "D",
    ]


def test_subscription_settings(puts: Path) -> None:
    code = """print(pt.has "app:put", pt.has("app:put", "no"),
      pt.on("no:no", print, { optional = true }))
    pt.on("app:put", function(e) print(e.tid, e.selected) end, { all = true, filter = "key == 2" })
    pt.on("app:put", function(e) print(e.tid) end)"""
    assert printed(puts, code, "--tid", 101) == ["true false false", "101", "5 false", "101"]
    assert (
        "no:no" in tool.run("run", "--eval", "pt.on('no:no', print)", "-i", puts, status=1).stderr
    )


def test_ticks_follow_trace_time(puts: Path) -> None:
    code = "pt.on('app:put', function(e) print(e.time) end) pt.every('1500us', print)"
    assert printed(puts, code) == ["1000000", "2000000", "2500000", "4000000", "5000000"]


def test_many_names_stay_apart(tmp_path: Path) -> None:
    rec = Recording()
    for n in range(4000):
        rec.waking(n + 1, 0, Task(10 + n % 2000, f"t{n % 2000}"))
    code = """local c = pt.counts("c", { keys = { "comm" } })
    pt.on("sched:sched_waking", function(e, a)
      c:add(a.comm); c:add(pt.task(a.pid).comm); collectgarbage "step"
    end)"""
    rows = tool.table("c", "run", "--eval", code, "-i", rec.write(tmp_path))
    assert {row["comm"]: row["count"] for row in rows} == {f"t{n}": 4 for n in range(2000)}


def test_span_keys_and_values(puts: Path) -> None:
    code = """local s, two = pt.spans(), pt.spans { keys = 2 }
    s:open(1, 5, "old"); s:open(1, 10, { "new" }); s:open("1", 20, 7); s:open({ 1, "x" }, 30)
    print(#s:list(), s:peek("1"))
    local duration, value = s:close(1.0, 50)
    print(duration, value[1], s:close(1, 50), s:close({ "x", 1 }, 50), s:close({ 1, "x" }, 50))
    s:cancel("1"); two:open(1, 2, 10, false); two:open(2, 1, 20)
    print(#s:list(), two:close(1, 2, 15))
    print(table.unpack(two:list()[1].key))"""
    assert printed(puts, code) == ["3 20 7", "40 new nil nil 20", "0 5 false", "2 1"]


def test_lost_events_void_open_spans(tmp_path: Path) -> None:
    rec = Recording()
    rec.waking(100, 0, WORKER)
    rec.lost(200, 0, 9)
    rec.switch(300, 0, IDLE, WORKER)
    rec.waking(400, 0, WORKER)
    rec.switch(450, 1, IDLE, WORKER)
    code = """local s = pt.spans()
    pt.on_gap(function(gap) print(gap.kind, gap.cpu, gap.lost) end)
    pt.on("sched:sched_waking", function(e, a) s:open(a.pid, e.time) end)
    pt.on("sched:sched_switch", function(e, a) print(s:close(a.next_pid, e.time)) end)"""
    result = tool.report("run", "--eval", code, "-i", rec.write(tmp_path))
    assert result.stderr.splitlines()[:3] == ["lost\t0\t9", "nil", "50"]
    assert result.quality["discarded_intervals"] == 1


def test_results(puts: Path) -> None:
    code = """local c = pt.counts("c", { keys = { "tag", { "at", "hex" } }, sums = { "keys" } })
    local s = pt.stats("s", { unit = "ns", sort = "max" })
    local t = pt.table("t", { columns = { { "when", "time" }, "tag" }, sort = "when", keep = 2 })
    pt.on("app:put", function(e, a)
      c:add(a.tag, a.key == 1 and 255 or nil, nil, a.key); s:add(e.time)
      t:add { when = e.time, tag = a.tag }
    end)
    pt.on_end(function() pt.table("late", { columns = { "x" } }):add(0.5) end)"""
    result = tool.report("run", "--eval", code, "-i", puts)
    assert result.table("c") == [
        {"tag": "a", "at": "0xff", "count": 2, "keys": 2},
        {"tag": "b", "at": None, "count": 1, "keys": 2},
    ]
    (stats,) = result.table("s")
    assert (stats["count"], stats["total_ns"], stats["max_ns"]) == (3, 8_000_000, 5_000_000)
    assert result.table("t") == [{"when_ns": 5000000, "tag": "a"}, {"when_ns": 2000000, "tag": "b"}]
    assert result.table("late") == [{"x": 0.5}]


def test_flush_empties_a_result(puts: Path) -> None:
    code = """local c = pt.counts("c", { keys = { "tag" } })
    pt.on("app:put", function(e, a) c:add(a.tag) end)
    pt.every("3ms", function() c:flush() end)"""
    rows = tool.table("c", "run", "--eval", code, "-i", puts)
    assert sorted((row["tag"], row["count"]) for row in rows) == [("a", 1), ("a", 1), ("b", 1)]


def test_stacks(kernel: str) -> None:
    recording = tool.recorded(kernel, "cpu-fp.data")
    code = """local s, seen = pt.stacks("s", { keys = { "comm" } }), {}
    pt.on("*", function(e)
      s:add(e.comm, e.stack, e.period)
      if e.stack[1].symbol == "leaf_heavy" then seen[e.stack] = pt.symbol(e.ip) end
    end)
    pt.on_end(function()
      local stack, leaf = next(seen)
      io.stderr:write(("%s %s %s %s"):format(stack, leaf, stack[1].kernel, stack[#stack + 1]))
    end)"""
    result = tool.run("run", "--eval", code, *recording.args)
    assert re.search(r"main;run_outer;(run_middle;)?leaf_heavy leaf_heavy false nil", result.stderr)
    assert set(tool.run("collapse", *recording.args).lines) <= set(result.lines)


def test_sched_latency_script_agrees_with_the_plugin(kernel: str) -> None:
    args = tool.recorded(kernel, "sched-spin.data").args
    result = tool.report("run", "sched-latency.lua", "--worst", 3, *args)
    latency = tool.table("latency", "sched", "latency", *args)
    assert result.table("latency") == latency
    assert sum(row["count"] for row in result.table("histogram")) == sum(
        r["count"] for r in latency
    )
    assert len(result.table("worst")) == 3
    assert result.table("worst")[0]["wait_ns"] == max(row["max_ns"] for row in latency)


def test_every_field_of_a_wide_event_is_found(tmp_path: Path) -> None:
    names = ["a_name_that_is_too_long_for_lua_to_intern_it", *(f"f{n}" for n in range(150))]
    rec = Recording()
    rec.define("app:wide", "; ".join(f"int {name}" for name in names))
    rec.event(10, 0, WORKER, "app:wide", (), **{name: n for n, name in enumerate(names)})
    reads = " ".join(f"print(args.{name})" for name in names)
    code = f"pt.on('app:wide', function(e, args) {reads} end)"
    assert printed(rec.write(tmp_path), code) == [str(n) for n in range(len(names))]


@pytest.mark.parametrize("kernel", tool.KERNELS)
def test_fields_of_a_sleep(kernel: str) -> None:
    recorded = tool.recorded(kernel, "offcpu-chain.data")
    code = """pt.on("sched.sleep", function(e, a)
      if a.open or a.duration < 45e6 then return end
      local inside = tostring(e.stack):match("do_nanosleep") or tostring(e.stack):match("pipe_read")
      print(e.comm, a.state, a.cause, a.waker_comm, a.by_interrupt, inside, #a.waker_stack > 0)
    end)"""
    lines = printed(recorded.path, code, *recorded.symbols)
    assert lines.count("backend S timer nil true do_nanosleep true") == 10
    assert lines.count("frontend S task backend false pipe_read true") == 10
