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
local threshold = 0 -- what a wait must reach to be among the worst

local function on_wait(e, args)
  local wait = args.duration
  latency:add(e.comm, wait)
  spread:add(wait)
  if wait >= threshold then
    threshold = worst:add(args.start, wait, e.comm, e.tid, e.cpu, args.preempted)
  end
end

-- An open wait is one whose end was not seen. A filter is faster than the same test in Lua.
pt.on("sched.wait", on_wait, { filter = "open == 0 && duration >= " .. options.min })
