/* Sums samples by distinct stack as they come, so that all else costs once for each such stack. */
#ifndef REPORT_TALLY_H
#define REPORT_TALLY_H

#include "../common/profiles.h"

/* What tells one row from another. */
enum {
    BY_COMM = 1 << 0,
    BY_THREAD = 1 << 1,
    BY_PROCESS = 1 << 2,
    BY_CPU = 1 << 3,
    BY_DSO = 1 << 4,
    BY_SYMBOL = 1 << 5,
    BY_LINE = 1 << 6,
    BY_CODE = BY_DSO | BY_SYMBOL | BY_LINE,
};

/* A thread or a process, under its last name. */
struct owner {
    int32_t pid, tid;
    const pt_name *comm;
};

/* Samples that agree in all that was asked for. The rest is zero. */
struct bucket {
    const pt_stack *stack, *site;
    const pt_name *comm;
    uint64_t owner; /* a key of `owners` */
    int64_t cpu;
    uint64_t weight, samples;
};

struct sums {
    pt_map *buckets;
    uint64_t weight;
};

struct tally {
    unsigned counter_keys, tracepoint_keys; /* BY_* */
    bool with_stacks;
    pt_run *run;
    struct profiles profiles;
    PT_ARRAY(struct sums) sums; /* by profile */
    pt_map *owners;
    pt_slot unnamed; /* ":TID", for a task without a name */
};

static inline void add_weight(uint64_t *sum, uint64_t weight)
{
    if (__builtin_add_overflow(*sum, weight, sum))
        *sum = UINT64_MAX;
}

static inline double percent_of(uint64_t part, uint64_t whole)
{
    return whole ? 100 * (double)part / (double)whole : 0;
}

static inline unsigned tally_keys(const struct tally *tally, const struct profile *profile)
{
    return profile->is_counter ? tally->counter_keys : tally->tracepoint_keys;
}

/* Set the keys and `with_stacks` first. */
void tally_start(struct tally *tally, pt_run *run);
void tally_free(struct tally *tally);
/* These are for a profile that has samples. */
uint64_t tally_weight(const struct tally *tally, const struct profile *profile);
size_t tally_count(const struct tally *tally, const struct profile *profile);
struct bucket tally_at(const struct tally *tally, const struct profile *profile, size_t index);
/* The frame that a bucket's samples fell in, which is not an inlined one if that can be told. */
const pt_frame *sampled_frame_of(pt_run *run, const struct bucket *bucket);

#endif
