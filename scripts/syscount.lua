local pt = require "ptrace"

pt.describe {
  summary = "Counts system calls, or those that failed, inside the kernel",
  help = "For their times, use `ptrace syscall summary`.",
  example = "ptrace run syscount --by comm,syscall -a --duration 5s",
}

local options = pt.options {
  by = { default = "syscall", value = "KEY,...", help = "any of syscall, comm, pid, tid and cpu" },
  failed = { type = "flag", letter = "x", help = "only the calls that failed, by error" },
  interval = { type = "duration", help = "print the counts this often" },
}

local side = options.failed and "exit" or "enter"
local event, number = "raw_syscalls:sys_" .. side, "id"
if not pt.has(event) and pt.has("syscalls:sys_" .. side .. "_*") then
  event, number = "syscalls:sys_" .. side .. "_*", "__syscall_nr"
end

local columns, by, fields = {}, {}, { syscall = number, error = "ret" }
for key in (options.by .. (options.failed and ",error" or "")):gmatch("[^,]+") do
  columns[#columns + 1] = key
  by[#by + 1] = key == "syscall" and number .. ".syscall" or fields[key] or key
end
local counts = pt.counts("syscalls", { keys = columns })

local function add(row)
  local cells = { [#columns + 1] = row.count }
  for i, column in ipairs(columns) do
    local value = row[fields[column] or column]
    cells[i] = column == "error" and pt.errno_name(value) or value
  end
  counts:add(table.unpack(cells, 1, #columns + 1))
end

-- From -516 to -512 are the codes that restart a call after a signal.
local failures = "ret < 0 && ret > -4096 && (ret > -512 || ret < -516)"
pt.count {
  event, by = by, filter = options.failed and failures or nil,
  interval = options.interval, each = add,
}
if options.interval then pt.every(options.interval, function(time) counts:flush(time) end) end
