# shellcheck shell=dash
# With kernel addresses hidden, no kernel symbol is invented, and the cause is named.
set_sysctl kptr_restrict 2
trap 'set_sysctl kptr_restrict 0' EXIT
ptrace collapse -g -e kmem:kmem_cache_alloc -o stacks -- sysc 10 5 0 0 0 2>warnings
expect_text '^sysc;' stacks
expect_lines 0 'do_syscall_64|entry_SYSCALL' stacks
expect_text kptr_restrict warnings
