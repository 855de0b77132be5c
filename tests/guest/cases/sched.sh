# shellcheck shell=dash
# Live run-queue delay agrees with the kernel's own account, and covers only the command.
ptrace sched latency --format csv -o table -- spin 4 1 200 spinner >out
for name in spinner0 spinner1 spinner2 spinner3; do
    delay=$(truth out "name=$name" runq_delay_ns) total=$(cell table $name total_ns)
    # It may wait again between reading schedstat and its end.
    later=$((($(cell table $name count) - $(truth out "name=$name" slices)) * $(cell table $name max_ns)))
    expect_between "$name's wait" $((delay * 9 / 10)) $((delay * 11 / 10 + later)) "$total"
done
expect "rows of other tasks" 0 "$(sed '/^$/q' table | grep -cvE '^(#|comm,|spin|$)')"
