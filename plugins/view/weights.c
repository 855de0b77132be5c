#include "weights.h"

enum { KEY_TIME, KEY_LANE, KEY_COMM, KEY_STACK, KEY_WORDS };
enum { FEWEST_STEPS = 64 }; /* in the whole of time, however many stacks there are */

void weights_start(struct weights *self, pt_run *run, const char *name, size_t limit)
{
    *self = (struct weights){pt_map_new(KEY_WORDS, sizeof(uint64_t)), 1, UINT64_MAX, 0, limit};
    self->table = pt_table(run, name, .stream = true, .drawn = true,
                           .columns = PT_COLUMNS({"time_ns", PT_UNIT_TIME}, {"lane"}, {"comm"},
                                                 {"stack"}, {"weight"}));
}

static void add_sum(struct weights *self, const uint64_t *key, uint64_t weight)
{
    const uint64_t rounded[] = {key[KEY_TIME] & -self->grain, key[KEY_LANE], key[KEY_COMM],
                                key[KEY_STACK]};
    uint64_t *sum = pt_map_insert(self->sums, rounded, NULL);
    *sum += PT_MIN(weight, INT64_MAX - *sum);
}

static void coarsen(struct weights *self, uint64_t grain)
{
    pt_map *fine = self->sums;
    self->grain = grain;
    self->sums = pt_map_new(KEY_WORDS, sizeof(uint64_t));
    for (size_t i = 0; i < pt_map_count(fine); i++)
        add_sum(self, pt_map_key_at(fine, i), *(const uint64_t *)pt_map_value_at(fine, i));
    pt_map_free(fine);
}

static void make_room(struct weights *self)
{
    uint64_t span = self->last - self->first, grain = self->grain * 2;
    while (grain < span / self->limit)
        grain *= 2;
    for (; pt_map_count(self->sums) > self->limit / 2 && grain <= span / FEWEST_STEPS; grain *= 2)
        coarsen(self, grain);
    self->limit = PT_MAX(self->limit, 2 * pt_map_count(self->sums));
}

void weights_add(struct weights *self, struct weighted_stack place, uint64_t weight)
{
    self->first = PT_MIN(self->first, place.time);
    self->last = PT_MAX(self->last, place.time);
    add_sum(self, PT_WORDS(place.time, place.lane, (uintptr_t)place.comm, (uintptr_t)place.stack),
            weight);
    if (pt_map_count(self->sums) > self->limit)
        make_room(self);
}

void weights_write(const struct weights *self)
{
    for (size_t i = 0; i < pt_map_count(self->sums); i++) {
        const uint64_t *key = pt_map_key_at(self->sums, i);
        pt_add_row(self->table,
                   PT_VALUES(PT_UINT(key[KEY_TIME]), PT_UINT(key[KEY_LANE]),
                             PT_NAME((const pt_name *)(uintptr_t)key[KEY_COMM]),
                             PT_STACK((const pt_stack *)(uintptr_t)key[KEY_STACK]),
                             PT_UINT(*(const uint64_t *)pt_map_value_at(self->sums, i))));
    }
}

void weights_release(struct weights *self)
{
    pt_map_free(self->sums);
}
