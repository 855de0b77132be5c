#include "event/perf/order.h"

#include "base/hash.h"
#include "event/perf/decode.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { MAX_SPENT_BLOCKS = 4, PREFETCH_ENTRIES = 8 };

struct shared_sample {
    const struct layout *layout;
    uint64_t payload_hash;
};

/* What a block's turn needs, where the compiler can keep it across the calls to the sink. */
struct turn {
    const uint8_t *data;
    size_t size;
    struct layout *const *layouts;
    struct sink *sink;
};

bool order_add(struct order *order, struct block *block, struct error *error)
{
    for (size_t i = 0; i < block->losses.count; i++)
        order->sink->loss(order->sink, &block->losses.items[i]);
    for (size_t i = 0; i < block->deferred_chains.count; i++)
        deferred_keep(&order->deferred, block->data + block->deferred_chains.items[i]);
    if (!block->count) {
        block_free(block);
        return true;
    }
    heap_push(&order->blocks, (struct heap_item){block->first_time, order->blocks_added++, block});
    return waiting_add(&order->waiting, block, error);
}

/* `-e X -e X` records each hit twice, and to pair both copies would invent gaps. */
static bool is_second_copy(struct order *order, const struct layout *layout, const pt_event *event)
{
    if (!order->last_shared)
        order->last_shared = pt_map_new(1, sizeof(struct shared_sample));
    struct shared_sample *last =
        pt_map_insert(order->last_shared, PT_WORDS((uint64_t)event->cpu), NULL);
    uint64_t hash = hash_bytes(event->payload, layout->type->min_payload, layout->attr.config);
    if (last->layout && last->layout != layout && last->payload_hash == hash) {
        ++*quality_counter(order->quality, "duplicate_events",
                           "events were left out as second copies of a tracepoint recorded twice");
        return true;
    }
    *last = (struct shared_sample){layout, hash};
    return false;
}

static void deliver_sideband(struct order *order, const uint8_t *record, size_t size)
{
    struct sideband change;
    if (record_header(record).type == RECORD_DEFERRED_CALLCHAIN)
        deferred_retire(&order->deferred, record);
    else if (!decode_sideband(layout_of_sideband(order->layouts, record, size), record, &change))
        order->sink->sideband(order->sink, &change);
}

static void deliver_sample(struct order *order, const struct layout *layout, const uint8_t *record,
                           size_t size)
{
    struct sample sample;
    struct sample_extras extras;
    if (PT_UNLIKELY(decode_sample(layout, record, size, &sample, &extras)) ||
        (PT_UNLIKELY(layout->shares_type) && is_second_copy(order, layout, &sample.event)))
        return;
    if (PT_UNLIKELY(chain_is_deferred(sample.chain)) &&
        !deferred_complete(&order->deferred, &sample))
        ++*quality_counter(order->quality, "deferred_stacks_missing",
                           "stacks lack their deferred user part");
    if (PT_UNLIKELY(layout->reads_group))
        deliver_group(order, layout, &sample);
    else
        order->sink->sample(order->sink, &sample);
}

PT_INLINE void deliver_entry(struct order *order, struct turn turn, const struct entry *entry)
{
    const uint8_t *record = turn.data + entry->offset;
    size_t size = record_header(record).size;
    /* It was sound when it was indexed, but a mapped file can change. */
    if (PT_UNLIKELY(entry->offset + size > turn.size))
        return;
    if (PT_UNLIKELY(entry->layout == NO_LAYOUT)) {
        deliver_sideband(order, record, size);
        return;
    }
    const struct layout *layout = turn.layouts[entry->layout];
    struct sample sample;
    if (layout->is_usual && decode_usual(layout, record, size, &sample))
        turn.sink->sample(turn.sink, &sample);
    else
        deliver_sample(order, layout, record, size);
}

/* The last time that the first block may deliver before it is another's turn. */
static uint64_t turn_end(const struct heap *blocks, uint64_t end)
{
    for (size_t child = 1; child <= 2 && child < blocks->count; child++) {
        const struct heap_item *other = &blocks->items[child];
        end = PT_MIN(end, other->key - (other->tie < blocks->items[0].tie));
    }
    return end;
}

static inline void deliver_turn(struct order *order, struct block *block, uint64_t end)
{
    const struct turn turn = {block->data, block->size, order->layouts->all.items, order->sink};
    const struct entry *entry = block->entries + block->next, *last = block->entries + block->count;
    do {
        if (last - entry > PREFETCH_ENTRIES) {
            __builtin_prefetch(turn.data + entry[PREFETCH_ENTRIES].offset);
            __builtin_prefetch(turn.data + entry[PREFETCH_ENTRIES].offset + 64);
            __builtin_prefetch(turn.data + entry[PREFETCH_ENTRIES].offset + 112);
        }
        deliver_entry(order, turn, entry++);
    } while (entry < last && entry->time <= end && !turn.sink->stop);
    block->next = (size_t)(entry - block->entries);
}

void order_free_spent(struct order *order)
{
    for (struct block *block = atomic_exchange(&order->spent, NULL), *next; block; block = next) {
        next = block->next_spent;
        block_free(block);
    }
}

/* Only a few may wait for the reading thread, which could be blocked or done. */
static void retire_block(struct order *order, struct block *block)
{
    struct block *waiting = atomic_exchange(&order->spent, NULL);
    block->next_spent = waiting;
    order->spent = block;
    order->spent_count = waiting ? order->spent_count + 1 : 1;
    if (order->spent_count > MAX_SPENT_BLOCKS)
        order_free_spent(order);
}

void order_deliver(struct order *order, uint64_t time)
{
    struct heap *blocks = &order->blocks;
    while (blocks->count && blocks->items[0].key <= time && !order->sink->stop) {
        struct block *block = blocks->items[0].value;
        if (PT_UNLIKELY(!block->entries)) {
            waiting_wake(&order->waiting, block, order->layouts);
        } else {
            size_t first = block->next;
            deliver_turn(order, block, turn_end(blocks, time));
            waiting_note_turn(&order->waiting, block, block->next - first);
        }
        if (block->next < block->count) {
            blocks->items[0].key = block->entries[block->next].time;
            heap_settle(blocks);
        } else {
            waiting_remove(&order->waiting, block);
            retire_block(order, heap_pop(blocks));
        }
    }
}

void order_finish(struct order *order, const struct tally *tally)
{
    order_deliver(order, UINT64_MAX);
    /* A buffer that was still full at the end has no LOST record, only its event's total. */
    if (tally->lost_samples > tally->lost)
        order->sink->loss(order->sink, &(struct loss){-1, tally->last_time, tally->last_time + 1,
                                                      tally->lost_samples - tally->lost});
}

void order_release(struct order *order)
{
    for (size_t i = 0; i < order->blocks.count; i++)
        block_free(order->blocks.items[i].value);
    order_free_spent(order);
    waiting_release(&order->waiting);
    free(order->blocks.items);
    deferred_release(&order->deferred);
    pt_map_free(order->last_counts);
    pt_map_free(order->last_shared);
}
