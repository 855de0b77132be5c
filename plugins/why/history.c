/*
 * Each task has a ring of its own, so that busy tasks do not push out the past of quiet ones. A
 * ring grows beyond LEAST_KEPT only to keep what a followed task may yet ask for, and within the
 * budget.
 */
#include "history.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 8, TASK_COST = 16 /* an ended task itself, counted in spans */ };

void histories_start(struct histories *self, pt_run *run, size_t budget)
{
    self->run = run;
    self->slot = pt_task_slot(run, sizeof(struct history *));
    self->by_serial = pt_map_new(1, sizeof(struct history *));
    self->budget = budget;
}

static void free_history(struct history *history)
{
    pt_task_drop(history->task);
    free(history->ring);
    free(history);
}

void histories_release(struct histories *self)
{
    for (size_t i = 0; self->by_serial && i < pt_map_count(self->by_serial); i++)
        free_history(*(struct history **)pt_map_value_at(self->by_serial, i));
    pt_map_free(self->by_serial);
}

struct history *history_new(struct histories *self, pt_task *task)
{
    struct history *history = pt_alloc(1, sizeof *history);
    history->task = pt_task_hold(task);
    history->birth = task->parent ? task->born : 0;
    history->first_seen = pt_now(self->run);
    *(struct history **)pt_map_insert(self->by_serial, &task->serial, NULL) = history;
    return *(struct history **)pt_task_data(task, self->slot) = history;
}

struct history *history_find(const struct histories *self, uint64_t serial)
{
    struct history **history = pt_map_find(self->by_serial, &serial);
    return history ? *history : NULL;
}

static struct span *span_at(const struct history *history, size_t index)
{
    return &history->ring[(history->oldest + index) & (history->capacity - 1)];
}

static bool may_grow(struct histories *self, const struct history *history)
{
    if (history->capacity < LEAST_KEPT)
        return true;
    uint64_t oldest_end = span_at(history, 0)->end;
    if (oldest_end <= self->horizon || self->extra + history->capacity > self->budget)
        return false;
    self->horizon = self->find_horizon(self->context);
    return oldest_end > self->horizon;
}

static void grow(struct histories *self, struct history *history)
{
    size_t capacity = PT_MAX(2 * history->capacity, FIRST_CAPACITY);
    struct span *ring = pt_alloc(capacity, sizeof *ring);
    for (size_t i = 0; i < history->count; i++)
        ring[i] = *span_at(history, i);
    self->extra += capacity > LEAST_KEPT ? history->capacity : 0;
    free(history->ring);
    history->ring = ring;
    history->capacity = capacity;
    history->oldest = 0;
}

void history_add(struct histories *self, struct history *history, const struct span *span)
{
    uint64_t start = PT_MAX(span->start, history->last_end);
    if (span->end <= start)
        return;
    if (history->count == history->capacity && may_grow(self, history)) {
        grow(self, history);
    } else if (history->count == history->capacity) {
        history->forgotten_until = span_at(history, 0)->end;
        history->oldest++;
        history->count--;
    }
    struct span *added = span_at(history, history->count++);
    *added = *span;
    added->start = start;
    history->first_seen = PT_MIN(history->first_seen, start);
    history->last_end = span->end;
}

void history_end(struct histories *self, pt_task *task)
{
    struct history *history = history_of(self, task);
    self->extra -= history->capacity - PT_MIN(history->capacity, LEAST_KEPT);
    self->ended_cost += history->capacity + TASK_COST;
    *(self->first_ended ? &self->last_ended->next_ended : &self->first_ended) = history;
    self->last_ended = history;
    while (self->ended_cost > self->budget && self->first_ended != history) {
        struct history *oldest = self->first_ended;
        self->first_ended = oldest->next_ended;
        self->ended_cost -= oldest->capacity + TASK_COST;
        pt_map_remove(self->by_serial, &oldest->task->serial, NULL);
        free_history(oldest);
        self->has_forgotten = true;
    }
}

/* The answer is usually near the end, so the search strides back from there. */
static size_t spans_starting_before(const struct history *history, uint64_t time)
{
    size_t high = history->count, stride = 1;
    for (; stride <= high && span_at(history, high - stride)->start >= time; stride *= 2)
        high -= stride;
    size_t low = stride <= high ? high - stride + 1 : 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (span_at(history, middle)->start < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct span history_before(const struct histories *self, const struct history *history,
                           uint64_t time)
{
    if (time <= history->birth)
        return (struct span){.state = UNBORN, .other = history->task->parent};
    if (time <= history->forgotten_until)
        return (struct span){history->birth, .state = FORGOTTEN};
    size_t count = spans_starting_before(history, time);
    const struct span *last = count ? span_at(history, count - 1) : NULL;
    if (last && last->end >= time)
        return *last;
    uint64_t known_until = last ? last->end : PT_MAX(history->birth, history->forgotten_until);
    uint64_t since = history->running_since;
    if (since && since < time && since >= known_until &&
        !pt_lost_since(self->run, since, history->cpu))
        return (struct span){since, .state = RUNNING};
    return (struct span){known_until, .state = UNKNOWN};
}
