/* The payload of kmem.object: one slab object, from its allocation to its free. */
#ifndef KMEM_OBJECT_H
#define KMEM_OBJECT_H

#include <ptrace/plugin.h>

struct kmem_object {
    pt_interval interval;
    uint64_t address, caller;
    const pt_name *cache;
    int64_t bytes_requested, bytes_allocated;
    int64_t free_cpu;
    bool free_seen;      /* false if it is still live, or its address was simply allocated again */
    bool doubtful;       /* events were lost in its life, and its true free may be among them */
    bool alloc_selected; /* the allocation itself passed --pid, --time and the like */
};

#endif
