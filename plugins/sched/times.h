/* The tables `threads` and `cpus`: where each thread's and each CPU's time went. */
#ifndef SCHED_TIMES_H
#define SCHED_TIMES_H

#include <ptrace/plugin.h>

struct times;

/* Declares the tables, and subscribes to what fills them. */
struct times *times_start(pt_run *run);
void times_finish(struct times *self);
void times_free(struct times *self);

#endif
