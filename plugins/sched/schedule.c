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

/* Whether the thread, which is now found on `cpu`, may have left its phase unseen. */
static inline bool is_doubtful(struct schedule *self, const struct thread *thread, int32_t cpu)
{
    if (PT_UNLIKELY(self->gaps != thread->gaps_before) &&
        PT_MAX(cpu_at(self, thread->cpu)->last_gap, cpu_at(self, cpu)->last_gap) >
            thread->gaps_before)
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

static void on_task_end(void *state, pt_task *task)
{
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

static const pt_name *state_name(pt_task_state state)
{
    const char letters[] = {state.letter, '+'};
    return pt_intern((pt_text){letters, state.preempted ? 2 : 1});
}

/* ---- Wakeups ---- */

static struct waker waker_of(const pt_event *event)
{
    pt_context context = pt_event_context(event);
    if (context == PT_IN_HARDIRQ || context == PT_IN_SOFTIRQ)
        return (struct waker){.tid = PT_UNKNOWN, .interrupt = true};
    /* The idle task wakes nobody: it only delivers what another CPU has sent. */
    return event->task->tid > 0 ? (struct waker){event->task->tid, event->task->comm} : NO_WAKER;
}

void schedule_wake(struct schedule *self, const pt_event *event, pt_task *task, int32_t cpu)
{
    struct thread *thread = thread_of(self, task);
    thread_of(self, event->task)->recorded = true;
    if (task->tid <= 0)
        return;

    bool runnable = thread->phase == RUNNING || thread->phase == PREEMPTED;
    if (thread->phase == WOKEN || (runnable && is_doubtful(self, thread, thread->cpu)))
        discard(self, thread); /* it must have gone to sleep unseen */
    if (thread->phase == PREEMPTED)
        return;

    thread->waker = waker_of(event);
    if (thread->phase == RUNNING || (thread->phase == UNSEEN && task == event->task))
        thread->woken_while_running = true;
    else
        enter(self, thread, WOKEN, event->time, cpu);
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
        struct sched_run run = {interval_until(thread, event->time, false), state_name(state)};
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

static void switch_out(struct schedule *self, const pt_event *event, pt_task *task,
                       pt_task_state state)
{
    struct thread *thread = thread_of(self, task);
    thread->recorded = true;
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
        bool dead = state.letter == 'X' || state.letter == 'Z' || state.letter == 'x';
        phase = dead || self->per_task ? SLEEPING : WOKEN_EARLY;
    }
    enter(self, thread, phase, event->time, event->cpu);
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
    self->per_task = pt_input_of(run)->per_task;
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

    if (!end_would_show || is_doubtful(self, thread, thread->cpu)) {
        discard(self, thread);
    } else if (thread->phase == RUNNING && self->runs.type) {
        struct sched_run run = {interval_until(thread, end, true)};
        pt_publish(self->run, self->runs.type, task, thread->cpu, NULL, &run.interval);
    } else if (thread->phase == WOKEN_EARLY && self->waits.type) {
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
