/* The traced machine as the events so far have left it: its tasks, and what each CPU is running. */
#ifndef MACHINE_MACHINE_H
#define MACHINE_MACHINE_H

#include "event/sample.h"
#include "machine/task.h"

enum { RECENT_TASKS = 4096, EXITED_TASKS = 2048 };

struct machine {
    struct spaces *spaces;
    size_t task_size; /* with every handler's slot */
    pt_map *by_tid;
    struct task *recent[RECENT_TASKS]; /* a cache of that, by the low bits of the tid */
    PT_ARRAY(struct task *) idle;      /* by CPU, from CPU -1 */
    struct task *unknown;
    uint64_t serials;
    /* A task still has events after its exit record, so without switches it ends a while later. */
    struct task *exited[EXITED_TASKS];
    size_t exit_count;
    pt_map *cgroup_paths; /* by id */
    pt_task_handler *on_task_end;
    void *context;
};

void machine_init(struct machine *machine, pt_task_handler *on_task_end, void *context);
void machine_release(struct machine *machine);

/* Adds room to every task. Only before the first is made. */
pt_slot machine_add_slot(struct machine *machine, size_t size);

struct task *machine_find(const struct machine *machine, int32_t tid);
struct task *machine_find_or_add(struct machine *machine, int32_t tid, int32_t cpu)
    __attribute__((returns_nonnull));

static inline struct task *machine_task(struct machine *machine, int32_t tid, int32_t cpu)
{
    struct task *task = machine->recent[(uint32_t)tid % RECENT_TASKS];
    return task && task->public.tid == tid ? task : machine_find_or_add(machine, tid, cpu);
}

/* Ends whatever task had the tid, and starts one with the parent's name. */
struct task *machine_start_task(struct machine *machine, int32_t tid, const struct task *parent,
                                uint64_t time);
void machine_end_task(struct machine *machine, struct task *task);
void machine_visit_tasks(struct machine *machine, pt_task_handler *visit, void *state);

/* lifecycle.c */
/* Any change but SIDEBAND_KERNEL_SYMBOL. */
void machine_apply(struct machine *machine, const struct sideband *change);
/* Puts the task in its process, and so gives it an address space. */
void machine_join_process(struct machine *machine, struct task *task, int32_t pid);
void machine_note_cgroup(struct machine *machine, struct task *task, const pt_event *event);

#endif
