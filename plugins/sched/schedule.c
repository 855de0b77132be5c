/*
 * A task is in one phase at a time, and leaving a phase publishes its interval. Gaps are judged
 * only then, so a gap costs the same however many tasks it touches.
 */
#include "schedule.h"

enum phase {
    UNSEEN,
    SLEEPING,
    RUNNING,
    PREEMPTED,   /* waiting since it was switched out runnable */
    WOKEN,       /* waiting since its wakeup */
    WOKEN_EARLY, /* woken while it ran: waiting since its switch-out, unless it is woken again */
};

struct waker {
    int64_t tid;
    const pt_name *comm;
    bool interrupt;
};

struct thread {
    enum phase phase;
    int32_t cpu;          /* where it runs or is queued */
    uint64_t since;       /* when the phase began */
    uint64_t gaps_before; /* the switch gaps up to then */
    struct waker waker;
    bool woken_while_running;
    bool recorded; /* events fire in its context, so none of its runs passes unseen */
};

#define NO_WAKER ((struct waker){.tid = PT_UNKNOWN})

static struct thread *thread_of(const struct schedule *self, pt_task *task)
{
    return pt_task_data(task, self->threads);
}

static struct schedule_cpu *cpu_at(struct schedule *self, int32_t cpu)
{
    return &self->cpus[PT_MIN((uint32_t)cpu, PT_MAX_CPUS)];
}

static bool is_waiting(const struct thread *thread)
{
    return thread->phase >= PREEMPTED;
}

static void enter(const struct schedule *self, struct thread *thread, enum phase phase,
                  uint64_t time, int32_t cpu)
{
    thread->phase = phase;
    thread->since = time;
    thread->cpu = cpu;
    thread->gaps_before = self->gaps;
    thread->woken_while_running = false;
}

/* ---- Gaps ---- */

static void on_gap(void *state, const pt_gap *gap)
{
    struct schedule *self = state;
    if (gap->kind == PT_GAP_SWITCH)
        cpu_at(self, gap->cpu)->last_gap = ++self->gaps;
}

/* The input does not list its CPUs, so those count as recorded that have shown an event. */
static bool is_unrecorded(struct schedule *self, int32_t cpu)
{
    return PT_UNLIKELY(self->some_cpus) && cpu >= 0 && !cpu_at(self, cpu)->has_switched &&
           !cpu_at(self, cpu)->has_woken;
}

static inline bool has_gap_since(struct schedule *self, uint64_t gaps, int32_t cpu, int32_t other)
{
    return PT_UNLIKELY(self->gaps != gaps) &&
           PT_MAX(cpu_at(self, cpu)->last_gap, cpu_at(self, other)->last_gap) > gaps;
}

/* Whether the thread, which is now found on `cpu`, may have left its phase unseen. */
static inline bool is_doubtful(struct schedule *self, const struct thread *thread, int32_t cpu)
{
    if (has_gap_since(self, thread->gaps_before, thread->cpu, cpu) ||
        (thread->cpu != cpu && is_unrecorded(self, thread->cpu)))
        return true;
    /* A run ends on its own CPU, but any CPU can take a waiting task. */
    return pt_lost_since(self->run, thread->since, is_waiting(thread) ? PT_ANY_CPU : thread->cpu);
}

/* Gives up the thread's interval, and counts it if anyone asked for such intervals. */
static void discard(struct schedule *self, struct thread *thread)
{
    if ((is_waiting(thread) && self->waits.type) || (thread->phase == RUNNING && self->runs.type))
        ++*self->discarded;
    thread->phase = UNSEEN;
}

static inline void discard_sleep(struct schedule *self, pt_task *task)
{
    if (!self->sleeps.demand.type)
        return;
    struct sleeper *sleeper = sleeper_of(&self->sleeps, task);
    *self->discarded += sleeper->pending;
    sleeper->pending = false;
}

static void on_task_end(void *state, pt_task *task)
{
    discard_sleep(state, task);
    discard(state, thread_of(state, task));
}

/* ---- Publishing ---- */

static pt_interval interval_until(const struct thread *thread, uint64_t end, bool open)
{
    return (pt_interval){thread->since, end - PT_MIN(thread->since, end), open};
}

/* `prev` gave up `cpu` to the task. It is NULL for a wait that is still open. */
static inline void publish_wait(struct schedule *self, pt_task *task, uint64_t end, int32_t cpu,
                                const pt_task *prev)
{
    const struct thread *thread = thread_of(self, task);
    struct sched_wait wait = {
        .interval = interval_until(thread, end, !prev),
        .preempted = thread->phase == PREEMPTED,
        .by_interrupt = thread->waker.interrupt,
        .waker_tid = thread->waker.tid,
        .waker_comm = thread->waker.comm,
        .prev_tid = prev ? prev->tid : PT_UNKNOWN,
        .prev_comm = prev ? prev->comm : NULL,
    };
    pt_publish(self->run, self->waits.type, task, cpu, NULL, &wait.interval);
}

