/* The table of tasks. It holds one reference to each task that has not ended. */
#include "machine/machine.h"

#include <stdlib.h>

static void drop_spaces(struct task *task)
{
    space_drop(task->space);
    space_drop(task->space_before_exec);
    task->space = task->space_before_exec = NULL;
}

pt_task *pt_task_hold(pt_task *task)
{
    if (task)
        task_of(task)->references++;
    return task;
}

void pt_task_drop(pt_task *task)
{
    if (!task || --task_of(task)->references)
        return;
    drop_spaces(task_of(task));
    free(task);
}

void machine_init(struct machine *machine, pt_task_handler *on_task_end, void *context)
{
    machine->spaces = spaces_new();
    machine->task_size = sizeof(struct task);
    machine->by_tid = pt_map_new(1, sizeof(struct task *));
    machine->cgroup_paths = pt_map_new(1, sizeof(const pt_name *));
    machine->on_task_end = on_task_end;
    machine->context = context;
}

static pt_task *task_at(const struct machine *machine, size_t index)
{
    return *(pt_task **)pt_map_value_at(machine->by_tid, index);
}

void machine_release(struct machine *machine)
{
    for (size_t i = 0; i < pt_map_count(machine->by_tid); i++)
        pt_task_drop(task_at(machine, i));
    for (size_t i = 0; i < machine->idle.count; i++)
        pt_task_drop((pt_task *)machine->idle.items[i]);
    for (size_t i = 0; i < EXITED_TASKS; i++)
        pt_task_drop((pt_task *)machine->exited[i]);
    pt_task_drop((pt_task *)machine->unknown);
    free(machine->idle.items);
    pt_map_free(machine->by_tid);
    pt_map_free(machine->cgroup_paths);
    spaces_free(machine->spaces);
}

pt_slot machine_add_slot(struct machine *machine, size_t size)
{
    pt_slot slot = {machine->task_size};
    machine->task_size += (size + 7) & ~(size_t)7;
    return slot;
}

static struct task *new_task(struct machine *machine, int32_t tid)
{
    struct task *task = pt_alloc(1, machine->task_size);
    task->public = (pt_task){.tid = tid, .pid = tid ? -1 : 0, .serial = ++machine->serials};
    task->references = 1;
    return task;
}

static struct task *idle_task(struct machine *machine, int32_t cpu)
{
    size_t index = cpu >= 0 && cpu < PT_MAX_CPUS ? (size_t)cpu + 1 : 0;
    while (machine->idle.count <= index)
        (void)PT_PUSH(machine->idle);
    struct task **idle = &machine->idle.items[index];
    if (!*idle) {
        *idle = new_task(machine, 0);
        (*idle)->public.comm = pt_name_of("swapper");
    }
    return *idle;
}

struct task *machine_find(const struct machine *machine, int32_t tid)
{
    struct task **entry = pt_map_find(machine->by_tid, PT_WORDS((uint64_t)tid));
    return entry ? *entry : NULL;
}

struct task *machine_find_or_add(struct machine *machine, int32_t tid, int32_t cpu)
{
    if (tid == 0)
        return idle_task(machine, cpu);
    if (tid < 0)
        return machine->unknown ? machine->unknown : (machine->unknown = new_task(machine, -1));
    struct task **entry = pt_map_insert(machine->by_tid, PT_WORDS((uint64_t)tid), NULL);
    if (!*entry)
        *entry = new_task(machine, tid);
    return machine->recent[tid % RECENT_TASKS] = *entry;
}

void machine_end_task(struct machine *machine, struct task *task)
{
    int32_t tid = task->public.tid;
    if (task->ended || tid <= 0)
        return;
    task->ended = true;
    machine->on_task_end(machine->context, &task->public);
    pt_map_remove(machine->by_tid, PT_WORDS((uint64_t)tid), NULL);
    machine->recent[tid % RECENT_TASKS] = NULL;
    drop_spaces(task);
    pt_task_drop(&task->public);
}

struct task *machine_start_task(struct machine *machine, int32_t tid, const struct task *parent,
                                uint64_t time)
{
    struct task *old = machine_find(machine, tid);
    if (old)
        machine_end_task(machine, old);
    struct task *task = machine_task(machine, tid, -1);
    task->public.comm = parent->public.comm;
    task->public.title = parent->public.title;
    task->public.cgroup = parent->public.cgroup;
    task->public.parent = parent->public.serial;
    task->public.born = time;
    task->followed = task->children_followed = parent->followed && parent->children_followed;
    return task;
}

static int by_serial(const void *a, const void *b)
{
    uint64_t left = (*(pt_task *const *)a)->serial, right = (*(pt_task *const *)b)->serial;
    return (left > right) - (left < right);
}

void machine_visit_tasks(struct machine *machine, pt_task_handler *visit, void *state)
{
    size_t count = pt_map_count(machine->by_tid);
    pt_task **tasks = pt_alloc(count + machine->idle.count, sizeof *tasks);
    for (size_t i = 0; i < count; i++)
        tasks[i] = task_at(machine, i);
    for (size_t i = 0; i < machine->idle.count; i++)
        if (machine->idle.items[i])
            tasks[count++] = &machine->idle.items[i]->public;
    qsort(tasks, count, sizeof *tasks, by_serial);
    for (size_t i = 0; i < count; i++)
        visit(state, tasks[i]);
    free(tasks);
}
