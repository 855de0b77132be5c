/* The critical path, summed as a tree of who waited for whom. */
#ifndef WHY_TREE_H
#define WHY_TREE_H

#include "history.h"

/* The root of a followed task; a link to another task; or a leaf, where the path ends. */
struct node {
    pt_task *task, *other; /* both held; `other` is NULL but in a link */
    const pt_name *cause;
    enum state state;
    bool probable, by_interrupt;
    uint32_t depth;
    size_t row; /* its number in the report, from one; zero if it is not shown */
    uint64_t total, count;
    uint64_t whole; /* the total of its root; set for the report */
    PT_ARRAY(struct node *) children;
};

struct tree {
    pt_run *run;
    pt_result *rows, *path, *stack_rows;
    double least_share; /* in percent */
    PT_ARRAY(struct node *) nodes;
    struct node top; /* its children are the roots */
    pt_map *by_key;
    pt_map *stacks;        /* node, sleeper's stack, waker's stack -> uint64_t */
    uint64_t *unlisted_ns; /* the time that found no room in it */
    size_t row_count;
    pt_buffer text;
};

void tree_start(struct tree *self, pt_run *run);
void tree_release(struct tree *self);
/* NULL when the tree is full. */
struct node *tree_root(struct tree *self, pt_task *task);
/*
 * Adds time that `task` spent in `span` below `parent`, waiting for `other` unless that is NULL.
 * Returns its node, or NULL if there is no room for one or no parent.
 */
struct node *tree_add(struct tree *self, struct node *parent, pt_task *task, pt_task *other,
                      const struct span *span, uint64_t duration);
const char *state_word(enum state state);

void tree_report(struct tree *self);

#endif
