/*
 * Keeps the blocks that wait for their turn within a budget of memory. Without round markers a
 * whole file waits, and with hundreds of CPUs two rounds are hundreds of megabytes.
 */
#ifndef EVENT_PERF_WAITING_H
#define EVENT_PERF_WAITING_H

#include "base/spill.h"
#include "event/perf/block.h"

enum { MAX_MAPPED_BYTES = 18 << 20 };

struct waiting {
    bool may_spill;
    uint64_t copied_bytes, mapped_bytes;
    uint64_t spilled_bytes; /* which are mapped too */
    uint64_t index_bytes;
    uint64_t unswept_bytes; /* delivered while over the budget */
    uint64_t sweeps;
    PT_ARRAY(struct mapped_range) touched; /* since the last of them */
    struct spill spill;
};

/* Fails if it must be spilled, and cannot be. It must be freed in any case. */
bool waiting_add(struct waiting *waiting, struct block *block, struct error *error);
void waiting_wake(struct waiting *waiting, struct block *block, const struct layouts *layouts);
void waiting_remove(struct waiting *waiting, const struct block *block);
void waiting_release(struct waiting *waiting);
/* For waiting_note_turn(). */
void waiting_touch(struct waiting *waiting, struct block *block, size_t bytes);

static inline void waiting_note_turn(struct waiting *waiting, struct block *block, size_t entries)
{
    if (waiting->mapped_bytes > MAX_MAPPED_BYTES)
        waiting_touch(waiting, block, entries * block->bytes_per_entry);
}

#endif
