#include "lanes.h"

#include <stdlib.h>

enum { FIRST_GRAIN = 1000 };
/* Slices that no grain can merge, for each lane, do not count against the limit. */
enum { FREE_SLICES = 2 };
static const uint64_t LAST_GRAIN = (uint64_t)1 << 62;

void lanes_start(struct lanes *self, pt_run *run, size_t limit)
{
    self->by_key = pt_map_new(2, sizeof(struct lane *));
    self->limit = limit;
    self->lane_table =
        pt_table(run, "lanes", .stream = true, .drawn = true,
                 .columns = PT_COLUMNS({"kind"}, {"id"}, {"pid"}, {"comm"}, {"slices"}));
    self->slice_table = pt_table(
        run, "slices", .stream = true, .drawn = true,
        .columns = PT_COLUMNS({"start_ns", PT_UNIT_TIME}, {"duration_ns"}, {"kind"}, {"flags"},
                              {"cpu"}, {"other"}, {"state"}, {"cause"}, {"stack"}, {"waker_stack"},
                              {"running_ns"}, {"waiting_ns"}, {"sleeping_ns"}, {"blocked_ns"}));
    weights_start(&self->merged_sleeps, run, "merged_sleeps", limit / 4);
}

struct lane *lanes_find(struct lanes *self, enum lane_kind kind, uint64_t key, int32_t id)
{
    struct lane **lane = pt_map_insert(self->by_key, PT_WORDS(kind, key), NULL);
    if (!*lane) {
        *lane = pt_alloc(1, sizeof **lane);
        **lane = (struct lane){kind, (int32_t)self->all.count, id, .pid = -1};
        *PT_PUSH(self->all) = *lane;
    }
    return *lane;
}

/* ---- Merging ---- */

static uint64_t end_of(const struct slice *slice)
{
    return slice->start + slice->duration;
}

static bool is_short(const struct lanes *self, const struct slice *slice)
{
    return slice->kind == SLICE_MERGED ||
           slice->duration < self->grain / (slice->kind == SLICE_WAITING ? WAIT_FINENESS : 1);
}

static void absorb(struct lanes *self, const struct lane *lane, struct slice *merged,
                   const struct slice *slice)
{
    merged->duration = end_of(slice) - merged->start;
    if (slice->kind != SLICE_MERGED)
        merged->time_in[slice->kind] += slice->duration;
    for (size_t i = 0; slice->kind == SLICE_MERGED && i < SLICE_MERGED; i++)
        merged->time_in[i] += slice->time_in[i];
    if (slice->kind == SLICE_SLEEPING || slice->kind == SLICE_BLOCKED)
        weights_add(
            &self->merged_sleeps,
            (struct weighted_stack){slice->start, (uint64_t)lane->number, NULL, slice->stack},
            slice->duration);
}

static bool try_merge(struct lanes *self, const struct lane *lane, struct slice *last,
                      const struct slice *next)
{
    if (!is_short(self, next) || !is_short(self, last) ||
        end_of(next) - last->start > 2 * self->grain)
        return false;
    if (last->kind != SLICE_MERGED) {
        struct slice first = *last;
        *last = (struct slice){first.start, 0, -1, -1, SLICE_MERGED, .time_in = {0}};
        absorb(self, lane, last, &first);
    }
    absorb(self, lane, last, next);
    return true;
}

static void merge_lane(struct lanes *self, struct lane *lane)
{
    struct slice *slices = lane->slices.items;
    size_t kept = 1;
    for (size_t i = 1; i < lane->slices.count; i++)
        if (!try_merge(self, lane, &slices[kept - 1], &slices[i]))
            slices[kept++] = slices[i];
    self->slice_count -= lane->slices.count - kept;
    lane->slices.count = kept;
    /* A lane that has gone quiet must not keep the room that it once needed. */
    if (kept < lane->slices.capacity / 4) {
        lane->slices.items = memcpy(pt_alloc(kept, sizeof *slices), slices, kept * sizeof *slices);
        lane->slices.capacity = kept;
        free(slices);
    }
}

static bool holds_more_than(const struct lanes *self, size_t count)
{
    return self->slice_count > count + FREE_SLICES * self->all.count && self->grain < LAST_GRAIN;
}

static void make_room(struct lanes *self)
{
    while (holds_more_than(self, self->limit / 4 * 3)) {
        self->grain = self->grain ? self->grain + self->grain / 2 : FIRST_GRAIN;
        for (size_t i = 0; i < self->all.count; i++)
            if (self->all.items[i]->slices.count > 1)
                merge_lane(self, self->all.items[i]);
    }
}

void lanes_add(struct lanes *self, struct lane *lane, struct slice slice)
{
    struct slice *last = lane->slices.count ? &lane->slices.items[lane->slices.count - 1] : NULL;
    if (last && slice.start < end_of(last)) {
        slice.duration -= PT_MIN(slice.duration, end_of(last) - slice.start);
        slice.start = end_of(last);
    }
    if (last && self->grain && try_merge(self, lane, last, &slice))
        return;
    *PT_PUSH(lane->slices) = slice;
    self->slice_count++;
    if (holds_more_than(self, self->limit))
        make_room(self);
}

/* ---- Writing ---- */

static void write_slice(pt_result *table, const struct slice *slice)
{
    enum { DETAILS = 6, TIMES = 10 };
    pt_value row[TIMES + SLICE_MERGED] = {PT_UINT(slice->start), PT_UINT(slice->duration),
                                          PT_UINT(slice->kind),  PT_UINT(slice->flags),
                                          PT_ID(slice->cpu),     PT_ID(slice->other)};
    if (slice->kind == SLICE_MERGED) {
        for (size_t i = 0; i < SLICE_MERGED; i++)
            row[TIMES + i] = PT_UINT(slice->time_in[i]);
    } else {
        const pt_value details[] = {PT_NAME(slice->state), PT_NAME(slice->cause),
                                    PT_STACK(slice->stack), PT_STACK(slice->waker_stack)};
        memcpy(row + DETAILS, details, sizeof details);
    }
    pt_add_row(table, row);
}

void lanes_write(const struct lanes *self)
{
    for (size_t i = 0; i < self->all.count; i++) {
        const struct lane *lane = self->all.items[i];
        pt_add_row(self->lane_table,
                   PT_VALUES(PT_UINT(lane->kind), PT_ID(lane->id), PT_ID(lane->pid),
                             PT_NAME(lane->comm), PT_UINT(lane->slices.count)));
        for (size_t j = 0; j < lane->slices.count; j++)
            write_slice(self->slice_table, &lane->slices.items[j]);
    }
    weights_write(&self->merged_sleeps);
}

void lanes_release(struct lanes *self)
{
    for (size_t i = 0; i < self->all.count; i++) {
        free(self->all.items[i]->slices.items);
        free(self->all.items[i]);
    }
    free(self->all.items);
    pt_map_free(self->by_key);
    weights_release(&self->merged_sleeps);
}
