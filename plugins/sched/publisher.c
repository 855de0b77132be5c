/* Publishes sched.wait, .run and .sleep: reads the scheduler's tracepoints into a schedule. */
#include "schedule.h"
#include "switches.h"

struct switches {
    struct switch_reader reader;
    struct schedule *schedule;
};

struct wakeups {
    struct schedule *schedule;
    const pt_field *pid, *target_cpu;
};

struct migrations {
    struct schedule *schedule;
    const pt_field *pid, *orig_cpu, *dest_cpu;
};

struct publisher {
    struct switches switches;
    struct wakeups wakeups, first_wakeups;
    struct migrations migrations;
    struct schedule schedule;
};

static int32_t cpu_in(const pt_event *event, const pt_field *field)
{
    int64_t cpu = field ? pt_int(event, field) : -1;
    return is_cpu(cpu) ? (int32_t)cpu : -1;
}

static void on_switch(void *state, const pt_event *event)
{
    const struct switches *self = state;
    pt_run *run = self->schedule->run;
    pt_task *prev = switch_prev(&self->reader, event);
    pt_task *next = switch_next(&self->reader, event);
    pt_task_state prev_state = pt_decode_task_state(run, pt_uint(event, self->reader.prev_state));
    schedule_switch(self->schedule, event, prev, prev_state, next);
}

static void on_wakeup(void *state, const pt_event *event)
{
    const struct wakeups *self = state;
    schedule_wake(self->schedule, event, task_named(self->schedule->run, event, self->pid),
                  cpu_in(event, self->target_cpu));
}

static void *bind_wakeup(pt_run *run, void *state, const pt_type *type)
{
    struct wakeups *self = state;
    self->pid = pt_bind(run, type, "pid");
    self->target_cpu = pt_find_field(type, "target_cpu");
    self->schedule->has_wakeups |= strcmp(type->name, SCHED_FIRST_WAKEUP) != 0;
    return self;
}

static void on_migration(void *state, const pt_event *event)
{
    const struct migrations *self = state;
    schedule_migrate(self->schedule, task_named(self->schedule->run, event, self->pid),
                     cpu_in(event, self->orig_cpu), cpu_in(event, self->dest_cpu));
}

static void *bind_migration(pt_run *run, void *state, const pt_type *type)
{
    struct migrations *self = state;
    self->pid = pt_bind(run, type, "pid");
    self->orig_cpu = pt_find_field(type, "orig_cpu");
    self->dest_cpu = pt_find_field(type, "dest_cpu");
    return self;
}

static void follow_wakeups(pt_run *run, struct publisher *self)
{
    struct schedule *schedule = &self->schedule;
    self->wakeups.schedule = self->first_wakeups.schedule = self->migrations.schedule = schedule;
    pt_on(run, SCHED_WAKEUP, on_wakeup, &self->wakeups, bind_wakeup,
          .stack = schedule->sleeps.demand.stack, .optional = true, .all = true,
          .system_wide = true);
    pt_on(run, SCHED_FIRST_WAKEUP, on_wakeup, &self->first_wakeups, bind_wakeup, .optional = true,
          .all = true, .system_wide = true);
    if (schedule->some_cpus)
        pt_on(run, SCHED_MIGRATION, on_migration, &self->migrations, bind_migration,
              .optional = true, .all = true, .system_wide = true);
}

static void start(pt_run *run, void *state)
{
    struct publisher *self = state;
    struct schedule *schedule = self->switches.schedule = &self->schedule;
    schedule_start(schedule, run);
    pt_demand waits = schedule->waits, runs = schedule->runs, sleeps = schedule->sleeps.demand;
    pt_on(run, SCHED_SWITCH, on_switch, &self->switches, bind_switch_reader,
          .stack = runs.stack || sleeps.stack, .all = true, .system_wide = true,
          .cgroup = waits.cgroup || runs.cgroup || sleeps.cgroup);
    if (waits.type || sleeps.type)
        follow_wakeups(run, self);
}

static void finish(pt_run *run, void *state)
{
    struct schedule *schedule = &((struct publisher *)state)->schedule;
    bool waits = schedule->waits.type, sleeps = schedule->sleeps.demand.type;
    schedule_finish(schedule);
    if ((waits || sleeps) && !schedule->has_wakeups)
        pt_warn(run,
                "the recording has no wakeups, so only waits after preemption are seen%s; "
                "record sched:sched_waking too",
                sleeps ? ", and a sleep includes the wait that follows it" : "");
    if (schedule->per_task)
        pt_warn(run, "the recording follows only some tasks, so it lacks their switch-ins and "
                     "wakeups from outside; only what is certain is reported (record with -a)");
    if ((waits || sleeps) && schedule->some_cpus)
        pt_warn(run, "the recording covers only some CPUs, so a task that seems to wait or sleep "
                     "may have run on another (record all CPUs, or pin the tasks)");
}

static void release(void *state)
{
    causes_release(&((struct publisher *)state)->schedule.sleeps.causes);
}

PT_PLUGIN(.name = "sched", .summary = "Pairs scheduler events into waits, runs and sleeps",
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
                  .needs = PT_STRINGS(SCHED_SWITCH),
                  .uses = PT_STRINGS(SCHED_WAKEUP, SCHED_FIRST_WAKEUP),
              },
              {
                  .name = "sched.run",
                  .summary = "A task ran on a CPU",
                  .fields = PT_FIELDS(PT_FIELD(struct sched_run, state, PT_FIELD_NAME)),
                  .needs = PT_STRINGS(SCHED_SWITCH),
              },
              {
                  .name = "sched.sleep",
                  .summary = "A task slept or was blocked until it was woken",
                  .fields = PT_FIELDS(PT_FIELD(struct sched_sleep, state, PT_FIELD_NAME),
                                      PT_FIELD(struct sched_sleep, cause, PT_FIELD_NAME),
                                      PT_FIELD(struct sched_sleep, waker_tid, PT_FIELD_INT),
                                      PT_FIELD(struct sched_sleep, waker_comm, PT_FIELD_NAME),
                                      PT_FIELD(struct sched_sleep, waker_serial, PT_FIELD_INT),
                                      PT_FIELD(struct sched_sleep, waker_stack, PT_FIELD_STACK),
                                      PT_FIELD(struct sched_sleep, by_interrupt, PT_FIELD_BOOL),
                                      PT_FIELD(struct sched_sleep, probable, PT_FIELD_BOOL)),
                  .needs = PT_STRINGS(SCHED_SWITCH),
                  .uses = PT_STRINGS(SCHED_WAKEUP, SCHED_FIRST_WAKEUP),
              }),
          .state_size = sizeof(struct publisher), .start = start, .finish = finish,
          .release = release);
