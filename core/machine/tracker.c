#include "machine/tracker.h"

#include "base/text.h"
#include "event/catalog.h"

#include <stdlib.h>

static bool adopt_switch(struct tracker *tracker, const pt_type *type)
{
    tracker->prev_pid = find_int_field(type, "prev_pid");
    tracker->prev_state = find_int_field(type, "prev_state");
    tracker->next_pid = find_int_field(type, "next_pid");
    tracker->prev_comm = pt_find_field(type, "prev_comm");
    tracker->next_comm = pt_find_field(type, "next_comm");
    if (!tracker->prev_pid || !tracker->prev_state || !tracker->next_pid)
        return false;
    tracker->switch_type = type;
    task_states_learn(&tracker->states, type);
    return true;
}

enum tracked tracker_adopt(struct tracker *tracker, const pt_type *type)
{
    if (strcmp(type->name, "sched:sched_switch") == 0 && adopt_switch(tracker, type))
        return TRACKED_SWITCH;
    if (strcmp(type->name, "sched:sched_process_fork") == 0 &&
        (tracker->child_pid = find_int_field(type, "child_pid")))
        return TRACKED_FORK;
    if (strcmp(type->name, "task:task_rename") == 0) {
        tracker->renamed_pid = find_int_field(type, "pid");
        tracker->old_comm = pt_find_field(type, "oldcomm");
        tracker->new_comm = pt_find_field(type, "newcomm");
        return tracker->old_comm && tracker->new_comm ? TRACKED_RENAME : TRACKED_NOT;
    }
    if (strcmp(type->name, "sched:sched_process_exec") == 0 &&
        (tracker->filename = pt_find_field(type, "filename")))
        return TRACKED_EXEC;
    return TRACKED_NOT;
}

void tracker_release(struct tracker *tracker)
{
    free(tracker->cpus.items);
}

static void rename_task(struct task *task, pt_text name)
{
    pt_task *public = &task->public;
    if (public->tid <= 0 || !name.length)
        return;
    public->comm = pt_intern(name);
    /* A kworker's title is its name and then its queue. Any other difference makes it stale. */
    if (public->title && (strncmp(public->title->data, name.data, name.length) != 0 ||
                          strncmp(name.data, "kworker/", PT_MIN(name.length, 8)) != 0))
    public->title = NULL;
}

static inline void note_name(struct task *task, const pt_event *event, const pt_field *field)
{
    if (!field)
        return;
    if (field->size == COMM_SIZE && field->place == PT_PLACE_INLINE) {
        if (memcmp(task->comm_field, event->payload + field->offset, COMM_SIZE) == 0)
            return;
        memcpy(task->comm_field, event->payload + field->offset, COMM_SIZE);
    }
    rename_task(task, pt_string(event, field));
}

bool tracker_switch(struct tracker *tracker, const pt_event *event, pt_gap *gap)
{
    struct task *prev = tracker_prev(tracker, event);
    struct task *next =
        machine_task(tracker->machine, (int32_t)pt_int(event, tracker->next_pid), event->cpu);
    note_name(prev, event, tracker->prev_comm);
    note_name(next, event, tracker->next_comm);
    next->awaits_fork_event = false;
    if (event->cpu < 0)
        return false;

    while (PT_UNLIKELY(tracker->cpus.count <= (size_t)event->cpu))
        (void)PT_PUSH(tracker->cpus);
    struct cpu_state *cpu = &tracker->cpus.items[event->cpu];
    bool follows = !cpu->known || cpu->tid == prev->public.tid;
    if (PT_UNLIKELY(!follows))
        *gap = (pt_gap){PT_GAP_SWITCH, event->cpu, cpu->time, event->time};
    *cpu = (struct cpu_state){next->public.tid, true, event->time};
    return !follows;
}

void tracker_switched(struct tracker *tracker, const pt_event *event)
{
    char letter = task_state_decode(&tracker->states, pt_uint(event, tracker->prev_state)).letter;
    if (PT_UNLIKELY(letter == 'X' || letter == 'Z' || letter == 'x'))
        machine_end_task(tracker->machine, tracker_prev(tracker, event));
}

void tracker_fork(struct tracker *tracker, const pt_event *event)
{
    int32_t tid = (int32_t)pt_int(event, tracker->child_pid);
    if (tid <= 0 || tid == event->task->tid)
        return;
    struct task *child = machine_find(tracker->machine, tid);
    if (child && child->awaits_fork_event)
        child->awaits_fork_event = false;
    else
        machine_start_task(tracker->machine, tid, task_of(event->task), event->time);
}

static void change_name(struct task *task, pt_text name)
{
    if (task->public.comm == pt_intern(name))
        return;
    memset(task->comm_field, 0, sizeof task->comm_field);
    rename_task(task, name);
}

void tracker_renamed(struct tracker *tracker, const pt_event *event)
{
    struct task *task = task_of(event->task);
    if (tracker->renamed_pid)
        task = machine_task(tracker->machine, (int32_t)pt_int(event, tracker->renamed_pid), -1);
    else if (task->public.comm != pt_intern(pt_string(event, tracker->old_comm)))
        return; /* some kernels do not say whose name it is, and it may be another thread's */
    change_name(task, pt_string(event, tracker->new_comm));
}

void tracker_exec(struct tracker *tracker, const pt_event *event)
{
    struct task *task = task_of(event->task);
    if (task->public.pid < 0) /* whichever thread execs becomes the leader */
        machine_join_process(tracker->machine, task, task->public.tid);
    const char *path = pt_intern(pt_string(event, tracker->filename))->data;
    /* Kernels differ in what they call a program that is run by its descriptor. */
    if (tracker->new_comm || starts_with(path, "/dev/fd/"))
        return;
    const char *slash = strrchr(path, '/');
    change_name(task, text_until_nul(slash ? slash + 1 : path, COMM_SIZE - 1));
}
