/* What a call's number means in an ABI, and whether any subscriber cares. */
#ifndef SYSCALL_KINDS_H
#define SYSCALL_KINDS_H

#include <ptrace/plugin.h>

enum { USUAL_NUMBERS = 1024 };

enum role {
    ROLE_PLAIN,
    ROLE_EXIT,      /* never returns */
    ROLE_EXEC,      /* may return under another number, and in another thread */
    ROLE_SIGRETURN, /* returns under the number -1 */
};

struct kind {
    const pt_name *name;
    enum role role;
    bool wanted;
};

struct kinds {
    pt_run *run;
    const pt_type *calls;
    struct kind usual[2][USUAL_NUMBERS]; /* by `compat` and number; filled on first use */
    pt_map *others;
};

struct kind kinds_find(struct kinds *kinds, int64_t number, bool compat);

PT_INLINE struct kind kind_of(struct kinds *kinds, int64_t number, bool compat)
{
    if ((uint64_t)number < USUAL_NUMBERS && kinds->usual[compat][number].name)
        return kinds->usual[compat][number];
    return kinds_find(kinds, number, compat);
}

/* The same for syscalls:sys_enter_NAME, whose name serves where the number is not known. */
struct kind kind_of_tracepoint(struct kinds *kinds, int64_t number, const char *name);

/* A filter for raw_syscalls that passes every event of the wanted calls. NULL passes all. */
const char *kinds_kernel_filter(struct kinds *kinds);

#endif
