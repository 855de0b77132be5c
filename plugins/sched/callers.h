/* The part of a scheduler event's stack that is worth showing, worked out once for each stack. */
#ifndef SCHED_CALLERS_H
#define SCHED_CALLERS_H

#include <ptrace/plugin.h>

struct callers {
    const pt_stack *stack;
    const pt_name *line; /* "leaf <- caller <- ..." */
};

struct caller_cache {
    size_t depth; /* the most frames to keep; zero for all */
    pt_map *by_stack;
    pt_buffer line;
};

/* Both members are NULL when the event has no stack, or nothing is left of it. */
struct callers callers_of(struct caller_cache *cache, pt_run *run, const pt_event *event);
void caller_cache_release(struct caller_cache *cache);

#endif
