local pt = require "ptrace"

pt.describe {
  summary = "Each file that is opened, and by whom",
  help = "Paths come from the tracepoints of new kernels, or else from a kprobe, or else from\n"
    .. "uprobes on libc, which miss the loader and programs that do not use this libc.",
  example = "ptrace run opensnoop -a --failed",
}

local options = pt.options {
  failed = { type = "flag", letter = "x", help = "only the opens that failed" },
  name = { letter = "n", value = "TEXT", help = "only commands whose name contains this" },
  file = { letter = "f", value = "TEXT", help = "only paths that contain this" },
  paths = { choices = { "tracepoint", "kprobe", "uprobe" }, help = "take paths only from there" },
}

local opens = pt.table("opens", { stream = true, columns = {
  { "time", "time" }, { "comm", width = 16 }, { "pid", width = 7 }, { "fd", width = 4 },
  { "error", width = 8 }, "path",
} })
local paths = pt.spans()

local function follow(source, event, field)
  return (options.paths or source) == source and pt.has(event, field)
    and pt.on(event, function(e, args) paths:open(e.tid, e.time, args[field]) end, { all = true })
end

local by_kprobe = false
if follow("tracepoint", "syscalls:sys_enter_openat", "__filename_val") then
  follow("tracepoint", "syscalls:sys_enter_openat2", "__filename_val")
  follow("tracepoint", "syscalls:sys_enter_open", "__filename_val")
  follow("tracepoint", "syscalls:sys_enter_creat", "__pathname_val")
elseif follow("kprobe", "kprobe:do_filp_open path=+0(+0(arg2)):string", "path") then
  by_kprobe = true
else
  follow("uprobe", "uprobe:libc:open path=arg1:string", "path")
  follow("uprobe", "uprobe:libc:openat path=arg2:string", "path")
end

local function contains(text, part) return not part or text and text:find(part, 1, true) end

pt.on("syscall.call", function(e, args)
  local age, path = paths:close(e.tid, e.time)
  -- The kprobe also fires outside these calls, and memory that cannot be read gives no text.
  if path == "" or by_kprobe and age and age > args.duration then path = nil end
  local ret, comm = args.ret, e.comm
  if (args.failed or not options.failed) and contains(comm, options.name)
    and contains(path, options.file) then
    local failed = ret and ret < 0
    opens:add(args.start, comm, e.pid, failed and -1 or ret, failed and pt.errno_name(ret) or nil,
      path)
  end
end, { filter = "name == open || name == openat || name == openat2 || name == creat" })
