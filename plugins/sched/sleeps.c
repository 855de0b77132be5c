/* Stacks are taken whenever the input has them, unless every subscriber does without. */
#include "sleeps.h"

static const pt_stack *stack_of(const struct sleeps *self, const pt_event *event)
{
    bool wanted = !self->demand.times_only && (event->type->has & PT_HAS_STACK);
    return wanted ? pt_event_stack(self->run, event) : NULL;
}

void sleeps_start(struct sleeps *self, pt_run *run)
{
    self->run = run;
    self->demand = pt_demand_for(run, "sched.sleep");
    if (self->demand.type)
        self->sleepers = pt_task_slot(run, sizeof(struct sleeper));
    causes_start(&self->causes, run);
}

static void set_waker(struct sleeper *sleeper, const pt_task *waker, const pt_stack *stack,
                      pt_context context)
{
    sleeper->sleep.waker_tid = waker ? waker->tid : PT_UNKNOWN;
    sleeper->sleep.waker_serial = waker ? (int64_t)waker->serial : PT_UNKNOWN;
    sleeper->sleep.waker_comm = waker ? waker->comm : NULL;
    sleeper->sleep.waker_stack = stack;
    sleeper->sleep.by_interrupt = sleeper->sleep.probable = false;
    sleeper->context = context;
}

struct sleeper *sleeps_begin(struct sleeps *self, const pt_event *event, pt_task *task,
                             const pt_name *state, bool woken)
{
    struct sleeper *sleeper = sleeper_of(self, task);
    if (!woken)
        set_waker(sleeper, NULL, NULL, PT_IN_UNKNOWN);
    sleeper->sleep.interval.start = event->time;
    sleeper->sleep.state = state;
    sleeper->stack = stack_of(self, event);
    sleeper->cpu = event->cpu;
    sleeper->pending = true;
    return sleeper;
}

void sleeps_note_waker(struct sleeps *self, const pt_event *event, pt_task *task)
{
    const pt_task *waker = event->task->tid > 0 && event->task != task ? event->task : NULL;
    set_waker(sleeper_of(self, task), waker, stack_of(self, event),
              causes_context(&self->causes, event));
}

void sleeps_publish(struct sleeps *self, pt_task *task, uint64_t end, bool open)
{
    struct sleeper *sleeper = sleeper_of(self, task);
    pt_interval *interval = &sleeper->sleep.interval;
    interval->duration = end - PT_MIN(interval->start, end);
    interval->open = open;
    causes_explain(&self->causes, &sleeper->sleep, sleeper->context, sleeper->stack);
    sleeper->pending = false;
    pt_publish(self->run, self->demand.type, task, sleeper->cpu, sleeper->stack, interval);
}
