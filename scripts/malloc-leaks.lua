local pt = require "ptrace"

pt.describe {
  summary = "Memory from malloc and its kin that was not freed, by the stack that allocated it",
  help = "Each call costs microseconds. Stacks need frame pointers, or --call-graph dwarf.",
  example = "ptrace run malloc-leaks --older 5s -p 1234 --duration 30s",
}

local options = pt.options {
  library = { default = "libc", value = "FILE", help = "the library or program that has malloc" },
  older = { type = "duration", default = 0, help = "leave out blocks younger than this" },
}

local leaks = pt.counts("leaks",
  { keys = { "comm", "stack" }, unit = "bytes", amount = "bytes", sums = { "count" } })
local untracked = pt.counter("untracked_allocations",
  "blocks from posix_memalign, whose address a probe cannot read")
local blocks = pt.spans { keys = 2 } -- by heap and address
local heaps, replaced = {}, {} -- a heap is named by the time when its process began, or by its pid

local function heap(e) return heaps[e.pid] or e.pid end
local function take(e, address) return select(2, blocks:close(heap(e), address, e.time)) end

-- The stack at the return starts at the caller. An outer call replaces what an inner one noted.
local function allocated(e, args, _, _, block)
  if args.ret ~= 0 then
    block.comm, block.stack, block.old = e.comm, e.stack, nil
    blocks:open(heap(e), args.ret, e.time, block)
  elseif block.old and block.size ~= 0 then -- a realloc that fails keeps the old block
    blocks:open(heap(e), block.address, e.time, block.old)
  end
end

local function follow(name, arguments, enter, leave)
  pt.on_call(options.library .. ":" .. name, leave or allocated,
    { arguments = arguments, enter = enter, stack = true, optional = name ~= "malloc" })
end

local function sized(_, args) return { size = args.size } end
follow("malloc", "size=arg1", sized)
follow("valloc", "size=arg1", sized)
follow("pvalloc", "size=arg1", sized)
follow("memalign", "size=arg2", sized)
follow("aligned_alloc", "size=arg2", sized)
follow("calloc", "n=arg1 size=arg2", function(_, args) return { size = args.n * args.size } end)
follow("realloc", "address=arg1 size=arg2", function(e, args)
  return { size = args.size, address = args.address, old = take(e, args.address) }
end)
follow("posix_memalign", nil, nil, function() untracked:add() end)

local hidden = { all = true, optional = true }
pt.on(pt.probe(options.library .. ":free address=arg1"),
  function(e, args) take(e, args.address) end, { all = true })
pt.on("sched:sched_process_fork", function(e, args) heaps[args.child_pid] = e.time end, hidden)
pt.on("sched:sched_process_exec", function(e) replaced[heap(e)], heaps[e.pid] = true, e.time end,
  hidden)

pt.on_end(function(now)
  for _, span in ipairs(blocks:list()) do
    if now - span.start >= options.older and not replaced[span.key[1]] then
      leaks:add(span.value.comm, span.value.stack, span.value.size, 1)
    end
  end
end)
