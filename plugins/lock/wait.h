/* The payloads of lock.wait and lock.futex. */
#ifndef LOCK_WAIT_H
#define LOCK_WAIT_H

#include <ptrace/plugin.h>

struct lock_wait {
    pt_interval interval;
    uint64_t address, caller;
    const pt_name *type;
    int64_t ret;
};

struct futex_call {
    pt_interval interval;
    uint64_t address; /* zero for a wait on several */
    const pt_name *symbol, *operation;
    int64_t ret;
    bool wait, timed_out, failed;
};

#endif
