# shellcheck shell=dash
# probe_target(i) returns 2i, for i from 0 to 36.
ptrace script -o events -e 'uprobe:/opt/work/bin/sysc:probe_target(i=arg1:s32)' \
    -e 'uretprobe:/opt/work/bin/sysc:probe_target(ret=retval:s32)' -- sysc 0 37 0 0 0
expect arguments "$(seq 0 36)" "$(sed -n 's/.* i=//p' events)"
expect results "$(seq 0 2 72)" "$(sed -n 's/.* ret=//p' events)"
expect_lines 0 . /sys/kernel/tracing/uprobe_events