static const pt_name *state_name(struct schedule *self, pt_task_state state)
{
    const char letters[] = {state.letter, '+'};
    const pt_name **name = &self->state_names[state.preempted][(uint8_t)state.letter];
    if (PT_UNLIKELY(!*name))
        *name = pt_intern((pt_text){letters, state.preempted ? 2 : 1});
    return *name;
}

/*
 * A run that passed unseen would have needed a wakeup too, so where wakeups are recorded a missing
 * switch alone puts no sleep in doubt. On some machines, long sleeps always overlap one.
 */
static bool sleep_is_doubtful(struct schedule *self, const struct thread *thread,
                              const struct sleeper *sleeper, int32_t cpu)
{
    return (thread->cpu != cpu && is_unrecorded(self, thread->cpu)) ||
           (!self->has_wakeups && has_gap_since(self, sleeper->gaps_before, sleeper->cpu, cpu)) ||
           pt_lost_since(self->run, sleeper->sleep.interval.start, PT_ANY_CPU);
}

/* The task gets `cpu`, or else the input has ended and `cpu` is -1. */
static void end_sleep(struct schedule *self, pt_task *task, int32_t cpu, bool at_end)
{
    const struct thread *thread = thread_of(self, task);
    const struct sleeper *sleeper = sleeper_of(&self->sleeps, task);
    bool woken = is_waiting(thread);
    if (!sleeper->pending)
        return;
    bool end_is_known = woken || (!self->per_task && (at_end || !self->has_wakeups));
    if (!end_is_known || sleep_is_doubtful(self, thread, sleeper, cpu))
        discard_sleep(self, task);
    else
        sleeps_publish(&self->sleeps, task, woken ? thread->since : pt_now(self->run),
                       at_end && !woken);
}

/*
 * The task is found on a CPU. If its switch-in is missing, a sleep that it was woken from stands.
 */
static inline void catch_up_sleep(struct schedule *self, pt_task *task, int32_t cpu)
{
    if (!self->sleeps.demand.type || !sleeper_of(&self->sleeps, task)->pending)
        return;
    if (thread_of(self, task)->phase == WOKEN && !self->per_task)
        end_sleep(self, task, cpu, false);
    else
        discard_sleep(self, task);
}

/* ---- Wakeups ---- */

static struct waker waker_of(struct schedule *self, const pt_event *event)
{
    pt_context context = causes_context(&self->sleeps.causes, event);
    if (context == PT_IN_HARDIRQ || context == PT_IN_SOFTIRQ)
        return (struct waker){.tid = PT_UNKNOWN, .interrupt = true};
    /* The idle task wakes nobody: it only delivers what another CPU has sent. */
    return context == PT_IN_TASK && event->task->tid > 0
               ? (struct waker){event->task->tid, event->task->comm}
               : NO_WAKER;
}

void schedule_wake(struct schedule *self, const pt_event *event, pt_task *task, int32_t cpu)
{
    struct thread *thread = thread_of(self, task);
    thread_of(self, event->task)->recorded = true;
    cpu_at(self, event->cpu)->has_woken = true;
    catch_up_sleep(self, event->task, event->cpu);
    if (task->tid <= 0)
        return;

    bool runnable = thread->phase == RUNNING || thread->phase == PREEMPTED;
    if (thread->phase == WOKEN || (runnable && is_doubtful(self, thread, thread->cpu))) {
        discard(self, thread); /* it must have gone to sleep unseen */
        discard_sleep(self, task);
    }
    if (thread->phase == PREEMPTED)
        return;

    thread->waker = waker_of(self, event);
    if (self->sleeps.demand.type)
        sleeps_note_waker(&self->sleeps, event, task);
    if (thread->phase == RUNNING || (thread->phase == UNSEEN && task == event->task))
        thread->woken_while_running = true;
    else
        enter(self, thread, WOKEN, event->time, cpu);
}

void schedule_migrate(struct schedule *self, pt_task *task, int32_t from, int32_t to)
{
    struct thread *thread = thread_of(self, task);
    if (is_unrecorded(self, from)) {
        discard(self, thread);
        discard_sleep(self, task);
    } else if (thread->phase != RUNNING) {
        thread->cpu = to;
    }
}

/* ---- Switches ---- */

static void end_run(struct schedule *self, const pt_event *event, pt_task *task,
                    pt_task_state state)
{
    struct thread *thread = thread_of(self, task);
    if (thread->phase != RUNNING) {
        ++*self->unseen_starts;
    } else if (thread->cpu != event->cpu || is_doubtful(self, thread, event->cpu)) {
        discard(self, thread);
    } else {
        struct sched_run run = {interval_until(thread, event->time, false),
                                state_name(self, state)};
        const pt_stack *stack = self->runs.stack ? pt_event_stack(self->run, event) : NULL;
        pt_publish(self->run, self->runs.type, task, event->cpu, stack, &run.interval);
    }
}

