/* Tasks. A task is a tid from its fork to its last switch-out; a reused tid is a new task. */
#ifndef PTRACE_TASK_H
#define PTRACE_TASK_H

#include <ptrace/event.h>

struct pt_task {
    int32_t tid;           /* 0 for a CPU's idle task; -1 when unknown */
    int32_t pid;           /* -1 when unknown */
    const pt_name *comm;   /* the kernel's name for it now; NULL when unknown */
    const pt_name *title;  /* as /proc named it, which for a kworker adds its queue; or NULL */
    const pt_name *cgroup; /* its path, or NULL */
    uint64_t serial;       /* unique in the run, and never zero */
    uint64_t parent;       /* the serial of the task that forked it; zero if that was not seen */
    uint64_t born;         /* the time of that fork */
};

/* The task that has this tid now, made known if it is new. `cpu` picks among the idle tasks. */
PT_API pt_task *pt_task_of(pt_run *run, int32_t tid, int32_t cpu) __attribute__((returns_nonnull));
/* NULL when no known task has this tid. */
PT_API pt_task *pt_find_task(pt_run *run, int32_t tid);
/* Whether it passes --pid, --tid, --comm and --cgroup, and belongs to a live run's target. */
PT_API bool pt_task_selected(pt_run *run, const pt_task *task);

/* Whether its exit was recorded. It may still have events, and ends later. */
PT_API bool pt_task_has_exited(const pt_task *task);
/*
 * Whether it now runs 32-bit code: by its program's ELF class, else by all its maps lying below
 * 4 GiB. False when neither is known. An event's PT_EXTRA_USER_ABI, where recorded, is surer.
 */
PT_API bool pt_task_is_32_bit(pt_run *run, const pt_task *task);
/* The same for an event's task, but by its sampled registers where it has them. */
PT_API bool pt_event_is_32_bit(pt_run *run, const pt_event *event);
/* Whether a CPU passes --cpu. */
PT_API bool pt_cpu_selected(pt_run *run, int32_t cpu);

/* A task is freed when it ends. To keep a pointer beyond your handler, hold it and then drop it. */
PT_API pt_task *pt_task_hold(pt_task *task);
PT_API void pt_task_drop(pt_task *task);

/* Room of your own in every task, zeroed at first. Reserve it in `start`. */
typedef struct pt_slot {
    size_t offset;
} pt_slot;

PT_API pt_slot pt_task_slot(pt_run *run, size_t size);

static inline void *pt_task_data(pt_task *task, pt_slot slot)
{
    return (char *)task + slot.offset;
}

typedef void pt_task_handler(void *state, pt_task *task);

/* Calls `handler` when a task ends: after its last switch-out, or when its tid is reused. */
PT_API void pt_on_task_end(pt_run *run, pt_task_handler *handler, void *state);
/* Visits every task that has not ended, oldest first. */
PT_API void pt_each_task(pt_run *run, pt_task_handler *visit, void *state);

/* What sched_switch's prev_state means on the recorded kernel. */
typedef struct pt_task_state {
    char letter;    /* R, S, D, I, T, t, P, X, Z, ...; '?' when the format does not name it */
    bool preempted; /* "R+" */
} pt_task_state;

PT_API pt_task_state pt_decode_task_state(pt_run *run, uint64_t prev_state);

#endif
