/* What each task did lately, kept within a bound. */
#ifndef WHY_HISTORY_H
#define WHY_HISTORY_H

#include <ptrace/plugin.h>

enum state { UNKNOWN, RUNNING, RUNNABLE, SLEEPING, BLOCKED, UNBORN, FORGOTTEN };

enum { LEAST_KEPT = 1024 }; /* intervals that every live task may keep */

/* One interval of a task's life. */
struct span {
    uint64_t start, end;
    uint64_t other; /* the serial of the task that ended it: its waker or parent; or zero */
    const pt_stack *stack, *waker_stack;
    const pt_name *cause;
    enum state state;
    bool probable, by_interrupt;
};

struct history {
    pt_task *task;
    struct span *ring; /* in order of time; the capacity is a power of two */
    size_t capacity, oldest, count;
    uint64_t first_seen, last_end;
    uint64_t birth;           /* before this its parent stands for it; zero if not seen */
    uint64_t forgotten_until; /* the end of the last span that was overwritten */
    uint64_t running_since;   /* the start of a run that has not ended, or zero */
    int32_t cpu;              /* of that run */
    bool on_path;             /* the walk is inside one of its sleeps */
    struct history *next_ended;
};

struct histories {
    pt_run *run;
    pt_slot slot;
    pt_map *by_serial;
    size_t budget;            /* for live tasks beyond LEAST_KEPT; and again for ended tasks */
    size_t extra, ended_cost; /* what they use of it */
    struct history *first_ended, *last_ended;
    bool has_forgotten; /* some ended task is gone */
    /* Nothing that ended before the time that this gives will be asked for. */
    uint64_t (*find_horizon)(void *context);
    void *context;
    uint64_t horizon;
};

void histories_start(struct histories *self, pt_run *run, size_t budget);
void histories_release(struct histories *self);
struct history *history_new(struct histories *self, pt_task *task);
/* NULL if the task is unknown, or ended too long ago. */
struct history *history_find(const struct histories *self, uint64_t serial);

static inline struct history *history_of(struct histories *self, pt_task *task)
{
    struct history *history = *(struct history **)pt_task_data(task, self->slot);
    return history ? history : history_new(self, task);
}

void history_add(struct histories *self, struct history *history, const struct span *span);
void history_end(struct histories *self, pt_task *task);
/* What the task did just before `time`. The span starts before that, and may end after it. */
struct span history_before(const struct histories *self, const struct history *history,
                           uint64_t time);

#endif
