"""A live analysis, whose memory must not grow with the number of events."""

from support import tool
from support.workloads import program

from ..inputs import DIRECTORY
from ..measure import Command, Comparison, LiveRow, first_run

CALLS = 4_000_000  # their events take 800 MB
SLACK_MB = 256  # a handler that falls behind may hold one copy of the ring buffers
SCRIPT = """local open, calls = pt.spans(), pt.stats("calls", { keys = { "id" }, unit = "ns" })
pt.on("raw_syscalls:sys_enter", function(e) open:open(e.tid, e.time) end)
pt.on("raw_syscalls:sys_exit", function(e, args)
  local took = open:close(e.tid, e.time)
  if took then calls:add(args.id, took) end
end)"""


def on_calls(tracer: Command, calls: int) -> Command:
    return [*tracer, "--", program("sysc"), calls, 0, 0, 0, 0]


def constant_memory() -> tuple[int, Comparison]:
    DIRECTORY.mkdir(parents=True, exist_ok=True)
    report = DIRECTORY / "ours"
    tracer: Command = [tool.BINARY, "run", "--eval", SCRIPT, "--format", "json"]
    short, ours = (first_run(on_calls(tracer, calls), report) for calls in (CALLS // 8, CALLS))
    quality = tool.Result(0, report.read_bytes(), "").quality
    peer = first_run(on_calls(["perf", "trace", "-s"], CALLS), DIRECTORY / "peer")
    verdict = f"{short.peak_mb:.0f} MB for an eighth of the events; {quality['lost_events']:,} lost"
    constant = ours.peak_mb < short.peak_mb + SLACK_MB
    return quality["events"], Comparison(ours, peer, constant, verdict)


ROWS = [LiveRow("system call times in Lua, live", "`perf trace -s`", constant_memory, 1)]
