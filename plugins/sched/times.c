/*
 * Sums the published intervals, clipped to --time. A thread's span runs from the first scheduler
 * event that names it to its end; what no interval covers of that is unknown.
 */
#include "times.h"

#include "switches.h"

#include <stdlib.h>

enum use { RUNNING, RUNNABLE, SLEEPING, BLOCKED, USES };

struct thread {
    bool seen, on_selected_cpu;
    int32_t last_cpu;
    uint64_t first;
    uint64_t time[USES];
    uint64_t switches, preemptions, migrations;
};

struct cpu {
    bool seen;
    uint64_t busy, idle, switches;
};

struct wakeups {
    struct times *times;
    const pt_field *pid;
};

struct times {
    struct switch_reader switches;
    pt_run *run;
    struct wakeups wakeups, first_wakeups;
    const pt_field *sleep_state;
    uint64_t from, to;
    pt_slot slot;
    pt_result *thread_table, *cpu_table;
    struct cpu cpus[PT_MAX_CPUS];
};

static uint64_t clipped(const struct times *self, uint64_t start, uint64_t end)
{
    start = PT_MAX(start, self->from);
    end = PT_MIN(end, self->to);
    return end - PT_MIN(start, end);
}

static inline struct thread *sight(struct times *self, pt_task *task, uint64_t time)
{
    struct thread *thread = pt_task_data(task, self->slot);
    if (PT_UNLIKELY(!thread->seen))
        *thread = (struct thread){true, pt_cpu_selected(self->run, -1), -1, time};
    return thread;
}

/* ---- Events ---- */

static void place(struct times *self, struct thread *thread, int32_t cpu, bool counts)
{
    if (thread->last_cpu == cpu)
        return;
    thread->migrations += counts && thread->last_cpu >= 0;
    thread->last_cpu = cpu;
    thread->on_selected_cpu |= pt_cpu_selected(self->run, cpu);
}

static void on_switch(void *state, const pt_event *event)
{
    struct times *self = state;
    bool counts = event->time >= self->from && event->time <= self->to;
    struct thread *prev = sight(self, switch_prev(&self->switches, event), event->time);
    place(self, prev, event->cpu, counts);
    place(self, sight(self, switch_next(&self->switches, event), event->time), event->cpu, counts);
    uint64_t prev_state = pt_uint(event, self->switches.prev_state);
    prev->switches += counts;
    prev->preemptions += counts && pt_decode_task_state(self->run, prev_state).letter == 'R';
    if (is_cpu(event->cpu)) {
        self->cpus[event->cpu].seen = true;
        self->cpus[event->cpu].switches += counts;
    }
}

static void on_wakeup(void *state, const pt_event *event)
{
    const struct wakeups *wakeups = state;
    struct times *self = wakeups->times;
    sight(self, task_named(self->run, event, wakeups->pid), event->time);
}

static void *bind_wakeup(pt_run *run, void *state, const pt_type *type)
{
    struct wakeups *wakeups = state;
    wakeups->pid = pt_bind(run, type, "pid");
    return wakeups;
}

static inline uint64_t spend(struct times *self, const pt_event *event, enum use use)
{
    const pt_interval *interval = pt_interval_of(event);
    uint64_t time = clipped(self, interval->start, interval->start + interval->duration);
    sight(self, event->task, interval->start)->time[use] += time;
    return time;
}

static void on_run(void *state, const pt_event *event)
{
    struct times *self = state;
    uint64_t time = spend(self, event, RUNNING);
    if (is_cpu(event->cpu))
        *(event->task->tid ? &self->cpus[event->cpu].busy : &self->cpus[event->cpu].idle) += time;
}

static void on_wait(void *state, const pt_event *event)
{
    spend(state, event, RUNNABLE);
}

static void on_sleep(void *state, const pt_event *event)
{
    struct times *self = state;
    pt_value name = pt_read(event, self->sleep_state);
    int letter = name.kind == PT_VALUE_NAME ? name.name->data[0] : '?';
    if (letter != '?')
        spend(self, event, letter == 'D' ? BLOCKED : SLEEPING);
}

/* ---- Rows ---- */

