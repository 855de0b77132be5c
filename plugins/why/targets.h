/* Chooses the tasks that the user asked about, and walks their paths as their time passes. */
#ifndef WHY_TARGETS_H
#define WHY_TARGETS_H

#include "walk.h"

enum { MAX_TARGETS = 64 }; /* alive at once; each costs a walk of its own */

struct target {
    struct history *history; /* NULL in a free place */
    struct node *root;
    uint64_t settled; /* its path is summed up to here; zero before the first walk */
    bool on_trial;    /* it has the name from its parent, and may be about to take its own */
};

struct targets {
    pt_run *run;
    struct walker *walker;
    const char *name;
    long tid; /* -1 unless the name is a number */
    uint64_t window_start, window_end, first_switch;
    pt_slot candidates;
    struct target places[MAX_TARGETS];
    uint64_t *left_out;
    bool any_matched, any_time;
};

void targets_start(struct targets *self, struct walker *walker);
/* Starts or stops following the task, if its name has changed. */
void targets_consider(struct targets *self, pt_task *task);
/* The task's history is complete up to its last span. */
void targets_advance(struct targets *self, pt_task *task);
/* The task, or the input, ended at `time`. */
void targets_end(struct targets *self, pt_task *task, uint64_t time);

#endif
