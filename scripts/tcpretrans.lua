local pt = require "ptrace"

pt.describe {
  summary = "Each TCP retransmission, with its addresses and state",
  help = "Timers retransmit, not tasks, so a live run shows those of the whole machine.",
  example = "ptrace run tcpretrans -a",
}

local options = pt.options {
  count = { type = "flag", help = "count by connection, rather than list them" },
  stack = { type = "flag", letter = "s", help = "show the kernel's stack for each" },
}

local SEGMENT, SYNACK = "tcp:tcp_retransmit_skb", "tcp:tcp_retransmit_synack"
local STATES = { "ESTABLISHED", "SYN_SENT", "SYN_RECV", "FIN_WAIT1", "FIN_WAIT2", "TIME_WAIT",
  "CLOSE", "CLOSE_WAIT", "LAST_ACK", "LISTEN", "CLOSING", "NEW_SYN_RECV" }

local flows = options.count
  and pt.counts("flows", { keys = { "laddr", "lport", "raddr", "rport" } })
local list = not flows and pt.table("retransmits", { stream = true, columns = {
  { "time", "time" }, { "laddr", width = 15 }, "lport", { "raddr", width = 15 }, "rport",
  { "state", width = 11 }, options.stack and "stack" or nil,
} })

-- The IPv6 fields hold IPv4 addresses too.
local function report(e, args, state)
  local here, there = pt.ip_address(args.saddr_v6), pt.ip_address(args.daddr_v6)
  if flows then return flows:add(here, args.sport, there, args.dport) end
  list:add { e.time, here, args.sport, there, args.dport, state, options.stack and e.stack or nil }
end

local live, has_state = pt.input().live, pt.has(SEGMENT, "state")

pt.on(SEGMENT, function(e, args)
  report(e, args, has_state and STATES[args.state] or nil)
end, {
  stack = options.stack, system_wide = true, all = live,
  filter = pt.has(SEGMENT, "err") and "err == 0" or nil, -- new kernels also trace failed attempts
})

pt.on(SYNACK, function(e, args) report(e, args, "SYN_RECV") end,
  { stack = options.stack, system_wide = true, all = live, optional = true })
