/* Follows every task between running, waiting and sleeping, and publishes the intervals. */
#ifndef SCHED_SCHEDULE_H
#define SCHED_SCHEDULE_H

#include "sleeps.h"

/* The payload of sched.wait. */
struct sched_wait {
    pt_interval interval;
    bool preempted;
    bool by_interrupt;
    int64_t waker_tid, prev_tid;
    const pt_name *waker_comm, *prev_comm;
};

/* The payload of sched.run. */
struct sched_run {
    pt_interval interval;
    const pt_name *state;
};

struct schedule {
    pt_run *run;
    pt_demand waits, runs;
    struct sleeps sleeps;
    pt_slot threads;
    bool per_task, some_cpus;
    bool has_wakeups; /* without them, a sleep lasts until the switch-in */
    uint64_t *discarded, *unseen_starts, *unconfirmed;
    const pt_name *state_names[2][UINT8_MAX + 1]; /* by whether preempted, and letter */
    uint64_t gaps;                                /* how many switch gaps there have been */
    struct schedule_cpu {
        uint64_t last_gap; /* the value of `gaps` after this CPU's last one */
        bool has_switched, has_woken;
    } cpus[PT_MAX_CPUS + 1]; /* the last stands for an unknown CPU */
};

void schedule_start(struct schedule *self, pt_run *run);
/* `event` woke `task`, which belongs to `cpu` as far as the event tells. */
void schedule_wake(struct schedule *self, const pt_event *event, pt_task *task, int32_t cpu);
void schedule_switch(struct schedule *self, const pt_event *event, pt_task *prev,
                     pt_task_state prev_state, pt_task *next);
void schedule_migrate(struct schedule *self, pt_task *task, int32_t from, int32_t to);
/* Publishes what is still open. */
void schedule_finish(struct schedule *self);

#endif
