# shellcheck shell=dash
# An offline CPU is passed over, and asking for it alone is an error.
online=/sys/devices/system/cpu/cpu2/online
echo 0 >$online
trap 'echo 1 >$online' EXIT
ptrace script -a -o all -e syscalls:sys_enter_getppid -- taskset -c 3 sysc 100 0 0 0 0
expect_lines 100 'sysc .*\[003\]' all
ptrace script -o command -e syscalls:sys_enter_getppid -- sysc 100 0 0 0 0
expect_lines 100 getppid command
if ptrace script -C 2 -e syscalls:sys_enter_getppid --duration 1s 2>error; then
    fail "an offline CPU was traced"
fi
expect_text 'online.*0-1,3' error
