/* Walks the critical path back through the tasks' histories, and sums it. */
#ifndef WHY_WALK_H
#define WHY_WALK_H

#include "tree.h"

/* A stretch of one task's time that is still to be explained. */
struct stretch {
    struct history *history;
    struct node *node; /* under which it is summed; may be NULL */
    uint64_t start, end;
};

struct walker {
    struct histories *histories;
    struct tree *tree;
    PT_ARRAY(struct stretch) pending; /* each lies within a sleep of the one before */
    pt_map *path_rows;                /* serial and state -> pt_group * */
    uint64_t *forgotten_ns;
};

void walker_start(struct walker *self, struct histories *histories, struct tree *tree);
void walker_release(struct walker *self);
void walk(struct walker *self, struct stretch stretch);

#endif
