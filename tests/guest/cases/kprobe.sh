# shellcheck shell=dash
# Kernel probes fetch arguments and results, expand globs, and leave nothing behind.
ptrace script -o opens -e 'kprobe:do_sys_openat2(path=arg2:ustring)' -- dd if=/dev/zero of=/dev/null count=1
expect_lines 1 'path="/dev/zero"' opens
ptrace script -o reads -e 'kretprobe:vfs_rea*' -- dd if=/dev/zero of=/dev/null bs=4660 count=7
expect_lines 7 'kretprobe:vfs_read:.* ret=(0x1234|4660)$' reads
if ptrace script -e kprobe:no_such_function -- true 2>refusal; then fail "a missing function was probed"; fi
expect_text 'no such function|Invalid probed address or symbol' refusal
ptrace probe -a 'vfs_read size=arg3:u64' >added
ptrace script -o sizes -e probe:vfs_read -- dd if=/dev/zero of=/dev/null bs=4660 count=7
ptrace probe -d vfs_read >deleted
expect_lines 7 'size=4660$' sizes
expect "probes left" "" "$(cat /sys/kernel/tracing/kprobe_events)"
