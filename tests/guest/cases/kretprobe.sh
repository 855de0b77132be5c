# shellcheck shell=dash
# A kernel function's arguments and result are fetched, and the probes are gone afterwards.
ptrace script -o events -e 'kprobe:do_sys_openat2(dfd=arg1:s32 path=arg2:ustring)' \
    -e 'kretprobe:do_sys_openat2(ret=retval:s64)' -- sysc 0 37 0 0 0
expect_lines 37 'kprobe:do_sys_openat2:.* dfd=-100 path="/opt/work/no such file"' events
grep -A1 'no such file' events >pairs
expect_lines 37 'kretprobe:do_sys_openat2:.* ret=-2$' pairs
expect_lines 0 . /sys/kernel/tracing/kprobe_events
