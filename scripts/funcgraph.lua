local pt = require "ptrace"

pt.describe {
  summary = "The kernel's calls as a tree, with their durations, from a trace.dat",
  help = "Record it with: trace-cmd record -p function_graph -g FUNCTION COMMAND",
  example = "ptrace run funcgraph --max-depth 3 -i trace.dat",
}

local options = pt.options {
  max_depth = { type = "integer", help = "show only this many levels" },
  summary = { type = "flag", help = "statistics for each function, rather than the tree" },
}

local filter = options.max_depth and "depth < " .. options.max_depth
local function name_of(args) return pt.symbol(args.func) or pt.hex(args.func) end

if options.summary then
  local functions = pt.stats("functions", { keys = { "function" }, unit = "ns" })
  pt.on("ftrace:funcgraph_exit", function(_, args)
    functions:add(name_of(args), args.rettime - args.calltime)
  end, { filter = filter })
  return
end

local graph = pt.table("graph", { stream = true, columns = {
  { "time", "time" }, { "comm", width = 16 }, { "tid", width = 7 }, "cpu", { "duration", "ns" },
  "depth", "call",
} })
local held -- the last entry, until the next event tells whether it is a leaf

local function show(at, depth, duration, text)
  local indent = ("  "):rep(math.min(depth, 100))
  graph:add(at.time, at.comm, at.tid, at.cpu, duration, depth, indent .. text)
end

local function open_held()
  if held then show(held, held.depth, nil, held.name .. "() {") end
  held = nil
end

pt.on("ftrace:funcgraph_entry", function(e, args)
  open_held()
  held = {
    time = e.time, comm = e.comm, tid = e.tid, cpu = e.cpu,
    depth = args.depth, name = name_of(args),
  }
end, { filter = filter })

pt.on("ftrace:funcgraph_exit", function(e, args)
  local name, duration = name_of(args), args.rettime - args.calltime
  if held and held.cpu == e.cpu and held.tid == e.tid and held.name == name then
    show(held, args.depth, duration, name .. "();")
    held = nil
  else
    open_held()
    show(e, args.depth, duration, "} /* " .. name .. " */")
  end
end, { filter = filter })

pt.on_gap(open_held)
pt.on_end(open_held)
