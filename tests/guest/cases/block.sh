# shellcheck shell=dash
# A filter that runs in the kernel keeps the 16 direct writes of 4 KiB, and nothing else.
ptrace run -a -o events --eval 'local pt = require "ptrace"
    local sizes = pt.counts("sizes", { keys = { "rwbs" } })
    pt.on("block:block_rq_issue", function(e, args) sizes:add(args.rwbs) end, { filter = "bytes == 4096" })
' --format csv -- blk 16 4096 8 16384
expect "writes" 16 "$(cell events WS count)"
expect "reads" "" "$(cell events RS count)"
