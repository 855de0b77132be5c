/* The table of the longest waits, each with its waker and the task that ran instead. */
#ifndef SCHED_WORST_H
#define SCHED_WORST_H

#include <ptrace/plugin.h>

#define WORST_LIMIT 1000

struct worst;

/* Declares the table, which holds `count` waits, from 1 to WORST_LIMIT. */
struct worst *worst_start(pt_run *run, const pt_type *wait_type, size_t count);
/* Considers a finished wait. Returns the duration that a later one must reach to matter. */
uint64_t worst_offer(struct worst *self, const pt_event *wait);
void worst_finish(struct worst *self);
void worst_free(struct worst *self);

#endif
