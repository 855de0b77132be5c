local pt = require "ptrace"

pt.describe {
  summary = "Minor and major page faults, by command, function or stack",
  help = "A major fault waited for a disk. A recording of page-faults alone does not tell which.",
  example = "ptrace run page-faults --by function -- make",
}

local options = pt.options {
  by = { choices = { "comm", "pid", "tid", "function", "stack" }, default = "comm",
    help = "what a row stands for" },
  interval = { type = "duration", help = "print the counts this often" },
}

local by = options.by
local faults = pt.counts("faults", { keys = { by, "kind" } })

local function key_of(e)
  if by == "function" then return pt.symbol(e.ip) end
  return e[by]
end

-- Live, every fault is taken. In a recording, a sample may stand for many.
local function follow(event, kind, optional)
  pt.on(event, function(e) faults:add(key_of(e), kind, e.period) end,
    { stack = by == "stack", optional = optional })
end

local function counter(name) return name .. "/period=1/|" .. name end

if pt.has(counter "minor-faults") or not pt.has(counter "page-faults") then
  follow(counter "minor-faults", "minor", pt.has(counter "major-faults"))
  follow(counter "major-faults", "major", true)
else
  follow(counter "page-faults")
end

if options.interval then pt.every(options.interval, function(time) faults:flush(time) end) end
