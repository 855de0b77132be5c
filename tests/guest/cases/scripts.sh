# shellcheck shell=dash
# The bundled scripts take paths and arguments from kprobes, and follow a real disk.
ptrace run opensnoop -x --format csv -o opens -- sysc 0 37 0 0 0
expect_lines 37 'ENOENT,/opt/work/no such file' opens
ptrace run execsnoop --format csv -o execs -- sh -c 'sysc 1 2 3 0 0; true'
expect_lines 1 ',sysc 1 2 3 0 0.?$' execs
ptrace run funccount 'vfs_writ*' --format csv -o counts -- dd if=/dev/zero of=/dev/null count=70 status=none
expect "calls of vfs_write" 70 "$(cell counts vfs_write count)"
ptrace run functrace 'vfs_read size=arg3:u64' -o reads -- dd if=/dev/zero of=/dev/null bs=4660 count=7
expect_lines 7 'vfs_read +size=4660' reads
ptrace run funcslower hrtimer_nanosleep 20ms -o slow -- sysc 0 0 0 5 20
expect_lines 5 hrtimer_nanosleep slow
ptrace run iosnoop --format csv -o requests -- blk 64 4096 32 16384
expect_lines 64 ',blk,[0-9]+,WS,.*,4096,' requests
expect_lines 32 ',blk,[0-9]+,RS,.*,16384,' requests
expect_lines 1 ',blk,[0-9]+,FF,' requests
