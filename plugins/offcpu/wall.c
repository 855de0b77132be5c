/*
 * Switches say how long a thread ran, and samples only where. Its running time is therefore summed,
 * and divided among its samples when it ends or changes its name.
 */
#include "wall.h"

struct thread {
    uint64_t until;         /* the end of its last interval; zero before the first */
    const pt_stack *parked; /* where it last left a CPU */
    const pt_name *comm;    /* under which it gathered `running` */
    uint64_t running;
};

static void add(struct wall *self, const pt_task *task, const pt_name *comm, const pt_name *state,
                const pt_stack *stack, uint64_t duration)
{
    if (duration)
        offcpu_add(self->profile, &(struct place){comm, task->tid, state, stack}, duration);
}

static double weight_at(const pt_map *samples, size_t index)
{
    return *(const double *)pt_map_value_at(samples, index);
}

/* Each stack takes its share of what is left, so rounding loses nothing. */
static void divide_running_time(void *state, pt_task *task)
{
    struct wall *self = state;
    struct thread *thread = pt_task_data(task, self->threads);
    pt_map *samples = NULL;
    pt_map_remove(self->samples, &task->serial, (void *)&samples);
    size_t count = samples ? pt_map_count(samples) : 0;
    double weight = 0;
    for (size_t i = 0; i < count; i++)
        weight += weight_at(samples, i);
    for (size_t i = 0; i < count; i++) {
        double share = (double)thread->running * (weight_at(samples, i) / weight);
        bool takes_rest = i + 1 == count || !(share >= 0 && share < (double)thread->running);
        uint64_t part = takes_rest ? thread->running : (uint64_t)share;
        add(self, task, thread->comm, self->running,
            (const pt_stack *)(uintptr_t)*pt_map_key_at(samples, i), part);
        thread->running -= part;
        weight -= weight_at(samples, i);
    }
    add(self, task, thread->comm, self->running, NULL, thread->running);
    thread->running = 0;
    pt_map_free(samples);
}

/* Accounts for the time between the thread's last interval and this one. */
static struct thread *reach(struct wall *self, const pt_event *event)
{
    struct thread *thread = pt_task_data(event->task, self->threads);
    const pt_interval *interval = pt_interval_of(event);
    if (thread->until && interval->start > thread->until) {
        thread->parked = NULL;
        if (event->selected)
            add(self, event->task, event->task->comm, self->unknown, NULL,
                interval->start - thread->until);
    }
    thread->until = interval->start + interval->duration;
    return thread;
}

static void on_run(void *state, const pt_event *event)
{
    struct wall *self = state;
    if (event->task->tid <= 0)
        return;
    struct thread *thread = reach(self, event);
    thread->parked = pt_event_stack(self->profile->run, event);
    if (thread->comm != event->task->comm && thread->running)
        divide_running_time(self, event->task);
    thread->comm = event->task->comm;
    thread->running += event->selected ? pt_interval_of(event)->duration : 0;
}

static void on_wait(void *state, const pt_event *event)
{
    struct wall *self = state;
    const struct thread *thread = reach(self, event);
    if (event->selected)
        add(self, event->task, event->task->comm, self->runnable, thread->parked,
            pt_interval_of(event)->duration);
}

static void on_sleep(void *state, const pt_event *event)
{
    struct wall *self = state;
    const struct sched_sleep *sleep = sched_sleep_of(event);
    struct thread *thread = reach(self, event);
    thread->parked = pt_event_stack(self->profile->run, event);
    if (event->selected)
        add(self, event->task, event->task->comm,
            sched_sleep_is_blocked(sleep) ? self->blocked : self->sleeping, thread->parked,
            sleep->interval.duration);
}

static void on_sample(void *state, const pt_event *event)
{
    struct wall *self = state;
    if (event->task->tid <= 0 || !event->period)
        return;
    pt_map **samples = pt_map_insert(self->samples, &event->task->serial, NULL);
    if (!*samples)
        *samples = pt_map_new(1, sizeof(double));
    const pt_stack *stack = pt_event_functions(self->profile->run, event);
    *(double *)pt_map_insert(*samples, PT_WORDS((uintptr_t)stack), NULL) += (double)event->period;
}

void wall_start(struct wall *self, struct profile *profile)
{
    pt_run *run = profile->run;
    *self = (struct wall){
        .profile = profile,
        .threads = pt_task_slot(run, sizeof(struct thread)),
        .running = pt_name_of("running"),
        .runnable = pt_name_of("runnable"),
        .sleeping = pt_name_of("sleeping"),
        .blocked = pt_name_of("blocked"),
        .unknown = pt_name_of("unknown"),
        .samples = pt_map_new(1, sizeof(pt_map *)),
    };
    pt_on(run, "sched.sleep", on_sleep, self, .stack = true, .all = true);
    pt_on(run, "sched.run", on_run, self, .stack = true, .all = true);
    pt_on(run, "sched.wait", on_wait, self, .all = true);
    pt_on(run, pt_input_of(run)->live ? "cpu-clock" : "cpu-clock|task-clock|cycles|cpu-cycles",
          on_sample, self, .stack = true, .optional = true);
    pt_on_task_end(run, divide_running_time, self);
}

void wall_finish(struct wall *self)
{
    pt_each_task(self->profile->run, divide_running_time, self);
}

void wall_release(struct wall *self)
{
    for (size_t i = 0; self->samples && i < pt_map_count(self->samples); i++)
        pt_map_free(*(pt_map **)pt_map_value_at(self->samples, i));
    pt_map_free(self->samples);
}
