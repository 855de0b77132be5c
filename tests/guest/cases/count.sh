# shellcheck shell=dash
# The generated BPF passes this kernel's verifier, and counts what the ring buffer counts.
both_ways() {
    for way in kernel ring; do
        ptrace count --way $way --format csv -o $way "$@" -- sh -c 'sysc 100 37 25 0 0; true' >truth
    done
    expect "the kernel's table for $*" "$(cat ring)" "$(cat kernel)"
}
both_ways -e raw_syscalls:sys_enter --comm sysc --by comm
both_ways -e 'kprobe:do_sys_openat2(dfd=arg1:s32)' --by dfd,comm
both_ways -e 'kretprobe:do_sys_openat2(ret=retval:s64)' --hist ret
both_ways -e kprobe:__x64_sys_getppid --by stack,comm
expect "calls of getppid" 100 "$(cell kernel sysc count)"
both_ways -e syscalls:sys_enter_pwrite64 --by comm,stack --sum count
expect "bytes written" 3075 "$(cell kernel sysc sum)"
both_ways -e sched:sched_process_exec --by filename --filter 'filename ~ "/opt/*"'
expect execs 1 "$(cell kernel /opt/work/bin/sysc count)"
expect_lines 0 . /sys/kernel/tracing/kprobe_events
