/*
 * Each CPU logs its latest turns. Who ran during a wait is worked out only for the waits that are
 * still among the worst when their CPU's log is about to forget, or the input ends.
 */
#include "worst.h"

#include "switches.h"

#include <stdlib.h>

enum { KEPT_TURNS = 8192, MOST_TURNS = 2 * KEPT_TURNS };

/* It lasts until the next one begins. */
struct turn {
    uint64_t since;
    const pt_name *comm;
    int32_t tid; /* -1 when unknown */
};

typedef PT_ARRAY(struct turn) turn_log;

/* A task's last migration, which ended a stay on `cpu`. */
struct stay {
    uint64_t start, end;
    int32_t cpu;
};

struct share {
    struct turn holder;
    uint64_t time;
};

struct wait {
    uint64_t start, duration, order;
    int32_t tid;
    const pt_name *comm;
    int32_t cpu;
    pt_value cause, waker_tid, waker_comm;
    struct stay queued; /* where it spent most of the wait */
    bool judged;
    struct share instead;
};

struct worst {
    struct switch_reader switches;
    pt_run *run;
    bool per_task;
    const pt_field *preempted, *by_interrupt, *waker_tid, *waker_comm, *moved_pid, *orig_cpu;
    pt_result *table;
    pt_slot stays;
    pt_map *shares;
    PT_ARRAY(struct wait) waits;
    size_t limit;
    uint64_t offers, least;
    turn_log logs[PT_MAX_CPUS];
};

/* ---- Who ran instead ---- */

/* Sums each task's time within the stay. Returns the time that is known to be somebody's. */
static uint64_t share_out(struct worst *self, struct stay stay)
{
    const turn_log *log = &self->logs[stay.cpu];
    uint64_t known = 0, end = stay.end;
    pt_map_clear(self->shares);
    for (size_t i = log->count; i-- > 0 && end > stay.start;) {
        struct turn turn = log->items[i];
        uint64_t start = PT_MAX(turn.since, stay.start);
        if (start >= end)
            continue;
        if (i + 1 == log->count && turn.tid >= 0) {
            turn.comm = pt_task_of(self->run, turn.tid, stay.cpu)->comm;
            turn.tid = self->per_task ? -1 : turn.tid;
        }
        if (turn.tid >= 0) {
            struct share *share = pt_map_insert(self->shares, PT_WORDS((uint64_t)turn.tid), NULL);
            share->holder = share->time ? share->holder : turn;
            share->time += end - start;
            known += end - start;
        }
        end = start;
    }
    return known;
}

/* Names the task with the largest share, unless the unknown time could make it another. */
static void judge(struct worst *self, struct wait *wait)
{
    wait->judged = true;
    if (!is_cpu(wait->queued.cpu))
        return;
    uint64_t unknown = wait->queued.end - wait->queued.start - share_out(self, wait->queued);
    struct share first = {0};
    uint64_t second = 0;
    for (size_t i = 0; i < pt_map_count(self->shares); i++) {
        const struct share *share = pt_map_value_at(self->shares, i);
        second = PT_MAX(second, PT_MIN(first.time, share->time));
        first = share->time > first.time ? *share : first;
    }
    if (first.time - second >= unknown)
        wait->instead = first;
}

/* ---- The logs ---- */

static void make_room(struct worst *self, int32_t cpu)
{
    turn_log *log = &self->logs[cpu];
    if (log->count < MOST_TURNS) {
        log->items = pt_grow(log->items, &log->capacity, log->count + 2, sizeof *log->items);
        return;
    }
    for (size_t i = 0; i < self->waits.count; i++)
        if (!self->waits.items[i].judged && self->waits.items[i].queued.cpu == cpu)
            judge(self, &self->waits.items[i]);
    memmove(log->items, log->items + log->count - KEPT_TURNS, KEPT_TURNS * sizeof *log->items);
    log->count = KEPT_TURNS;
}

static void on_switch(void *state, const pt_event *event)
{
    struct worst *self = state;
    if (PT_UNLIKELY(!is_cpu(event->cpu)))
        return;
    const pt_task *prev = switch_prev(&self->switches, event);
    turn_log *log = &self->logs[event->cpu];
    if (PT_UNLIKELY(log->count == log->capacity || log->count == MOST_TURNS)) {
        make_room(self, event->cpu);
        if (!log->count)
            log->items[log->count++] = (struct turn){.tid = self->per_task ? -1 : prev->tid};
    }
    struct turn *last = &log->items[log->count++ - 1];
    last->comm = prev->comm;
    if (PT_UNLIKELY(last->tid != prev->tid))
        last->tid = -1;
    last[1] = (struct turn){event->time, NULL, (int32_t)pt_int(event, self->switches.next_pid)};
}

static void on_migration(void *state, const pt_event *event)
{
    struct worst *self = state;
    struct stay *stay = pt_task_data(task_named(self->run, event, self->moved_pid), self->stays);
    *stay = (struct stay){stay->end, event->time, (int32_t)pt_int(event, self->orig_cpu)};
}

