local pt = require "ptrace"

pt.describe {
  summary = "Page cache hits and misses, and pages added, evicted and dirtied",
  help = "A read looks up a batch of pages at a time, and misses if it had to add the first.\n"
    .. "Kernels before 6.12 do not trace lookups, so their hits and misses are unknown.",
  example = "ptrace run cachestat -a --interval 5s",
}

local options = pt.options {
  interval = { type = "duration", default = "1s", help = "print a line this often" },
}

local ADD = "filemap:mm_filemap_add_to_page_cache"
local EVICT = "filemap:mm_filemap_delete_from_page_cache"
local lines = pt.table("cache", { stream = true, columns = {
  { "time", "time" }, { "hits", width = 8 }, { "misses", width = 8 }, { "ratio", "percent" },
  { "added", width = 8 }, { "evicted", width = 8 }, { "dirties", width = 8 },
} })
local hits, misses, added, evicted, dirties = 0, 0, 0, 0, 0
local fresh = {} -- by thread and inode: the run of pages that it has added since its last lookup

local has_order = pt.has(ADD, "order")
local function pages(args) return has_order and 1 << args.order or 1 end

pt.on(ADD, function(e, args)
  local runs, index, count = fresh[e.tid] or {}, args.index, pages(args)
  local run = runs[args.i_ino]
  local start = run and run.stop == index and run.start or index
  runs[args.i_ino] = { start = start, stop = index + count }
  fresh[e.tid], added = runs, added + count
end)

local sees_lookups = pt.on("filemap:mm_filemap_get_pages", function(e, args)
  local run = fresh[e.tid] and fresh[e.tid][args.i_ino]
  local missed = run and run.start <= args.index and args.index < run.stop
  if missed then misses = misses + 1 else hits = hits + 1 end
  fresh[e.tid] = nil
end, { optional = true })

local sees_evictions = pt.on(EVICT, function(_, args) evicted = evicted + pages(args) end,
  { optional = true })

local sees_dirties = pt.on("writeback:writeback_dirty_folio|writeback:writeback_dirty_page",
  function(e) dirties, fresh[e.tid] = dirties + 1, nil end, { optional = true })

local function report(time)
  lines:add(time, sees_lookups and hits or nil, sees_lookups and misses or nil,
    hits + misses > 0 and 100 * hits / (hits + misses) or nil,
    added, sees_evictions and evicted or nil, sees_dirties and dirties or nil)
  hits, misses, added, evicted, dirties = 0, 0, 0, 0, 0
end
pt.every(options.interval, report)
pt.on_end(report)
