/* Publishes sched.wait and sched.run: reads the scheduler's tracepoints into a schedule. */
#include "schedule.h"

#define SWITCH "sched:sched_switch"
#define WAKEUP "sched:sched_waking|sched:sched_wakeup"
#define FIRST_WAKEUP "sched:sched_wakeup_new"

struct switches {
    struct schedule *schedule;
    const pt_field *prev_pid, *prev_state, *next_pid;
};

struct wakeups {
    struct schedule *schedule;
    const pt_field *pid, *target_cpu;
};

struct publisher {
    struct switches switches;
    struct wakeups wakeups, first_wakeups;
    struct schedule schedule;
};

static pt_task *task_in(pt_run *run, const pt_event *event, const pt_field *tid)
{
    return pt_task_of(run, (int32_t)pt_int(event, tid), event->cpu);
}

static void on_switch(void *state, const pt_event *event)
{
    const struct switches *self = state;
    pt_run *run = self->schedule->run;
    pt_task *prev = task_in(run, event, self->prev_pid);
    pt_task *next = task_in(run, event, self->next_pid);
    pt_task_state prev_state = pt_decode_task_state(run, pt_uint(event, self->prev_state));
    schedule_switch(self->schedule, event, prev, prev_state, next);
}

static void on_wakeup(void *state, const pt_event *event)
{
    const struct wakeups *self = state;
    int64_t cpu = self->target_cpu ? pt_int(event, self->target_cpu) : -1;
    schedule_wake(self->schedule, event, task_in(self->schedule->run, event, self->pid),
                  cpu >= 0 && cpu < PT_MAX_CPUS ? (int32_t)cpu : -1);
}

static void *bind_switch(pt_run *run, void *state, const pt_type *type)
{
    struct switches *self = state;
    self->prev_pid = pt_bind(run, type, "prev_pid");
    self->prev_state = pt_bind(run, type, "prev_state");
    self->next_pid = pt_bind(run, type, "next_pid");
    return self;
}

static void *bind_wakeup(pt_run *run, void *state, const pt_type *type)
{
    struct wakeups *self = state;
    self->pid = pt_bind(run, type, "pid");
    self->target_cpu = pt_find_field(type, "target_cpu");
    return self;
}

static void follow_wakeups(pt_run *run, const char *pattern, struct wakeups *wakeups)
{
    pt_on(run, pattern, on_wakeup, wakeups, bind_wakeup, .optional = true, .all = true,
          .system_wide = true);
}

static void start(pt_run *run, void *state)
{
    struct publisher *self = state;
    struct schedule *schedule = &self->schedule;
    schedule_start(schedule, run);
    self->switches.schedule = self->wakeups.schedule = self->first_wakeups.schedule = schedule;

    pt_on(run, SWITCH, on_switch, &self->switches, bind_switch, .stack = schedule->runs.stack,
          .all = true, .system_wide = true);
    if (schedule->waits.type) {
        follow_wakeups(run, WAKEUP, &self->wakeups);
        follow_wakeups(run, FIRST_WAKEUP, &self->first_wakeups);
    }
}

static void finish(pt_run *run, void *state)
{
    struct publisher *self = state;
    schedule_finish(&self->schedule);
    if (self->schedule.waits.type && !self->wakeups.pid)
        pt_warn(run, "the recording has no wakeups, so only waits after preemption are seen; "
                     "record sched:sched_waking too");
    if (self->schedule.per_task)
        pt_warn(run, "the recording follows only some tasks, so it lacks their switch-ins and "
                     "wakeups from outside; only what is certain is reported (record with -a)");
}

PT_PLUGIN(.name = "sched", .summary = "Pairs scheduler events into waits and runs",
          .publishes = PT_PUBLISHES(
              {
                  .name = "sched.wait",
                  .summary = "A task waited for a CPU",
                  .fields = PT_FIELDS(PT_FIELD(struct sched_wait, preempted, PT_FIELD_BOOL),
                                      PT_FIELD(struct sched_wait, by_interrupt, PT_FIELD_BOOL),
                                      PT_FIELD(struct sched_wait, waker_tid, PT_FIELD_INT),
                                      PT_FIELD(struct sched_wait, waker_comm, PT_FIELD_NAME),
                                      PT_FIELD(struct sched_wait, prev_tid, PT_FIELD_INT),
                                      PT_FIELD(struct sched_wait, prev_comm, PT_FIELD_NAME)),
                  .needs = PT_STRINGS(SWITCH),
                  .uses = PT_STRINGS(WAKEUP, FIRST_WAKEUP),
              },
              {
                  .name = "sched.run",
                  .summary = "A task ran on a CPU",
                  .fields = PT_FIELDS(PT_FIELD(struct sched_run, state, PT_FIELD_NAME)),
                  .needs = PT_STRINGS(SWITCH),
              }),
          .state_size = sizeof(struct publisher), .start = start, .finish = finish);