static void *bind_migration(pt_run *run, void *state, const pt_type *type)
{
    struct worst *self = state;
    self->moved_pid = pt_bind(run, type, "pid");
    self->orig_cpu = pt_bind(run, type, "orig_cpu");
    return self;
}

/* ---- The waits ---- */

/* The longer part of the wait: before the task's last migration, or after it. */
static struct stay longest_stay(const struct worst *self, const pt_event *event)
{
    const pt_interval *wait = pt_interval_of(event);
    struct stay whole = {wait->start, wait->start + wait->duration, event->cpu};
    struct stay before = *(struct stay *)pt_task_data(event->task, self->stays);
    if (before.end <= whole.start || before.end > whole.end)
        return whole;
    before.start = PT_MIN(PT_MAX(before.start, whole.start), before.end);
    struct stay after = {before.end, whole.end, event->cpu};
    return before.end - before.start > after.end - after.start ? before : after;
}

static struct wait describe(struct worst *self, const pt_event *event)
{
    const char *cause = pt_read(event, self->preempted).bits      ? "preempted"
                        : pt_read(event, self->by_interrupt).bits ? "interrupt"
                                                                  : "woken";
    return (struct wait){
        .start = pt_interval_of(event)->start,
        .duration = pt_interval_of(event)->duration,
        .order = self->offers++,
        .tid = event->task->tid,
        .comm = event->task->comm,
        .cpu = event->cpu,
        .cause = PT_STRING(cause),
        .waker_tid = pt_read(event, self->waker_tid),
        .waker_comm = pt_read(event, self->waker_comm),
        .queued = longest_stay(self, event),
    };
}

/* Of waits that tie, the earlier is the worse. */
static int worst_first(const void *left, const void *right)
{
    const struct wait *a = left, *b = right;
    if (a->duration != b->duration)
        return a->duration > b->duration ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* Waits gather until there are twice as many as are wanted, and then the milder half goes. */
static void keep_the_worst(struct worst *self)
{
    if (self->waits.count)
        qsort(self->waits.items, self->waits.count, sizeof *self->waits.items, worst_first);
    if (self->waits.count >= self->limit) {
        self->waits.count = self->limit;
        self->least = self->waits.items[self->limit - 1].duration + 1;
    }
}

uint64_t worst_offer(struct worst *self, const pt_event *wait)
{
    *PT_PUSH(self->waits) = describe(self, wait);
    if (self->waits.count == 2 * self->limit)
        keep_the_worst(self);
    return self->least;
}

static void add_row(struct worst *self, const struct wait *wait)
{
    const struct share *instead = &wait->instead;
    bool known = instead->time > 0;
    pt_add_row(self->table,
               PT_VALUES(PT_UINT(wait->duration), PT_UINT(wait->start), PT_ID(wait->cpu),
                         PT_INT(wait->tid), PT_NAME(wait->comm), wait->cause, wait->waker_tid,
                         wait->waker_comm, known ? PT_INT(instead->holder.tid) : PT_NONE,
                         PT_NAME(instead->holder.comm), known ? PT_UINT(instead->time) : PT_NONE));
}

void worst_finish(struct worst *self)
{
    keep_the_worst(self);
    for (size_t i = 0; i < self->waits.count; i++) {
        if (!self->waits.items[i].judged)
            judge(self, &self->waits.items[i]);
        add_row(self, &self->waits.items[i]);
    }
}

struct worst *worst_start(pt_run *run, const pt_type *wait_type, size_t count)
{
    struct worst *self = pt_alloc(1, sizeof *self);
    self->run = run;
    self->per_task = pt_input_of(run)->per_task;
    self->limit = count;
    self->preempted = pt_bind(run, wait_type, "preempted");
    self->by_interrupt = pt_bind(run, wait_type, "by_interrupt");
    self->waker_tid = pt_bind(run, wait_type, "waker_tid");
    self->waker_comm = pt_bind(run, wait_type, "waker_comm");
    self->stays = pt_task_slot(run, sizeof(struct stay));
    self->shares = pt_map_new(1, sizeof(struct share));
    self->table =
        pt_table(run, "worst_waits", .title = "The longest waits", .hide_empty = true,
                 .columns = PT_COLUMNS(
                     {"waited_ns", PT_UNIT_NS}, {"start_ns", PT_UNIT_TIME}, {"cpu"}, {"tid"},
                     {"comm"}, {"cause"}, {"waker_tid", .label = "tid"},
                     {"waker_comm", .label = "woken by"}, {"instead_tid", .label = "tid"},
                     {"instead_comm", .label = "ran instead"}, {"instead_ns", PT_UNIT_NS, "for"}));
    pt_on(run, SCHED_SWITCH, on_switch, self, bind_switch_reader, .optional = true, .all = true,
          .system_wide = true);
    pt_on(run, SCHED_MIGRATION, on_migration, self, bind_migration, .optional = true, .all = true,
          .system_wide = true);
    return self;
}

void worst_free(struct worst *self)
{
    if (!self)
        return;
    for (size_t cpu = 0; cpu < PT_MAX_CPUS; cpu++)
        free(self->logs[cpu].items);
    pt_map_free(self->shares);
    free(self->waits.items);
    free(self);
}
