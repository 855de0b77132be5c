/* Tells from the kernel's function names who or what ended a sleep. */
#ifndef SCHED_CAUSE_H
#define SCHED_CAUSE_H

#include "sleep.h"

enum cause { CAUSE_UNKNOWN, CAUSE_TASK, CAUSE_TIMER, CAUSE_BLOCK_IO, CAUSE_NETWORK, CAUSE_COUNT };

struct causes {
    pt_run *run;
    pt_map *verdicts; /* stack -> what it shows */
    const pt_name *names[CAUSE_COUNT];
};

void causes_start(struct causes *self, pt_run *run);
void causes_release(struct causes *self);

/* Where a wakeup fired. Text lacks the flags that say so, and then its stack may show it. */
pt_context causes_context(struct causes *self, const pt_event *event);

/*
 * Sets the sleep's cause, and withdraws a waker that an interrupt only happened to run on. The
 * wakeup fired in `context`; `stack` is the sleeper's. Either stack may be NULL.
 */
void causes_explain(struct causes *self, struct sched_sleep *sleep, pt_context context,
                    const pt_stack *stack);

/*
 * The stack of a switch or wakeup without the tracing code at its leaf and, for an interrupt,
 * without what that happened to stop. NULL for NULL. This looks up symbols, so keep the answer.
 */
const pt_stack *trim_stack(pt_run *run, const pt_stack *stack, bool interrupt);

#endif
