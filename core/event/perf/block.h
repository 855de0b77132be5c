/*
 * A block is about a megabyte of whole records, and an index of the wanted ones in time order.
 * Records are never copied or queued one by one.
 */
#ifndef EVENT_PERF_BLOCK_H
#define EVENT_PERF_BLOCK_H

#include "event/perf/deferred.h"
#include "event/perf/layout.h"
#include "event/source.h"

enum { BLOCK_SIZE = 1 << 20 };

#define NO_LAYOUT UINT32_MAX

struct entry {
    uint64_t time;
    uint32_t offset;
    uint32_t layout; /* a sample's; NO_LAYOUT for a side-band record */
};

struct block {
    const uint8_t *data;
    size_t size;
    void *memory;             /* to free; NULL when `data` lies in a mapped file */
    bool spilled;             /* that file is a temporary one */
    uint64_t next_sweep;      /* the number of the one that will let its pages go */
    uint32_t bytes_per_entry; /* on average */
    uint64_t time_before;     /* of the record before it, for records that have none */
    uint64_t first_time;      /* of its earliest entry */
    uint64_t safe_time;       /* no later block has anything up to this time */
    uint64_t input_offset;    /* how far the input had been read with it */
    bool caught_up;           /* its writer had no more to give just then */
    struct entry *entries;    /* NULL while it sleeps */
    size_t count, next;
    PT_ARRAY(struct loss) losses;
    PT_ARRAY(uint32_t) deferred_chains; /* the offsets of their records */
    struct block *next_spent;
};

/* What has been seen in all the blocks so far. A zeroed one is the start. */
struct tally {
    PT_ARRAY(uint64_t) samples; /* by layout */
    uint64_t unknown_samples, late_samples;
    uint64_t lost, lost_samples;    /* by LOST and by LOST_SAMPLES records, which overlap */
    uint64_t first_time, last_time; /* of samples */
    uint64_t previous_time;
    uint64_t round_end, safe_time;
    bool without_rounds; /* its markers promise nothing of the blocks that follow */
    struct awaited_chains awaited;
    uint64_t cpu_time[PT_MAX_CPUS + 1]; /* of each CPU's last sample, from CPU -1 */
};

/*
 * Indexes the records at `block->data`, and cuts `block->size` down to those it took: it stops
 * after BLOCK_SIZE bytes unless `whole`, and before a control record, an incomplete one or a
 * damaged one. For the last it returns the cause, and otherwise NULL.
 */
const char *block_index(struct block *block, const struct layouts *layouts, struct tally *tally,
                        bool whole);
/* Frees the index of a mapped block, until block_wake() is called. */
void block_sleep(struct block *block);
void block_wake(struct block *block, const struct layouts *layouts);
void block_free(struct block *block);

/* Sorts by time, keeping the order of equal ones. Fastest on a few sorted runs. */
void sort_entries(struct entry *entries, size_t count);

void tally_release(struct tally *tally);
/* Moves the tally into the types' counts, the input's times and the quality counters. */
void tally_publish(const struct tally *tally, const struct layouts *layouts, struct source *source,
                   struct quality *quality);

#endif
