/* ftrace writes an event's stacks as events of their own, after it on the same CPU. */
#ifndef TRACEDAT_STACKS_H
#define TRACEDAT_STACKS_H

#include "tracedat/ring.h"

enum { CONTEXTS = 4, MAX_CHAIN = 1024 };

struct chain {
    size_t count;
    uint64_t words[MAX_CHAIN];
};

static inline bool is_stack(const struct kind *kind)
{
    return kind && (kind->role == ROLE_KERNEL_STACK || kind->role == ROLE_USER_STACK);
}

/* Task, softirq, hardirq or NMI: each may interrupt those before it. */
static inline unsigned context_of(const struct ring *ring, const struct record *record)
{
    enum { HARDIRQ = 0x08, SOFTIRQ = 0x10, NMI = 0x40 };
    uint8_t flags = ring_payload(ring, record)[COMMON_FLAGS];
    return flags & NMI ? 3 : flags & HARDIRQ ? 2 : flags & SOFTIRQ ? 1 : 0;
}

/* Gives the sample of the ring's current record its stacks, which `chain` will hold. */
void join_stacks(const struct ring *ring, struct sample *sample, struct chain *chain);

#endif
