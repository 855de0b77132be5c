# shellcheck shell=dash
# Live run-queue delay agrees with the kernel's own account, and covers only the command.
ptrace sched latency --format csv -o table -- spin 4 1 200 spinner >out
for name in spinner0 spinner1 spinner2 spinner3; do
    expect_near "$name's wait" "$(truth out "name=$name" runq_delay_ns)" "$(cell table $name total_ns)" 15
done
expect "rows of other tasks" 0 "$(sed '/^$/q' table | grep -cvE '^(#|comm,|spin|$)')"
