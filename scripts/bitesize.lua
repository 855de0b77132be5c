local pt = require "ptrace"

pt.describe {
  summary = "The sizes of disk requests, as a histogram for each command",
  example = "ptrace run bitesize -a --duration 10s",
}

local options = pt.options {
  device = { letter = "d", value = "MAJOR,MINOR", help = "only this disk" },
  operation = { choices = { "read", "write", "flush", "discard" }, help = "only such requests" },
  interval = { type = "duration", help = "print the histograms this often" },
}

local filter = "bytes > 0"
if options.device then filter = filter .. (" && device == %q"):format(options.device) end
if options.operation then filter = filter .. " && operation == " .. options.operation end

pt.count {
  "block.request", name = "sizes", by = "comm", hist = "bytes", unit = "bytes",
  filter = filter, interval = options.interval,
}
