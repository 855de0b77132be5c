/* The payload of sched.sleep, for the plugins that read it. docs/derived-events.md explains it. */
#ifndef SCHED_SLEEP_H
#define SCHED_SLEEP_H

#include <ptrace/plugin.h>

struct sched_sleep {
    pt_interval interval;
    const pt_name *state, *cause;
    int64_t waker_tid, waker_serial;
    const pt_name *waker_comm;
    const pt_stack *waker_stack;
    bool by_interrupt;
    bool probable;
};

static inline const struct sched_sleep *sched_sleep_of(const pt_event *event)
{
    return (const struct sched_sleep *)pt_interval_of(event);
}

static inline bool sched_sleep_is_blocked(const struct sched_sleep *sleep)
{
    return sleep->state->data[0] == 'D';
}

#endif
