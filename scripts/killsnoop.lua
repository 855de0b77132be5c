local pt = require "ptrace"

pt.describe {
  summary = "Each signal that is sent by kill, tkill, tgkill or sigqueue",
  example = "ptrace run killsnoop -a --signal 9",
}

local options = pt.options {
  failed = { type = "flag", letter = "x", help = "only the calls that failed" },
  signal = { type = "integer", letter = "s", help = "only the signal of this number" },
}

local signals = pt.table("signals", { stream = true, columns = {
  { "time", "time" }, { "comm", width = 16 }, { "pid", width = 7 }, { "tpid", width = 7 },
  "signal", "ret", "error",
} })

-- The registers that hold each call's target and signal.
local calls = {
  kill = { "arg0", "arg1" }, tkill = { "arg0", "arg1" }, rt_sigqueueinfo = { "arg0", "arg1" },
  tgkill = { "arg1", "arg2" }, rt_tgsigqueueinfo = { "arg1", "arg2" },
}

-- An int fills only half of its register. A negative target is a process group.
local function int(register) return ((register & 0xffffffff) ~ 0x80000000) - 0x80000000 end

pt.on("syscall.call", function(e, args)
  local call = calls[args.name]
  local target, signal = int(args[call[1]]), int(args[call[2]])
  if (args.failed or not options.failed) and signal == (options.signal or signal) then
    local problem = args.failed and pt.errno_name(args.ret) or nil
    signals:add(args.start, e.comm, e.pid, target, signal, args.ret, problem)
  end
end, { filter = "name == kill || name == tkill || name == tgkill || name ~ 'rt_*sigqueueinfo'" })
