/* wakeup_delay.lua as a plugin that is built out of tree. */
#include <ptrace/plugin.h>

#define TID_LIMIT (1 << 22) /* the kernel's PID_MAX_LIMIT */

struct delay {
    const pt_field *pid, *next_pid, *next_comm;
    pt_result *by_comm;
    uint64_t woken_at[TID_LIMIT]; /* zero when not woken */
};

static uint64_t *woken_at(struct delay *self, const pt_event *event, const pt_field *tid)
{
    return &self->woken_at[pt_uint(event, tid) % TID_LIMIT];
}

static void on_waking(void *state, const pt_event *event)
{
    struct delay *self = state;
    *woken_at(self, event, self->pid) = event->time;
}

static void on_switch(void *state, const pt_event *event)
{
    struct delay *self = state;
    uint64_t *start = woken_at(self, event, self->next_pid);
    if (!*start)
        return;
    pt_value comm = PT_TEXT(pt_string(event, self->next_comm));
    pt_add(self->by_comm, &comm, (int64_t)(event->time - *start));
    *start = 0;
}

static void start(pt_run *run, void *state)
{
    struct delay *self = state;
    const pt_type *waking = pt_on(run, "sched:sched_waking", on_waking, self);
    const pt_type *switching = pt_on(run, "sched:sched_switch", on_switch, self);
    self->pid = pt_bind(run, waking, "pid");
    self->next_pid = pt_bind(run, switching, "next_pid");
    self->next_comm = pt_bind(run, switching, "next_comm");
    self->by_comm = pt_stats(run, "delay", .keys = PT_COLUMNS({"comm"}), .unit = PT_UNIT_NS);
}

PT_PLUGIN(.name = "wakeup-delay", .summary = "Time from a wakeup to the switch-in, by command",
          .state_size = sizeof(struct delay), .start = start);
