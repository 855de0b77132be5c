#!/bin/sh
# Usage: demo.sh PTRACE
# Shows the main job on small bundled recordings. It needs no privileges.
set -eu

ptrace=$1
recordings=tests/recordings/6.12

show() {
    printf '\n# %s\n' "$1"
    shift
    printf "$ %s" "$ptrace"
    for word in "$@"; do
        case $word in
        *" "*) printf " '%s'" "$word" ;;
        *) printf " %s" "$word" ;;
        esac
    done
    echo
    "$ptrace" "$@"
}

show "Six busy tasks share one CPU. Who waits, and for how long? A Lua script tells." \
    run scripts/sched-latency.lua -i $recordings/sched-spin.data

show "An analysis of your own is a few lines." \
    run -i $recordings/sched-chain.data --top 5 --eval '
    local pt = require "ptrace"
    local wakeups = pt.counts("wakeups", { keys = { "waker", "woken" } })
    pt.on("sched:sched_waking", function(e, args) wakeups:add(e.comm, args.comm, 1) end)'

show "Who allocates kernel memory?" \
    kmem stat --caller --top 5 -i $recordings/kmem.data --kallsyms $recordings/kallsyms

show "Where does CPU time go? Collapsed stacks, for a flame graph. (libc is not bundled.)" \
    collapse --samples --top 4 -i $recordings/cpu-fp.data --kallsyms $recordings/kallsyms \
    --symfs tests/recordings/symfs