/* The task leaves a CPU that it was not seen to get. */
static void miss_switch_in(struct schedule *self, struct thread *thread, int32_t cpu)
{
    bool ran_from_the_start = !cpu_at(self, cpu)->has_switched && !self->per_task;
    if (ran_from_the_start && thread->phase == WOKEN)
        thread->woken_while_running = true;
    else
        discard(self, thread);
}

static bool is_dead(pt_task_state state)
{
    return state.letter == 'X' || state.letter == 'Z' || state.letter == 'x';
}

static void begin_sleep(struct schedule *self, const pt_event *event, pt_task *task,
                        pt_task_state state)
{
    enum phase phase = thread_of(self, task)->phase;
    if (task->tid > 0 && phase != PREEMPTED && !is_dead(state))
        sleeps_begin(&self->sleeps, event, task, state_name(self, state), phase == WOKEN_EARLY)
            ->gaps_before = self->gaps;
}

static void switch_out(struct schedule *self, const pt_event *event, pt_task *task,
                       pt_task_state state)
{
    struct thread *thread = thread_of(self, task);
    thread->recorded = true;
    catch_up_sleep(self, task, event->cpu);
    if (PT_UNLIKELY(is_waiting(thread)))
        miss_switch_in(self, thread, event->cpu);
    if (self->runs.type)
        end_run(self, event, task, state);

    enum phase phase = SLEEPING;
    if (task->tid > 0 && state.letter == 'R') {
        phase = PREEMPTED;
        thread->waker = NO_WAKER;
    } else if (PT_UNLIKELY(thread->woken_while_running)) {
        /* A per-task recording could lack the later wakeup that proves this one spent. */
        phase = is_dead(state) || self->per_task ? SLEEPING : WOKEN_EARLY;
    }
    enter(self, thread, phase, event->time, event->cpu);
    if (self->sleeps.demand.type)
        begin_sleep(self, event, task, state);
}

static void end_wait(struct schedule *self, const pt_event *event, pt_task *task,
                     const pt_task *prev)
{
    struct thread *thread = thread_of(self, task);
    if (!is_waiting(thread))
        ++*self->unseen_starts;
    else if ((self->per_task && !thread->recorded) || is_doubtful(self, thread, event->cpu))
        discard(self, thread);
    else
        publish_wait(self, task, event->time, event->cpu, prev);
}

static void switch_in(struct schedule *self, const pt_event *event, pt_task *task,
                      const pt_task *prev)
{
    struct thread *thread = thread_of(self, task);
    if (PT_UNLIKELY(thread->phase == RUNNING))
        discard(self, thread);
    if (self->sleeps.demand.type)
        end_sleep(self, task, event->cpu, false);
    if (self->waits.type && task->tid > 0)
        end_wait(self, event, task, prev);
    enter(self, thread, RUNNING, event->time, event->cpu);
}

void schedule_switch(struct schedule *self, const pt_event *event, pt_task *prev,
                     pt_task_state prev_state, pt_task *next)
{
    switch_out(self, event, prev, prev_state);
    switch_in(self, event, next, prev);
    cpu_at(self, event->cpu)->has_switched = true;
}

/* ---- Start and finish ---- */

void schedule_start(struct schedule *self, pt_run *run)
{
    self->run = run;
    self->waits = pt_demand_for(run, "sched.wait");
    self->runs = pt_demand_for(run, "sched.run");
    self->threads = pt_task_slot(run, sizeof(struct thread));
    sleeps_start(&self->sleeps, run);
    self->per_task = pt_input_of(run)->per_task;
    self->some_cpus = pt_input_of(run)->some_cpus;
    self->discarded = pt_discarded_intervals(run);
    self->unseen_starts = pt_unseen_starts(run);
    self->unconfirmed = pt_counter(run, "unconfirmed_waits",
                                   "tasks were woken as they ran, and may be waiting or asleep");
    pt_on_gap(run, on_gap, self);
    pt_on_task_end(run, on_task_end, self);
}

static void flush_task(void *state, pt_task *task)
{
    struct schedule *self = state;
    struct thread *thread = thread_of(self, task);
    uint64_t end = pt_now(self->run);
    bool end_would_show = !self->per_task || (thread->phase == RUNNING && thread->recorded);

    if (self->sleeps.demand.type && thread->phase != WOKEN_EARLY)
        end_sleep(self, task, -1, true);
    if (!end_would_show || is_unrecorded(self, thread->cpu) ||
        is_doubtful(self, thread, thread->cpu)) {
        discard(self, thread);
    } else if (thread->phase == RUNNING && self->runs.type) {
        struct sched_run run = {interval_until(thread, end, true)};
        pt_publish(self->run, self->runs.type, task, thread->cpu, NULL, &run.interval);
    } else if (thread->phase == WOKEN_EARLY && (self->waits.type || self->sleeps.demand.type)) {
        ++*self->unconfirmed;
    } else if (is_waiting(thread) && self->waits.type) {
        publish_wait(self, task, end, thread->cpu, NULL);
    }
    thread->phase = UNSEEN;
}

void schedule_finish(struct schedule *self)
{
    pt_each_task(self->run, flush_task, self);
}
