/*
 * The chart's span is known only at the end, but it only grows: what is under a pixel now will be
 * then. Nor is it known which tasks will be the busiest, so when the rows take too much room, those
 * that are behind get wider cells, or are dropped if they have ended.
 */
#include "chart.h"

#include <stdlib.h>

enum { USUAL_ROOM = 400000, LONG_WAITS = 64, MOST_COARSENESS = 16 };

struct row *chart_new_task(struct chart *chart, const pt_task *task)
{
    struct row *row = *PT_PUSH(chart->tasks) = pt_alloc(1, sizeof *row);
    *row = (struct row){.number = task->tid, .serial = task->serial};
    chart->tasks_seen++;
    return row;
}

struct row *chart_cpu(struct chart *chart, int32_t cpu)
{
    if (PT_UNLIKELY(!chart->cpus[cpu])) {
        chart->cpus[cpu] = pt_alloc(1, sizeof(struct row));
        chart->cpus[cpu]->number = cpu;
    }
    return chart->cpus[cpu];
}

static void free_row(struct row *row)
{
    if (row)
        free(row->track.pieces.items);
    free(row);
}

/* Cells are powers of two, so that each lies wholly in a later one. */
static void regrid(struct chart *chart, struct row *row)
{
    uint64_t span = chart->to - chart->from;
    unsigned bits = 63 - (unsigned)__builtin_clzll(span / chart->columns | 1) + row->coarseness;
    size_t before = row->track.pieces.capacity;
    track_regrid(&row->track, (struct grid){0, 1ULL << PT_MIN(bits, 63), span / LONG_WAITS + 1});
    if (row->serial)
        chart->room += row->track.pieces.capacity - before;
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static uint64_t busy_time(const struct row *row)
{
    return row->time[RUNNING] + row->time[WAITING] + row->time[BLOCKED];
}

static int busiest_first(const void *left, const void *right)
{
    const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;
    int order = compare_numbers(busy_time(b), busy_time(a));
    return order ? order : compare_numbers(a->serial, b->serial);
}

static int by_id(const void *left, const void *right)
{
    const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;
    int order = compare_numbers((uint32_t)(a->pid > 0 ? a->pid : a->number),
                                (uint32_t)(b->pid > 0 ? b->pid : b->number));
    order = order ? order : compare_numbers((uint32_t)a->number, (uint32_t)b->number);
    return order ? order : compare_numbers(a->serial, b->serial);
}

static void sort_tasks(struct chart *chart, int (*compare)(const void *, const void *))
{
    if (chart->tasks.count)
        qsort(chart->tasks.items, chart->tasks.count, sizeof(struct row *), compare);
}

/* Returns the room that the rows behind the busiest still take. */
static size_t coarsen(struct chart *chart)
{
    size_t kept = chart->most_tasks, room = 0;
    if (chart->tasks.count <= kept)
        return 0;
    for (size_t i = kept; i < chart->tasks.count; i++) {
        struct row *row = chart->tasks.items[i];
        if (row->ended) {
            chart->room -= row->track.pieces.capacity;
            free_row(row);
            continue;
        }
        row->coarseness = PT_MIN(row->coarseness + 1, MOST_COARSENESS);
        regrid(chart, row);
        room += row->track.pieces.capacity;
        chart->tasks.items[kept++] = row;
    }
    chart->tasks.count = kept;
    return room;
}

static void make_room(struct chart *chart)
{
    sort_tasks(chart, busiest_first);
    for (size_t i = 0; i < PT_MIN(chart->most_tasks, chart->tasks.count); i++)
        chart->tasks.items[i]->coarseness = 0;
    for (size_t tries = 0; tries < MOST_COARSENESS; tries++)
        if (coarsen(chart) < USUAL_ROOM / 2)
            break;
    chart->most_room = chart->room + chart->room / 2;
}

void chart_add(struct chart *chart, struct row *row, const struct piece *piece)
{
    chart->from = chart->to ? PT_MIN(chart->from, piece->start) : piece->start;
    chart->to = PT_MAX(chart->to, piece->end);
    row->time[piece->use] += piece_length(piece);
    bool full = row->track.pieces.count == row->track.pieces.capacity;
    if (PT_UNLIKELY(full))
        regrid(chart, row);
    track_add(&row->track, piece);
    if (PT_UNLIKELY(full) && chart->room > PT_MAX(chart->most_room, USUAL_ROOM))
        make_room(chart);
}

void chart_finish(struct chart *chart, uint64_t from, uint64_t to)
{
    chart->from = chart->to ? PT_MIN(chart->from, from) : from;
    chart->to = PT_MAX(PT_MAX(chart->to, to), chart->from);
    sort_tasks(chart, busiest_first);
    while (chart->tasks.count > chart->most_tasks)
        free_row(chart->tasks.items[--chart->tasks.count]);
    sort_tasks(chart, by_id);

    uint64_t pixel = (chart->to - chart->from) / chart->columns + 1;
    struct grid pixels = {chart->from, pixel, pixel};
    for (size_t i = 0; i < chart->tasks.count; i++)
        track_regrid(&chart->tasks.items[i]->track, pixels);
    for (size_t cpu = 0; cpu < PT_MAX_CPUS; cpu++)
        if (chart->cpus[cpu])
            track_regrid(&chart->cpus[cpu]->track, pixels);
    track_regrid(&chart->gaps.track, pixels);
}

void chart_release(struct chart *chart)
{
    for (size_t i = 0; i < chart->tasks.count; i++)
        free_row(chart->tasks.items[i]);
    for (size_t cpu = 0; cpu < PT_MAX_CPUS; cpu++)
        free_row(chart->cpus[cpu]);
    free(chart->tasks.items);
    free(chart->gaps.track.pieces.items);
}
