local pt = require "ptrace"

pt.describe {
  summary = "The latency of disk requests, as a histogram",
  example = "ptrace run iolatency -a --interval 1s --by device",
}

local options = pt.options {
  device = { letter = "d", value = "MAJOR,MINOR", help = "only this disk" },
  operation = { choices = { "read", "write", "flush", "discard" }, help = "only such requests" },
  queued = { type = "flag", letter = "Q", help = "include the time in the kernel's queue" },
  by = { choices = { "device", "operation", "comm" }, help = "a histogram for each of these" },
  interval = { type = "duration", help = "print a histogram this often" },
}

local by = options.by
local latency = pt.histogram("latency", { keys = { by }, unit = "ns" })

local filter = "open == 0"
if options.device then filter = filter .. (" && device == %q"):format(options.device) end
if options.operation then filter = filter .. " && operation == " .. options.operation end

pt.on("block.request", function(e, args)
  local took = args.duration + (options.queued and args.queued or 0)
  if by == "comm" then
    latency:add(e.comm, took)
  elseif by then
    latency:add(args[by], took)
  else
    latency:add(took)
  end
end, { filter = filter })

if options.interval then pt.every(options.interval, function(time) latency:flush(time) end) end
