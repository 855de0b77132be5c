# shellcheck shell=dash
# Events print by this kernel's own formats, which differ from one release to the next.
ptrace script -o events -e 'raw_syscalls:*,kmem:kmem_cache_alloc,sched:sched_process_exec' -- sysc 100 7 25 0 0
expect_lines 100 'sys_enter: NR 110 ' events
expect_lines 25 'sys_exit: NR 18 = 123$' events
expect_lines 1 'sched_process_exec: filename=/opt/work/bin/sysc pid=[0-9]+' events
expect_text 'kmem_cache_alloc: call_site=getname_flags.* bytes_req=4096 .*gfp_flags=GFP_KERNEL' events
