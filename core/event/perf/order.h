/* Merges blocks, and hands their records to a sink in time order. Equal times keep file order. */
#ifndef EVENT_PERF_ORDER_H
#define EVENT_PERF_ORDER_H

#include "base/heap.h"
#include "event/perf/waiting.h"

/* Set the first three, and `waiting.may_spill` for a recording. Leave the rest zero. */
struct order {
    const struct layouts *layouts;
    struct sink *sink;
    struct quality *quality;
    struct waiting waiting;
    struct heap blocks; /* by the time of their next entry */
    uint64_t blocks_added;
    _Atomic(struct block *) spent; /* delivered, and not yet freed */
    size_t spent_count;
    struct deferred_chains deferred;
    pt_map *last_counts; /* of the counters that samples read */
    pt_map *last_shared; /* by CPU, its last sample of a tracepoint that was recorded twice */
};

/* Takes the block. Fails if too much is waiting for its turn. */
bool order_add(struct order *order, struct block *block, struct error *error);
/* Delivers all that is waiting up to and including `time`. */
void order_deliver(struct order *order, uint64_t time);
/* Delivers the rest, at the end of the input. */
void order_finish(struct order *order, const struct tally *tally);
/* Frees the blocks that have been delivered. The reading thread has the time for that. */
void order_free_spent(struct order *order);
void order_release(struct order *order);

/* group.c: for a layout with `reads_group`. */
void deliver_group(struct order *order, const struct layout *layout, const struct sample *leader);

#endif
