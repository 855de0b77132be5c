/* Reads the kernel's totals back, and hands them to their aggregates. */
#include "base/cursor.h"
#include "base/text.h"
#include "live/bpf/state.h"

#include <stdlib.h>

enum { ENTRIES_AT_ONCE = 4096 };

static const uint32_t ONLY_ENTRY = 0;

struct collection {
    struct kernel_counter *counter;
    uint64_t origin, until;
    uint64_t events;
};

static pt_value value_in(const uint8_t *key, const struct slot *slot)
{
    if (slot->kind == SLOT_NONE)
        return PT_NONE;
    return slot->kind == SLOT_TEXT ? PT_TEXT(text_until_nul(key + slot->offset, slot->size))
                                   : PT_UINT(load_u64(key + slot->offset));
}

static void hand_over(const struct program *program, const uint8_t *key, struct total total,
                      uint64_t since)
{
    struct aggregate *aggregate = program->aggregate;
    struct subtotal subtotal = {.count = total.count,
                                .sum = (__int128)total.high * ((int64_t)1 << 32) + total.low,
                                .since = since};
    for (size_t i = 0; i < aggregate->key_count; i++)
        subtotal.keys[i] = value_in(key, &program->slots[i]);
    if (aggregate->histogram)
        subtotal.octave = (int32_t)load_u64(key + program->octave_offset);
    aggregate->type->public.count += total.count;
    aggregate->add(aggregate, &subtotal);
}

/*
 * A program that was held up may yet add to a total whose step is over. So an entry is removed only
 * when it is found unchanged, and until then whatever it gains is passed on.
 */
static void take_entry(struct collection *collection, const uint64_t *key, struct total total)
{
    struct kernel_counter *counter = collection->counter;
    struct key_head head;
    memcpy(&head, key, sizeof head);
    uint64_t since = collection->origin + head.epoch * counter->aggregation->step;
    if (since >= collection->until)
        return;
    bool is_new;
    struct total *seen = pt_map_insert(counter->collected, key, &is_new);
    struct total gain = {total.count - seen->count, total.low - seen->low, total.high - seen->high};
    *seen = total;
    collection->events += gain.count;
    if (gain.count || gain.low || gain.high) {
        hand_over(&counter->programs.items[head.program], (const uint8_t *)key, gain, since);
    } else if (!is_new && collection->until != UINT64_MAX) {
        bpf_remove(&counter->bpf, counter->maps.totals, key);
        pt_map_remove(counter->collected, key, NULL);
    }
}

static void count_losses(const struct kernel_counter *counter, struct quality *quality)
{
    struct outcome outcome = {0};
    bpf_get(&counter->bpf, counter->maps.outcome, &ONLY_ENTRY, &outcome);
    *count_of_lost_events(quality) += outcome.lost_events;
    if (outcome.lost_events)
        warning("the kernel ran out of room for keys; count by fewer, or raise --max-keys");
    if (outcome.lost_tasks)
        *quality_counter(quality, "lost_tasks",
                         "tasks were not followed, as too many lived at once") +=
            outcome.lost_tasks;
    uint64_t skipped = 0;
    for (size_t i = 0; i < counter->programs.count; i++)
        skipped += bpf_skipped_runs(&counter->bpf, counter->programs.items[i].descriptor);
    if (skipped)
        *quality_counter(quality, "skipped_events",
                         "events, of any task, interrupted BPF code and could not be counted") +=
            skipped;
}

void kernel_counter_collect(struct kernel_counter *counter, uint64_t origin, uint64_t until,
                            struct quality *quality, struct error *error)
{
    struct collection collection = {counter, origin, until};
    uint64_t *keys = pt_alloc(ENTRIES_AT_ONCE, counter->key_size);
    struct total *totals = pt_alloc(ENTRIES_AT_ONCE, sizeof *totals);
    struct map_reader reader = {keys, totals, ENTRIES_AT_ONCE};
    while (bpf_read_more(&counter->bpf, counter->maps.totals, &reader, error))
        for (size_t i = 0; i < reader.count; i++)
            take_entry(&collection, keys + i * counter->key_size / sizeof *keys, totals[i]);
    free(keys);
    free(totals);
    *count_of_events(quality) += collection.events;
    *quality_counter(quality, "counted_in_kernel", "") += collection.events;
    if (until == UINT64_MAX)
        count_losses(counter, quality);
}
