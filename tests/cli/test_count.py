"""`count` and pt.count on recordings, against their truth and against `script`."""

from collections import Counter

import pytest
from support import tool

RAW = tool.recorded("6.12", "syscalls-raw.data")
NAMED = tool.recorded("6.12", "syscalls-named.data")
KMEM = tool.recorded("6.12", "kmem.data")
ENTER, EXIT = "raw_syscalls:sys_enter", "raw_syscalls:sys_exit"


def counts(recording: tool.Recorded, words: str, *more: str) -> list[tool.Row]:
    return tool.table("counts", "count", *recording.args, *words.split(), *more)


def events(recording: tool.Recorded, name: str) -> list[tool.Row]:
    return tool.report("script", *recording.args, "-e", name).json_lines()


@pytest.mark.parametrize("kernel", tool.KERNELS)
def test_system_calls_by_name(kernel: str) -> None:
    rows = counts(tool.recorded(kernel, RAW.path.name), f"-e {ENTER} --by comm,id.syscall")
    assert rows[:2] == [
        {"comm": "sysc", "id": "getppid", "count": 1000},
        {"comm": "sysc", "id": "pwrite64", "count": 250},
    ]


def test_several_events_add_a_key_and_may_lack_a_field() -> None:
    rows = counts(NAMED, "-e syscalls:sys_enter_p*,*enter_getppid,*enter_pwrite64 --by count")
    assert rows == [
        {"event": "syscalls:sys_enter_getppid", "args.count": None, "count": 1000},
        {"event": "syscalls:sys_enter_pwrite64", "args.count": 123, "count": 250},
    ]


def test_without_options_each_event_is_a_row() -> None:
    assert {row["event"]: row["count"] for row in counts(RAW, "")} == {ENTER: 1339, EXIT: 1339}


def test_a_sum_of_an_element() -> None:
    rows = counts(RAW, f"-e {ENTER} --by args[3] --sum args[2] --filter", "id == 18")
    assert rows == [{"args[3]": 0, "count": 250, "sum": 250 * 123}]


def test_a_histogram_has_negative_buckets() -> None:
    rows = counts(RAW, f"-e {EXIT} --by comm --hist ret --filter", "id == 257")
    used = {(row["low"], row["high"]): row["count"] for row in rows if row["count"]}
    assert used[-2, -1] == 45 and sum(used.values()) == 47


def test_the_payload_and_the_task_each_have_a_pid() -> None:
    sched, name = tool.recorded("6.12", "sched-chain.data"), "sched:sched_waking"
    expected = Counter((e["pid"], e["args"]["pid"], e["args"]["comm"]) for e in events(sched, name))
    rows = counts(sched, f"-e {name} --by pid,args.pid,args.comm")
    assert {(r["pid"], r["args.pid"], r["args.comm"]): r["count"] for r in rows} == expected


def test_call_sites_are_symbols() -> None:
    rows = counts(KMEM, "-e kmem:kmalloc --by call_site --sum bytes_req")
    assert all("+0x" in row["call_site"] for row in rows)
    requested = sum(event["args"]["bytes_req"] for event in events(KMEM, "kmem:kmalloc"))
    assert sum(row["sum"] for row in rows) == requested


def test_derived_events() -> None:
    result = tool.report("count", *RAW.args, *"-e syscall.call --by name --sum duration".split())
    sleeps = tool.keyed(result.table("counts"), "name")["clock_nanosleep"]
    assert sleeps["count"] == 5
    assert 5 * 20e6 < sleeps["sum_ns"] <= int(RAW.truth()[0]["slept_ns"])


def test_each_event_is_in_its_interval() -> None:
    times = [event["time_ns"] for event in events(RAW, "*")]
    step = 10_000_000
    ends = Counter(min(t + step - (t - times[0]) % step, times[-1]) for t in times)
    found: Counter[int] = Counter()
    for row in counts(RAW, "--interval 10ms"):
        found[row["time_ns"]] += row["count"]
    assert found == ends


@pytest.mark.parametrize(
    "words, status, message",
    [
        ("--by nope", 1, "it has id, args"),
        ("--by args", 2, "name an element, as in args[0]"),
        ("--by args[6]", 2, "has only 6 elements"),
        ("--by id[0]", 2, "is not an array"),
        ("--by args[", 2, "is no key or field"),
        ("--by comm,,pid", 2, "is no key or field"),
        ("--by pid,pid", 2, "twice"),
        ("--by a,b,c,d,e,f,g,h,i", 2, "at most 8 keys"),
        ("--sum id --hist id", 2, "not both"),
        ("--filter nope==1", 2, "there is no field 'nope'"),
        ("--interval 0", 2, "--interval"),
        ("--max-keys 0", 2, "--max-keys"),
        ("--way kernel", 1, "the input is a recording"),
    ],
)
def test_mistakes(words: str, status: int, message: str) -> None:
    result = tool.run("count", *RAW.args, "-e", ENTER, *words.split(), status=status)
    assert message in result.stderr and not result.stdout


def test_a_script_counts() -> None:
    script = f"""pt.count{{ event = {{ "{ENTER}" }}, by = {{ "comm", "id" }}, sum = "args[2]",
                            filter = "id == 18", name = "writes" }}"""
    rows = tool.table("writes", "run", "--eval", script, *RAW.args)
    assert rows == [{"comm": "sysc", "id": 18, "count": 250, "sum": 250 * 123}]


def test_a_script_takes_the_rows_before_its_end() -> None:
    script = f"""local errors = {{}}
        pt.count{{ "{EXIT}", by = "ret", filter = "id == 257 && ret < 0",
                   each = function(row) errors[pt.errno_name(row.ret)] = row.count end }}
        pt.on_end(function() print(errors.ENOENT) end)"""
    assert tool.run("run", "--eval", script, *RAW.args).lines == ["45"]


@pytest.mark.parametrize(
    "settings, message",
    [
        ("by = 'comm'", "needs an event"),
        (f"'{ENTER}', key = 'comm'", "unknown setting 'key'"),
        (f"'{ENTER}', way = 'fast'", "one of auto, kernel, ring"),
        (f"'{ENTER}', each = function() error('oops') end", "oops"),
    ],
)
def test_mistakes_in_a_script(settings: str, message: str) -> None:
    result = tool.run("run", "--eval", f"pt.count{{ {settings} }}", *RAW.args, status=1)
    assert message in result.stderr
