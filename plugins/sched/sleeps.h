/* Gathers each task's sleep from its switch-out and its wakeup, until the schedule judges it. */
#ifndef SCHED_SLEEPS_H
#define SCHED_SLEEPS_H

#include "cause.h"

struct sleeps {
    pt_run *run;
    pt_demand demand;
    pt_slot sleepers;
    struct causes causes;
};

struct sleeper {
    struct sched_sleep sleep;
    const pt_stack *stack;
    pt_context context;   /* of the wakeup */
    int32_t cpu;          /* that it left */
    uint64_t gaps_before; /* the switch gaps up to then */
    bool pending;         /* it went to sleep, and that is neither published nor given up */
};

static inline struct sleeper *sleeper_of(const struct sleeps *self, pt_task *task)
{
    return pt_task_data(task, self->sleepers);
}

void sleeps_start(struct sleeps *self, pt_run *run);
/* `event` switched the task out. A wakeup that came before it counts only if `woken`. */
struct sleeper *sleeps_begin(struct sleeps *self, const pt_event *event, pt_task *task,
                             const pt_name *state, bool woken);
void sleeps_note_waker(struct sleeps *self, const pt_event *event, pt_task *task);
void sleeps_publish(struct sleeps *self, pt_task *task, uint64_t end, bool open);

#endif
