local pt = require "ptrace"

pt.describe {
  summary = "The latency from one event to another that has the same key",
  help = "A key is tid, pid, cpu, comm or a field. args.pid is the field, where there are both.",
  example = "ptrace run pair kmem:kmalloc kmem:kfree --key ptr -a --duration 5s",
}

local options = pt.options {
  { "from", positional = true, required = true, help = "the event that starts an interval" },
  { "to", positional = true, required = true, help = "the event that ends it" },
  key = { default = "tid", letter = "k", value = "KEY,...", help = "what the two have in common" },
  to_key = { value = "KEY,...", help = "the same in the second, if it has other names" },
  by = { default = "comm", value = "KEY", help = "what a row stands for, from the first event" },
  from_filter = { value = "EXPR", help = "only such first events" },
  to_filter = { value = "EXPR", help = "only such second events" },
}

local CONTEXT = { tid = true, pid = true, cpu = true, comm = true, cgroup = true }

-- Gives a function that reads these keys from an event: one value, or a list of several.
local function reader(keys)
  local readers = {}
  for key in keys:gmatch("[^,]+") do
    local field = key:gsub("^args%.", "")
    readers[#readers + 1] = CONTEXT[key] and function(e) return e[key] end
      or function(_, args) return args[field] end
  end
  return #readers == 1 and readers[1] or function(e, args)
    local values = {}
    for i, read in ipairs(readers) do values[i] = read(e, args) or false end
    return values
  end
end

local from_key, to_key = reader(options.key), reader(options.to_key or options.key)
local group = reader(options.by)
local latency = pt.stats("latency", { keys = { options.by }, unit = "ns" })
local spread = pt.histogram("histogram", { unit = "ns" })
local open = pt.spans()

-- The end comes first, so that an event paired with itself gives the time between its hits.
pt.on(options.to, function(e, args)
  local took, name = open:close(to_key(e, args) or false, e.time)
  if took then
    latency:add(name, took)
    spread:add(took)
  end
end, { filter = options.to_filter, all = true, system_wide = options.key ~= "tid" })

pt.on(options.from, function(e, args)
  open:open(from_key(e, args) or false, e.time, group(e, args))
end, { filter = options.from_filter })
