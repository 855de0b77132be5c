/* The part of a scheduler event's stack that is worth showing, worked out once for each stack. */
#ifndef SCHED_BRIEF_STACK_H
#define SCHED_BRIEF_STACK_H

#include "../common/callers.h"

struct brief_stack {
    const pt_stack *stack;
    const pt_name *line; /* "leaf <- caller <- ..." */
};

struct brief_stacks {
    size_t depth; /* the most frames to keep; zero for all */
    struct callers scheduler;
    pt_map *by_stack;
    pt_buffer line;
};

/* Both members are NULL when the event has no stack, or nothing is left of it. */
struct brief_stack brief_stack_of(struct brief_stacks *cache, pt_run *run, const pt_event *event);
void brief_stacks_release(struct brief_stacks *cache);

#endif
