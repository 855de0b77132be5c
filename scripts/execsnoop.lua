local pt = require "ptrace"

pt.describe {
  summary = "Each program that is executed, with its arguments",
  help = "Arguments come from a kprobe, or else from a uprobe on libc's execve, which misses\n"
    .. "callers that do not use this libc. Without them, the file is still shown.",
  example = "ptrace run execsnoop -a --name 'grep'",
}

local options = pt.options {
  name = { letter = "n", value = "TEXT", help = "only files whose path contains this" },
  max_args = { default = 16, help = "how many arguments to capture, up to 40" },
}

local execs = pt.table("execs", { stream = true, columns = {
  { "time", "time" }, { "pid", width = 7 }, { "ppid", width = 7 }, { "file", width = 24 }, "args",
} })
local started, parents = pt.spans(), {}

-- Fetches each pointer of argv, to find the end of the list, and the string behind it.
local function fetch(probe, pointer, text)
  for i = 0, math.min(options.max_args, 40) do
    local at = pointer(8 * i)
    probe = ("%s p%d=%s"):format(probe, i, at)
    if i < math.min(options.max_args, 40) then probe = probe .. text:format(i, at) end
  end
  return probe
end

local function on_arguments(e, args)
  local fields, words = args:copy(), {}
  while (fields["p" .. #words] or 0) ~= 0 do
    words[#words + 1] = fields["a" .. #words] or "..."
  end
  started:open(e.tid, e.time, table.concat(words, " "))
end

-- start_thread is given the new program's stack, which holds argc and then argv.
local kernel = fetch("kprobe:start_thread", function(at) return ("+u%d(arg3)"):format(at + 8) end,
  " a%d=+0(%s):ustring")
local libc = fetch("uprobe:libc:execve", function(at) return ("+%d(arg2)"):format(at) end,
  " a%d=+0(%s):string")
local hidden = { optional = true, all = true }
pt.on(kernel .. "|" .. libc, on_arguments, hidden)
pt.on("syscalls:sys_exit_execve", function(e) started:cancel(e.tid) end, hidden)
pt.on("sched:sched_process_fork", function(e, args) parents[args.child_pid] = e.pid end, hidden)

pt.on("sched:sched_process_exec", function(e, args)
  local _, words = started:close(started:peek(args.pid) and args.pid or args.old_pid, e.time)
  if args.filename:find(options.name or "", 1, true) then
    execs:add(e.time, args.pid, parents[args.pid], args.filename, words)
  end
end)
