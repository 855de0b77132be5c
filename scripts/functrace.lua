local pt = require "ptrace"

pt.describe {
  summary = "Each call of a kernel or user function",
  help = "To see arguments, name them as for any probe: 'libc:open path=arg1:string'.",
  example = "ptrace run functrace 'ext4_sync*' --stack -a",
}

local options = pt.options {
  { "function", positional = true, required = true, help = "NAME in the kernel, or FILE:NAME" },
  filter = { value = "EXPR", help = "only the calls whose arguments pass this" },
  stack = { type = "flag", letter = "s", help = "show the stack of each" },
}

local calls = pt.table("calls", { stream = true, columns = {
  { "time", "time" }, { "comm", width = 16 }, { "tid", width = 7 }, "cpu",
  { "function", width = 24 }, "args", options.stack and "stack" or nil,
} })

pt.on(pt.probe(options["function"]), function(e, args)
  local name = e.name:match("[^:]*$")
  local values = tostring(args):gsub("^%b() ?", "") -- without the probe's address
  calls:add { e.time, e.comm, e.tid, e.cpu, name, values, options.stack and e.stack or nil }
end, { filter = options.filter, stack = options.stack })
