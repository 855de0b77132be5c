local pt = require "ptrace"

pt.describe {
  summary = "Time spent waiting for a CPU: by command, as a histogram, and the worst waits",
  example = "ptrace run sched-latency.lua --worst 20 -i perf.data",
}

local options = pt.options {
  min = { type = "duration", default = 0, help = "leave out waits shorter than this" },
  worst = { type = "integer", default = 10, help = "how many of the longest waits to list" },
}

local latency = pt.stats("latency", { title = "Waits by command", keys = { "comm" }, unit = "ns" })
local spread = pt.histogram("histogram", { title = "All waits", unit = "ns" })
local worst = pt.table("worst", {
  title = "The longest waits",
  columns = { { "start", "time" }, { "wait", "ns" }, "comm", "tid", "cpu", "preempted" },
  sort = "wait",
  keep = options.worst,
})

pt.on("sched.wait", function(e, args)
  local wait = args.duration
  if args.open or wait < options.min then return end -- the end of an open wait was not seen

  latency:add(e.comm, wait)
  spread:add(wait)
  if worst:wants(wait) then
    worst:add(args.start, wait, e.comm, e.tid, e.cpu, args.preempted)
  end
end)
