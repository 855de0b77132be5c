/* The payload of syscall.call. */
#ifndef SYSCALL_CALL_H
#define SYSCALL_CALL_H

#include <ptrace/plugin.h>

enum { SYSCALL_ARGS = 6 };

/* An open call has no `ret`, and no duration either unless it is `in_progress`. */
struct syscall_call {
    pt_interval interval;
    const pt_name *name;
    int64_t number, ret;
    union { /* PT_UNKNOWN where not recorded */
        int64_t args[SYSCALL_ARGS];
        struct {
            int64_t arg0, arg1, arg2, arg3, arg4, arg5;
        };
    };
    bool failed;
    bool interrupted; /* it returned one of the kernel's restart codes */
    bool in_progress; /* the input ended during it */
    bool compat;      /* made by a 32-bit task */
};

static inline const struct syscall_call *syscall_call_of(const pt_event *event)
{
    return (const void *)pt_interval_of(event);
}

#endif
