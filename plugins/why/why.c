/* `ptrace why TASK`: writes the scheduler's intervals into the tasks' histories. */
#include "../sched/sleep.h"
#include "targets.h"

struct why {
    pt_run *run;
    struct histories histories;
    struct tree tree;
    struct walker walker;
    struct targets targets;
    const pt_field *next_pid;
    bool has_first_wakeups;
};

static struct span span_of(const pt_event *event, enum state state)
{
    const pt_interval *interval = pt_interval_of(event);
    return (struct span){interval->start, interval->start + interval->duration, .state = state};
}

static void on_run(void *state, const pt_event *event)
{
    struct why *self = state;
    if (event->task->tid <= 0)
        return;
    struct span span = span_of(event, RUNNING);
    history_add(&self->histories, history_of(&self->histories, event->task), &span);
    targets_advance(&self->targets, event->task);
}

static void on_wait(void *state, const pt_event *event)
{
    struct why *self = state;
    struct history *history = history_of(&self->histories, event->task);
    struct span span = span_of(event, RUNNABLE);
    /* Until a child's first wakeup, its parent is still making it. */
    if (history->birth && !history->count && span.start <= history->first_seen)
        history->birth = span.start;
    history_add(&self->histories, history, &span);
    targets_advance(&self->targets, event->task);
}

static void on_sleep(void *state, const pt_event *event)
{
    struct why *self = state;
    const struct sched_sleep *sleep = sched_sleep_of(event);
    struct span span = span_of(event, sched_sleep_is_blocked(sleep) ? BLOCKED : SLEEPING);
    span.stack = pt_event_stack(self->run, event);
    span.waker_stack = sleep->waker_stack;
    span.cause = sleep->cause;
    span.probable = sleep->probable;
    span.by_interrupt = sleep->by_interrupt;
    if (sleep->waker_tid != PT_UNKNOWN) {
        span.other = (uint64_t)sleep->waker_serial;
        /* A waker that has never switched has no history yet. */
        pt_task *waker = pt_find_task(self->run, (int32_t)sleep->waker_tid);
        if (waker)
            history_of(&self->histories, waker);
    }
    history_add(&self->histories, history_of(&self->histories, event->task), &span);
}

/* Where first wakeups are not recorded, a child is known to wait from its fork to its first run. */
static void add_first_wait(struct why *self, struct history *history, uint64_t now)
{
    if (!self->has_first_wakeups && history->birth && history->first_seen == now &&
        !pt_input_of(self->run)->per_task && !pt_lost_since(self->run, history->birth, PT_ANY_CPU))
        history_add(&self->histories, history,
                    &(struct span){history->birth, now, .state = RUNNABLE});
}

/* A waker's run is often not over, and so not published, when the path reaches it. */
static void on_switch(void *state, const pt_event *event)
{
    struct why *self = state;
    pt_task *next = pt_task_of(self->run, (int32_t)pt_int(event, self->next_pid), event->cpu);
    if (event->task->tid > 0) {
        history_of(&self->histories, event->task)->running_since = 0;
        targets_consider(&self->targets, event->task);
    }
    if (next->tid > 0) {
        struct history *history = history_of(&self->histories, next);
        if (!history->count)
            add_first_wait(self, history, event->time);
        history->running_since = event->time;
        history->cpu = event->cpu;
        targets_consider(&self->targets, next);
    }
}

static void *bind_switch(pt_run *run, void *state, const pt_type *type)
{
    struct why *self = state;
    self->next_pid = pt_bind(run, type, "next_pid");
    return self;
}

static void on_task_end(void *state, pt_task *task)
{
    struct why *self = state;
    targets_end(&self->targets, task, pt_now(self->run));
    history_end(&self->histories, task);
}

static void start(pt_run *run, void *state)
{
    struct why *self = state;
    int64_t budget = pt_option_int(run, "history");
    if (budget < 0)
        pt_fail_usage(run, "--history takes a number of intervals, not %lld", (long long)budget);
    self->run = run;
    histories_start(&self->histories, run, (size_t)budget);
    tree_start(&self->tree, run);
    walker_start(&self->walker, &self->histories, &self->tree);
    targets_start(&self->targets, &self->walker);

    pt_on(run, "sched.sleep", on_sleep, self, .stack = true, .all = true);
    pt_on(run, "sched.wait", on_wait, self, .all = true);
    pt_on(run, "sched.run", on_run, self, .all = true);
    pt_on(run, "sched:sched_switch", on_switch, self, bind_switch, .optional = true, .all = true,
          .system_wide = true);
    pt_on_task_end(run, on_task_end, self);
    self->has_first_wakeups = pt_find_type(run, "sched:sched_wakeup_new");
}

static void end_at_last_event(void *state, pt_task *task)
{
    struct why *self = state;
    targets_end(&self->targets, task, pt_now(self->run));
}

static void finish(pt_run *run, void *state)
{
    struct why *self = state;
    const char *name = self->targets.name;
    pt_each_task(run, end_at_last_event, self);
    if (!self->targets.any_matched)
        pt_fail(run,
                "no task '%s' was switched in or out in %s; `ptrace sched summary` lists those "
                "that were",
                name, pt_input_of(run)->name);
    else if (!self->targets.any_time)
        pt_warn(run, "'%s' was not seen in the time that is selected", name);
    tree_report(&self->tree);
}

static void release(void *state)
{
    struct why *self = state;
    walker_release(&self->walker);
    tree_release(&self->tree);
    histories_release(&self->histories);
}

PT_PLUGIN(.name = "why", .summary = "The chain of tasks behind a task's waits",
          .help = "Follows each sleep of TASK to the task that ended it, and that one's sleeps in\n"
                  "turn, down to a cause: running, waiting for a CPU, a timer, block I/O or the\n"
                  "network. This needs sched_switch and sched_waking from all CPUs, best with\n"
                  "stacks. Each live task keeps its last 1024 intervals, and --history more are\n"
                  "shared; what lies beyond is shown as unknown, and counted.",
          .example = "ptrace why client -- ./run-benchmark\n"
                     "ptrace why 1234 -i perf.data --time 18.82,18.89",
          .options = PT_OPTIONS({"task", PT_OPTION_TEXT, "a tid, a name or a glob", "TASK",
                                 .required = true, .positional = true},
                                {"min-share", PT_OPTION_REAL,
                                 "sum up the branches smaller than this", "PERCENT", .preset = "1"},
                                {"history", PT_OPTION_INT,
                                 "how many intervals to keep, at 56 bytes each",
                                 .preset = "1000000"}),
          .state_size = sizeof(struct why), .start = start, .finish = finish, .release = release);
