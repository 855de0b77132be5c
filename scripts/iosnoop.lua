local pt = require "ptrace"

pt.describe {
  summary = "Each disk request, with the task that submitted it and its latency",
  example = "ptrace run iosnoop -a --min 10ms",
}

local options = pt.options {
  device = { letter = "d", value = "MAJOR,MINOR", help = "only this disk" },
  operation = { choices = { "read", "write", "flush", "discard" }, help = "only such requests" },
  queued = { type = "flag", letter = "Q", help = "include the time in the kernel's queue" },
  min = { type = "duration", default = 0, help = "leave out requests faster than this" },
}

local requests = pt.table("requests", { stream = true, columns = {
  { "start", "time" }, { "comm", width = 16 }, { "pid", width = 7 }, { "type", width = 5 },
  { "device", width = 7 }, { "sector", width = 11 }, { "bytes", width = 8 }, { "latency", "ns" },
  "error",
} })

local filter = "open == 0"
if options.device then filter = filter .. (" && device == %q"):format(options.device) end
if options.operation then filter = filter .. " && operation == " .. options.operation end

pt.on("block.request", function(e, args)
  local queued = options.queued and args.queued or 0
  local latency = args.duration + queued
  if latency >= options.min then
    requests:add(args.start - queued, e.comm, e.pid, args.rwbs, args.device, args.sector,
      args.bytes, latency, pt.errno_name(args.error))
  end
end, { filter = filter })
