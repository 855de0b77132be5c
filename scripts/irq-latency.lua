local pt = require "ptrace"

pt.describe {
  summary = "How long hard interrupts, soft interrupts and work items ran, and waited to run",
  help = "A run includes whatever interrupted it. A live run covers the whole machine.",
  example = "ptrace run irq-latency -a --duration 5s",
}

local options = pt.options {
  kind = { choices = { "hard", "soft", "work" }, help = "only this kind" },
}

local keys = { "kind", "name" }
local runtime = pt.stats("runtime", { title = "Time running", keys = keys, unit = "ns" })
local delay = pt.stats("delay", { title = "Time from raised to running", keys = keys, unit = "ns" })
local live = pt.input().live
local has_any = pt.has("irq:*_entry|workqueue:workqueue_execute_start")

-- `place` tells apart those that run at once, and `item` those that wait at once.
local function follow(kind, events, place, name_of, item)
  if kind ~= (options.kind or kind) then return end
  local running, raised = pt.spans(), pt.spans()
  local optional = events.extra or has_any and not options.kind
  local settings = { all = true, system_wide = true, optional = optional }
  pt.on(events.entry, function(e, args)
    local name = name_of(args)
    local waited = item and raised:close(item(e, args), e.time)
    if waited and (live or e.selected) then delay:add(kind, name, waited) end
    running:open(e[place], e.time, name)
  end, settings)
  pt.on(events.exit, function(e)
    local ran, name = running:close(e[place], e.time)
    if ran and (live or e.selected) then runtime:add(kind, name, ran) end
  end, settings)
  if not item then return end
  pt.on(events.raise, function(e, args) -- a soft interrupt may be raised again before it runs
    local key = item(e, args)
    if kind == "work" or not raised:peek(key) then raised:open(key, e.time) end
  end, { all = true, system_wide = true, optional = true })
end

local SOFT = { [0] = "HI", "TIMER", "NET_TX", "NET_RX", "BLOCK", "IRQ_POLL", "TASKLET", "SCHED",
  "HRTIMER", "RCU" }

follow("hard", { entry = "irq:irq_handler_entry", exit = "irq:irq_handler_exit" },
  "cpu", function(args) return args.name .. ":" .. args.irq end)
follow("hard", { entry = "irq_vectors:local_timer_entry", exit = "irq_vectors:local_timer_exit",
  extra = true }, "cpu", function() return "local_timer" end)
follow("soft", { raise = "irq:softirq_raise", entry = "irq:softirq_entry",
  exit = "irq:softirq_exit" }, "cpu",
  function(args) return SOFT[args.vec] end,
  function(e, args) return e.cpu << 8 | args.vec end)
follow("work", { raise = "workqueue:workqueue_activate_work",
  entry = "workqueue:workqueue_execute_start", exit = "workqueue:workqueue_execute_end" }, "tid",
  function(args) return pt.symbol(args["function"]) or pt.hex(args["function"]) end,
  function(_, args) return args.work end)
