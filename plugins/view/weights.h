/* Stacks' weights over time, in bounded memory: the more there are, the coarser their times. */
#ifndef VIEW_WEIGHTS_H
#define VIEW_WEIGHTS_H

#include <ptrace/plugin.h>

struct weighted_stack {
    uint64_t time, lane;
    const pt_name *comm;
    const pt_stack *stack;
};

struct weights {
    pt_map *sums;   /* struct weighted_stack -> uint64_t */
    uint64_t grain; /* times are rounded down to this, a power of two */
    uint64_t first, last;
    size_t limit;
    pt_result *table;
};

void weights_start(struct weights *self, pt_run *run, const char *name, size_t limit);
void weights_add(struct weights *self, struct weighted_stack place, uint64_t weight);
void weights_write(const struct weights *self);
void weights_release(struct weights *self);

#endif
