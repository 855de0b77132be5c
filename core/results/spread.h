/* How the amounts of one group are distributed: percentiles, and power-of-two buckets. */
#ifndef RESULTS_SPREAD_H
#define RESULTS_SPREAD_H

#include <ptrace/value.h>

/* Counters for a range of bucket numbers that widens on demand. A zeroed one is empty. */
struct buckets {
    uint64_t *counts;
    int32_t first;
    uint32_t length;
};

void buckets_widen(struct buckets *buckets, int32_t number);
void buckets_merge(struct buckets *into, const struct buckets *from);

static inline void buckets_add(struct buckets *buckets, int32_t number, uint64_t count)
{
    if (PT_UNLIKELY((uint32_t)(number - buckets->first) >= buckets->length))
        buckets_widen(buckets, number);
    buckets->counts[number - buckets->first] += count;
}

/* Histogram buckets: number 0 is [0, 1), 1 is [1, 2), 2 is [2, 4), -1 is [-1, 0), and so on. */
static inline int32_t octave_of(int64_t amount)
{
    uint64_t magnitude = (uint64_t)(amount < 0 ? ~amount : amount);
    int32_t bits = magnitude ? 64 - __builtin_clzll(magnitude) : 0;
    return amount < 0 ? ~bits : bits;
}

/* That of unsigned amounts from 2^63 on. */
enum { LAST_OCTAVE = 64 };

int32_t octave_of_real(double amount);
double octave_start(int32_t octave);

/*
 * Amounts are kept as they are while they are few. After that they are counted by sign, exponent
 * and the top six bits of the mantissa, so the middle of a bucket is within 1/128 of all in it.
 */
struct spread {
    double *few;
    uint32_t few_count, few_capacity;
    bool bucketed;
    uint64_t zeros;
    struct buckets by_sign[2]; /* of the magnitude: positive, then negative */
};

void spread_add(struct spread *spread, double amount);
void spread_merge(struct spread *into, const struct spread *from);
/* The amount of that rank, where 1 is the smallest. */
double spread_at(struct spread *spread, uint64_t rank);
void spread_release(struct spread *spread);

#endif
