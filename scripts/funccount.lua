local pt = require "ptrace"

pt.describe {
  summary = "Counts the calls of kernel or user functions, inside the kernel",
  example = "ptrace run funccount 'vfs_*' -a --duration 5s",
}

local options = pt.options {
  { "function", positional = true, required = true, help = "NAME in the kernel, or FILE:NAME" },
  by = { choices = { "comm", "pid", "tid", "cpu", "stack" }, help = "count for each of these" },
  interval = { type = "duration", help = "print the counts this often" },
}

local by = options.by
local calls = pt.counts("calls", { keys = { "function", by } })

local function add(row)
  local name = row.event:match("[^:]*$")
  if by then calls:add(name, row[by], row.count) else calls:add(name, row.count) end
end

pt.count {
  pt.probe(options["function"]), by = { "event", by }, interval = options.interval, each = add,
}
if options.interval then pt.every(options.interval, function(time) calls:flush(time) end) end
