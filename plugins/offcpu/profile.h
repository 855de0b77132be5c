/* The result of `offcpu`, in whichever shape the options ask for. */
#ifndef OFFCPU_PROFILE_H
#define OFFCPU_PROFILE_H

#include "../sched/sleep.h"

struct profile {
    pt_run *run;
    pt_result *result;
    pt_map *groups; /* a place as it was recorded -> its pt_group * */
    bool collapsed, by_thread, wakers, wall;
};

/* Where a task spent some time. */
struct place {
    const pt_name *comm;
    int32_t tid;
    const pt_name *state;
    const pt_stack *stack;
    const struct sched_sleep *sleep; /* for its waker; NULL if the task was not asleep */
};

void offcpu_start(struct profile *self, pt_run *run, const char *name, const char *title);
void offcpu_add(struct profile *self, const struct place *place, uint64_t duration);
void offcpu_release(struct profile *self);

#endif
