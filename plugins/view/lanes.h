/*
 * The timeline: a lane of slices for each thread, each CPU, and each CPU's gaps. A lane's slices
 * are in order and do not overlap. Past a limit, short neighbours merge into slices that keep only
 * the time spent in each state. formats/html/page/lanes.js knows these enums by their values.
 */
#ifndef VIEW_LANES_H
#define VIEW_LANES_H

#include "weights.h"

enum lane_kind { LANE_THREAD, LANE_CPU, LANE_GAPS };
enum slice_kind { SLICE_RUNNING, SLICE_WAITING, SLICE_SLEEPING, SLICE_BLOCKED, SLICE_MERGED };
enum { SLICE_OPEN = 1, SLICE_PREEMPTED = 2, SLICE_BY_INTERRUPT = 4, SLICE_PROBABLE = 8 };

/* A wait for a CPU is kept whole down to this fraction of the grain. */
enum { WAIT_FINENESS = 8 };

struct slice {
    uint64_t start, duration;
    int32_t other; /* the lane of its waker, or in a CPU's lane of the thread; -1 if unknown */
    int16_t cpu;
    uint8_t kind, flags;
    union {
        struct {
            const pt_name *state, *cause;
            const pt_stack *stack, *waker_stack;
        };
        uint64_t time_in[SLICE_MERGED];
    };
};

struct lane {
    enum lane_kind kind;
    int32_t number;  /* of the lane */
    int32_t id, pid; /* `id` is a tid or a CPU */
    const pt_name *comm;
    PT_ARRAY(struct slice) slices;
};

struct lanes {
    PT_ARRAY(struct lane *) all;
    pt_map *by_key;
    size_t slice_count, limit;
    uint64_t grain;               /* shorter slices may be merged; zero while none is */
    struct weights merged_sleeps; /* their stacks, for the flame graph */
    pt_result *lane_table, *slice_table;
};

void lanes_start(struct lanes *self, pt_run *run, size_t limit);
/* Finds or makes a lane. `key` is a task's serial, or a CPU. */
struct lane *lanes_find(struct lanes *self, enum lane_kind kind, uint64_t key, int32_t id);
void lanes_add(struct lanes *self, struct lane *lane, struct slice slice);
void lanes_write(const struct lanes *self);
void lanes_release(struct lanes *self);

#endif
