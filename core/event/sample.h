/* An event as a source hands it over. Handlers see its first member. */
#ifndef EVENT_SAMPLE_H
#define EVENT_SAMPLE_H

#include <ptrace/stack.h>

/* Arrays of 64-bit words point into the record, and may be unaligned: read them with load_u64(). */
struct words {
    const uint8_t *data;
    size_t count;
};

struct registers {
    uint64_t mask; /* which are present, in ascending order */
    const uint8_t *values;
};

/* A frame that the source knows by name. It keeps each distinct one for the run. */
struct given_frame {
    pt_frame frame;
    const pt_frame *adopted; /* belongs to the symbols layer; NULL at first */
};

struct sample_extras {
    uint32_t present; /* bit N: values[N] was recorded */
    uint64_t values[PT_EXTRA_COUNT];
    struct words counters;             /* as PERF_SAMPLE_READ has them */
    struct words branches;             /* three words each */
    struct registers registers[2];     /* by pt_register_set */
    pt_text user_stack;                /* the bytes from the user stack pointer up */
    struct given_frame *const *frames; /* in place of a chain, the leaf first */
    size_t frame_count;
};

struct sample {
    pt_event event;
    int32_t pid, tid;                   /* as recorded; -1 when unknown */
    uint8_t mode;                       /* PERF_RECORD_MISC_KERNEL, _USER, ...: where `ip` lies */
    struct words chain;                 /* leaf first, with PERF_CONTEXT_* markers */
    const struct sample_extras *extras; /* NULL for most */
    const pt_stack *stack;              /* once it has been interned; given for a derived event */
};

static inline struct sample *sample_of(const pt_event *event)
{
    return (struct sample *)(uintptr_t)event;
}

#endif
