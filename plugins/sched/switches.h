/* The scheduler's tracepoints, and how to read the tasks in them. */
#ifndef SCHED_SWITCHES_H
#define SCHED_SWITCHES_H

#include <ptrace/plugin.h>

#define SCHED_SWITCH "sched:sched_switch"
#define SCHED_WAKEUP "sched:sched_waking|sched:sched_wakeup"
#define SCHED_FIRST_WAKEUP "sched:sched_wakeup_new"
#define SCHED_MIGRATION "sched:sched_migrate_task"

/* The state of a handler that binds with bind_switch_reader() begins with this. */
struct switch_reader {
    pt_run *run;
    const pt_field *prev_pid, *prev_state, *next_pid;
};

static inline void *bind_switch_reader(pt_run *run, void *state, const pt_type *type)
{
    struct switch_reader *reader = state;
    *reader =
        (struct switch_reader){run, pt_bind(run, type, "prev_pid"),
                               pt_bind(run, type, "prev_state"), pt_bind(run, type, "next_pid")};
    return state;
}

/* The task that a field names. It is often the event's own, which saves a search. */
static inline pt_task *task_named(pt_run *run, const pt_event *event, const pt_field *field)
{
    int32_t tid = (int32_t)pt_int(event, field);
    return tid == event->task->tid ? event->task : pt_task_of(run, tid, event->cpu);
}

static inline pt_task *switch_prev(const struct switch_reader *reader, const pt_event *event)
{
    return task_named(reader->run, event, reader->prev_pid);
}

static inline pt_task *switch_next(const struct switch_reader *reader, const pt_event *event)
{
    return task_named(reader->run, event, reader->next_pid);
}

/* Whether the event lies within --time and --cpu, whatever its task. */
static inline bool in_selected_place(pt_run *run, const pt_event *event)
{
    uint64_t start, end;
    pt_time_window(run, &start, &end);
    return event->time >= start && event->time <= end && pt_cpu_selected(run, event->cpu);
}

static inline bool is_cpu(int64_t cpu)
{
    return cpu >= 0 && cpu < PT_MAX_CPUS;
}

#endif
