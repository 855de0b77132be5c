local pt = require "ptrace"

pt.describe {
  summary = "Each hit of a tracepoint or probe, with its fields",
  example = "ptrace run tpoint block:block_rq_issue --filter 'bytes > 65536' -a",
}

local options = pt.options {
  { "tracepoint", positional = true, required = true, help = "its name, or a glob" },
  filter = { value = "EXPR", help = "only the hits that pass this" },
  stack = { type = "flag", letter = "s", help = "show the stack of each" },
}

local stack = options.stack
local hits = pt.table("hits", { stream = true, columns = {
  { "time", "time" }, { "comm", width = 16 }, { "tid", width = 7 }, "cpu", { "event", width = 24 },
  "fields", stack and "stack" or nil,
} })

pt.on(options.tracepoint, function(e, args)
  if stack then return hits:add(e.time, e.comm, e.tid, e.cpu, e.name, tostring(args), e.stack) end
  hits:add(e.time, e.comm, e.tid, e.cpu, e.name, tostring(args))
end, { filter = options.filter, stack = stack })
