local pt = require "ptrace"

pt.describe {
  summary = "A histogram of one field of an event, made inside the kernel",
  example = "ptrace run stat-hist syscalls:sys_exit_read ret --filter 'ret > 0' -a --duration 5s",
}

local options = pt.options {
  { "tracepoint", positional = true, required = true, help = "a tracepoint or probe" },
  { "field", positional = true, required = true, help = "one of its numbers" },
  by = { value = "KEY,...", help = "a histogram for each of these, such as comm" },
  filter = { value = "EXPR", help = "only the events that pass this" },
  interval = { type = "duration", help = "print a histogram this often" },
}

pt.count {
  options.tracepoint, name = "histogram", hist = options.field,
  by = options.by, filter = options.filter, interval = options.interval,
}
