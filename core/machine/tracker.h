/* What the scheduler's tracepoints tell of the machine: names, births, deaths and gaps. */
#ifndef MACHINE_TRACKER_H
#define MACHINE_TRACKER_H

#include "event/task_state.h"
#include "machine/machine.h"

#include <ptrace/plugin.h>

enum tracked { TRACKED_NOT, TRACKED_SWITCH, TRACKED_FORK, TRACKED_RENAME, TRACKED_EXEC };

struct cpu_state {
    int32_t tid; /* that it last switched to */
    bool known;
    uint64_t time;
};

/* Set `machine`, and leave the rest zero. */
struct tracker {
    struct machine *machine;
    const pt_type *switch_type;
    const pt_field *prev_pid, *prev_comm, *prev_state, *next_pid, *next_comm, *child_pid;
    const pt_field *renamed_pid, *old_comm, *new_comm, *filename;
    struct task_states states;
    PT_ARRAY(struct cpu_state) cpus;
};

/* Says what this type is to the tracker, and binds its fields. */
enum tracked tracker_adopt(struct tracker *tracker, const pt_type *type);
void tracker_release(struct tracker *tracker);

/* The task that a switch leaves. */
static inline struct task *tracker_prev(struct tracker *tracker, const pt_event *event)
{
    return machine_task(tracker->machine, (int32_t)pt_int(event, tracker->prev_pid), event->cpu);
}

/* Before handlers see a switch. True, with the gap, if it does not follow from the CPU's last. */
bool tracker_switch(struct tracker *tracker, const pt_event *event, pt_gap *gap);
/* After they have seen it. */
void tracker_switched(struct tracker *tracker, const pt_event *event);
void tracker_fork(struct tracker *tracker, const pt_event *event);
/* After handlers have seen a task_rename, which still bears the old name. */
void tracker_renamed(struct tracker *tracker, const pt_event *event);
void tracker_exec(struct tracker *tracker, const pt_event *event);

#endif
