/* A task as the core sees it. Handlers see its first member, and their slots follow it. */
#ifndef MACHINE_TASK_H
#define MACHINE_TASK_H

#include "machine/space.h"

#include <ptrace/task.h>

enum { COMM_SIZE = 16 };

struct task {
    pt_task public;
    char comm_field[COMM_SIZE]; /* the bytes that last named it, to notice a change cheaply */
    struct space *space;        /* NULL until something is known of its memory */
    struct space *space_before_exec;
    uint64_t cgroup_id;
    uint32_t references;
    bool followed;          /* the target of a live run, or a descendant of it */
    bool awaits_fork_event; /* a record started it, so the tracepoint of its fork must not */
    bool followed_from_exec, children_followed;
    bool exited, ended;
};

static inline struct task *task_of(const pt_task *task)
{
    return (struct task *)(uintptr_t)task;
}

#endif
