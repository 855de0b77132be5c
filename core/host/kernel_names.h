/* The names of system calls, by the recording's architecture rather than ours. */
#ifndef HOST_KERNEL_NAMES_H
#define HOST_KERNEL_NAMES_H

#include <ptrace/text.h>

enum { SYSCALLS_PER_ABI = 1024 };

/* A cache for one architecture, filled as numbers are asked for. A zeroed one is empty. */
struct syscall_names {
    struct syscall_table {
        const struct syscall_abi *abi; /* NULL until first used */
        const pt_name *names[SYSCALLS_PER_ABI];
        bool asked[SYSCALLS_PER_ABI];
    } native, compat;
    bool warned; /* that this build lacks libseccomp */
};

/* `arch` is as uname -m prints it, or NULL. Returns NULL for a call that has no known name. */
const pt_name *syscall_name(struct syscall_names *names, const char *arch, int64_t number,
                            bool compat);

#endif
