/* What a time chart shows, gathered in bounded memory. */
#ifndef TIMECHART_CHART_H
#define TIMECHART_CHART_H

#include "track.h"

/* A CPU's or a task's. */
struct row {
    struct track track;
    int32_t number, pid; /* the CPU or the tid; a task's process */
    const pt_name *comm;
    uint64_t serial; /* zero for a CPU */
    uint64_t time[USES];
    unsigned coarseness; /* its cells are 2^coarseness times the usual */
    bool ended;
};

struct chart {
    uint64_t from, to; /* what the intervals span so far; `to` is zero before the first */
    size_t columns, most_tasks;
    PT_ARRAY(struct row *) tasks;
    struct row *cpus[PT_MAX_CPUS];
    struct row gaps; /* of all CPUs; each leaves a blank in its own row too */
    size_t tasks_seen;
    size_t room, most_room; /* for pieces, in the tasks' rows */
};

struct row *chart_new_task(struct chart *chart, const pt_task *task);
struct row *chart_cpu(struct chart *chart, int32_t cpu);
/* The row of a task that has ended may be freed by this. */
void chart_add(struct chart *chart, struct row *row, const struct piece *piece);
/* Keeps the busiest tasks, in the order of their ids, and merges what is under a pixel. */
void chart_finish(struct chart *chart, uint64_t from, uint64_t to);
void chart_release(struct chart *chart);

#endif
