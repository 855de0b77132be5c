local pt = require "ptrace"

pt.describe {
  summary = "Each call of a kernel or user function that took at least so long",
  help = "Each level of a recursion is a call of its own.",
  example = "ptrace run funcslower libc:fsync 10ms -a",
}

local options = pt.options {
  { "function", positional = true, required = true, help = "NAME in the kernel, or FILE:NAME" },
  { "min", positional = true, type = "duration", default = "1ms", help = "the shortest to show" },
  stack = { type = "flag", letter = "s", help = "show the callers of each" },
  returns = { value = "EVENT", help = "the return's event, for probes that perf recorded" },
}

local calls = pt.table("calls", { stream = true, columns = {
  { "start", "time" }, { "comm", width = 16 }, { "tid", width = 7 }, { "duration", "ns" },
  "function", options.stack and "stack" or nil,
} })

pt.on_call(options["function"], function(e, _, duration, name)
  if duration >= options.min then
    calls:add { e.time - duration, e.comm, e.tid, duration, name, options.stack and e.stack or nil }
  end
end, { stack = options.stack, returns = options.returns })
