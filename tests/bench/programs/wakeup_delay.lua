-- Time from a wakeup to the switch-in, by command. It misses waits after preemption.
local pt = require "ptrace"
local woken = pt.spans()
local delay = pt.stats("delay", { keys = { "comm" }, unit = "ns" })

pt.on("sched:sched_waking", function(e, args)
  woken:open(args.pid, e.time)
end)

pt.on("sched:sched_switch", function(e, args)
  local waited = woken:close(args.next_pid, e.time)
  if waited then delay:add(args.next_comm, waited) end
end)