static void add_thread(void *state, pt_task *task)
{
    struct times *self = state;
    struct thread *thread = pt_task_data(task, self->slot);
    uint64_t end = pt_now(self->run);
    if (!thread->seen || !thread->on_selected_cpu || task->tid <= 0 || thread->first > self->to ||
        end < self->from || !pt_task_selected(self->run, task))
        return;
    const uint64_t *time = thread->time;
    uint64_t known = time[RUNNING] + time[RUNNABLE] + time[SLEEPING] + time[BLOCKED];
    uint64_t span = PT_MAX(clipped(self, thread->first, end), known); /* events may come late */
    pt_add_row(self->thread_table,
               PT_VALUES(PT_INT(task->tid), PT_ID(task->pid), PT_NAME(task->comm),
                         PT_UINT(time[RUNNING]), PT_UINT(time[RUNNABLE]), PT_UINT(time[SLEEPING]),
                         PT_UINT(time[BLOCKED]), PT_UINT(span - known), PT_UINT(span),
                         PT_UINT(thread->switches), PT_UINT(thread->preemptions),
                         PT_UINT(thread->migrations)));
    thread->seen = false;
}

static void add_cpu(struct times *self, int32_t number, uint64_t span)
{
    const struct cpu *cpu = &self->cpus[number];
    uint64_t known = cpu->busy + cpu->idle;
    bool fair = known && !pt_input_of(self->run)->per_task;
    pt_add_row(self->cpu_table,
               PT_VALUES(PT_INT(number), PT_UINT(cpu->busy), PT_UINT(cpu->idle),
                         PT_UINT(span - PT_MIN(known, span)),
                         fair ? PT_REAL(100.0 * (double)cpu->busy / (double)known) : PT_NONE,
                         PT_UINT(cpu->switches)));
}

void times_finish(struct times *self)
{
    pt_each_task(self->run, add_thread, self);
    uint64_t start = pt_input_of(self->run)->start_time, end = pt_now(self->run);
    if (start > self->to || end < self->from)
        return;
    for (int32_t cpu = 0; cpu < PT_MAX_CPUS; cpu++)
        if (self->cpus[cpu].seen && pt_cpu_selected(self->run, cpu))
            add_cpu(self, cpu, clipped(self, start, end));
}

static void declare_tables(struct times *self)
{
    self->thread_table =
        pt_table(self->run, "threads", .title = "Each thread's time", .sort = "running_ns",
                 .columns = PT_COLUMNS({"tid"}, {"pid", .flags = PT_COLUMN_DATA_ONLY}, {"comm"},
                                       {"running_ns", PT_UNIT_NS}, {"runnable_ns", PT_UNIT_NS},
                                       {"sleeping_ns", PT_UNIT_NS}, {"blocked_ns", PT_UNIT_NS},
                                       {"unknown_ns", PT_UNIT_NS},
                                       {"span_ns", PT_UNIT_NS, .flags = PT_COLUMN_DATA_ONLY},
                                       {"switches"}, {"preemptions"}, {"migrations"}));
    self->cpu_table =
        pt_table(self->run, "cpus", .title = "Each CPU's time",
                 .columns = PT_COLUMNS({"cpu"}, {"busy_ns", PT_UNIT_NS}, {"idle_ns", PT_UNIT_NS},
                                       {"unknown_ns", PT_UNIT_NS},
                                       {"busy_percent", PT_UNIT_PERCENT, "use"}, {"switches"}));
}

static void follow_wakeups(struct times *self, const char *pattern, struct wakeups *wakeups)
{
    wakeups->times = self;
    pt_on(self->run, pattern, on_wakeup, wakeups, bind_wakeup, .optional = true, .all = true,
          .system_wide = true);
}

struct times *times_start(pt_run *run)
{
    struct times *self = pt_alloc(1, sizeof *self);
    self->run = run;
    self->slot = pt_task_slot(run, sizeof(struct thread));
    pt_time_window(run, &self->from, &self->to);
    declare_tables(self);
    pt_on(run, SCHED_SWITCH, on_switch, self, bind_switch_reader, .all = true, .system_wide = true);
    follow_wakeups(self, SCHED_WAKEUP, &self->wakeups);
    follow_wakeups(self, SCHED_FIRST_WAKEUP, &self->first_wakeups);
    pt_on(run, "sched.run", on_run, self, .all = true);
    pt_on(run, "sched.wait", on_wait, self, .all = true);
    const pt_type *sleeps =
        pt_on(run, "sched.sleep", on_sleep, self, .all = true, .times_only = true);
    self->sleep_state = pt_bind(run, sleeps, "state");
    pt_on_task_end(run, add_thread, self);
    return self;
}

void times_free(struct times *self)
{
    free(self);
}
