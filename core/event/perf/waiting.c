#include "event/perf/waiting.h"

#include "base/expansion.h"
#include "base/input.h"
#include "base/memory.h"

#include <stdlib.h>

enum {
    MAX_INDEX_BYTES = 12 << 20,
    SWEEP_BYTES = 8 << 20,
    MAX_COPIED_BYTES = 16 << 20,
    MAX_COPIED_IN_ROUNDS = 512 << 20, /* or a steady stream would pass through the disk */
    SPILL_ALLOWANCE = 1 << 30,
};

static size_t index_size(const struct block *block)
{
    return block->count * sizeof *block->entries;
}

static bool spill_block(struct waiting *waiting, struct block *block, struct error *error)
{
    if (waiting->spilled_bytes > SPILL_ALLOWANCE + block->input_offset * MAX_EXPANSION)
        return fail(error, "the records that wait to be put in order take 1 GiB more than 1,000 "
                           "times its size, which is the limit");
    const uint8_t *copy = spill_add(&waiting->spill, block->data, block->size, error);
    if (!copy)
        return false;
    free(block->memory);
    block->memory = NULL;
    block->data = copy;
    block->spilled = true;
    waiting->spilled_bytes += block->size;
    return true;
}

bool waiting_add(struct waiting *waiting, struct block *block, struct error *error)
{
    uint64_t budget = block->safe_time ? MAX_COPIED_IN_ROUNDS : MAX_COPIED_BYTES;
    if (block->memory && waiting->may_spill && waiting->copied_bytes > budget &&
        !spill_block(waiting, block, error))
        return false;
    block->bytes_per_entry = (uint32_t)(block->size / block->count);
    *(block->memory ? &waiting->copied_bytes : &waiting->mapped_bytes) += block->size;
    bool over_budget = !block->memory && waiting->mapped_bytes > MAX_MAPPED_BYTES;
    if (over_budget)
        release_mapped(block->data, block->size);
    if (over_budget && waiting->index_bytes > MAX_INDEX_BYTES) {
        block_sleep(block);
        return true;
    }
    if (over_budget)
        block->entries = resize(block->entries, index_size(block));
    waiting->index_bytes += index_size(block);
    return true;
}

/* Pages are read again as they are touched, so only those at each CPU's place come back. */
static void sweep(struct waiting *waiting)
{
    for (size_t i = 0; i < waiting->touched.count; i++)
        release_mapped(waiting->touched.items[i].start, waiting->touched.items[i].size);
    waiting->touched.count = 0;
    waiting->unswept_bytes = 0;
    waiting->sweeps++;
}

void waiting_touch(struct waiting *waiting, struct block *block, size_t bytes)
{
    if (block->memory)
        return;
    if (block->next_sweep <= waiting->sweeps) {
        block->next_sweep = waiting->sweeps + 1;
        *PT_PUSH(waiting->touched) = (struct mapped_range){block->data, block->size};
    }
    if ((waiting->unswept_bytes += bytes) > SWEEP_BYTES)
        sweep(waiting);
}

void waiting_wake(struct waiting *waiting, struct block *block, const struct layouts *layouts)
{
    block_wake(block, layouts);
    waiting->index_bytes += index_size(block);
    waiting_touch(waiting, block, block->size);
}

void waiting_remove(struct waiting *waiting, const struct block *block)
{
    *(block->memory ? &waiting->copied_bytes : &waiting->mapped_bytes) -= block->size;
    waiting->spilled_bytes -= block->spilled ? block->size : 0;
    waiting->index_bytes -= index_size(block);
}

void waiting_release(struct waiting *waiting)
{
    free(waiting->touched.items);
    spill_release(&waiting->spill);
}
