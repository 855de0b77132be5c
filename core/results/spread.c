#include "results/spread.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_FEW = 512, BUCKET_SHIFT = 52 - 6 };

union real_bits {
    double real;
    uint64_t bits;
};

void buckets_widen(struct buckets *buckets, int32_t number)
{
    if (!buckets->length)
        buckets->first = number;
    int32_t slack = (int32_t)buckets->length / 4;
    int32_t first = buckets->first, end = first + (int32_t)buckets->length;
    if (number < first)
        first = number - slack;
    else
        end = number + 1 + slack;
    uint64_t *counts = pt_alloc((size_t)(end - first), sizeof *counts);
    if (buckets->length)
        memcpy(counts + (buckets->first - first), buckets->counts,
               buckets->length * sizeof *counts);
    free(buckets->counts);
    *buckets = (struct buckets){counts, first, (uint32_t)(end - first)};
}

void buckets_merge(struct buckets *into, const struct buckets *from)
{
    for (uint32_t i = 0; i < from->length; i++)
        if (from->counts[i])
            buckets_add(into, from->first + (int32_t)i, from->counts[i]);
}

int32_t octave_of_real(double amount)
{
    if (amount >= -1 && amount < 1)
        return amount < 0 ? -1 : 0;
    int exponent;
    double fraction = frexp(amount, &exponent);
    return amount > 0 ? exponent : ~(fraction == -0.5 ? exponent - 1 : exponent);
}

double octave_start(int32_t octave)
{
    return octave > 0 ? ldexp(1, octave - 1) : octave < 0 ? ldexp(-1, ~octave) : 0;
}

static inline void count_in_bucket(struct spread *spread, double amount)
{
    uint64_t bits = (union real_bits){amount}.bits, magnitude = bits & INT64_MAX;
    if (magnitude)
        buckets_add(&spread->by_sign[bits >> 63], (int32_t)(magnitude >> BUCKET_SHIFT), 1);
    else
        spread->zeros++;
}

static void start_buckets(struct spread *spread)
{
    for (size_t i = 0; i < spread->few_count; i++)
        count_in_bucket(spread, spread->few[i]);
    free(spread->few);
    spread->few = NULL;
    spread->few_count = spread->few_capacity = 0;
    spread->bucketed = true;
}

static __attribute__((noinline)) void add_to_few(struct spread *spread, double amount)
{
    if (spread->few_count == spread->few_capacity) {
        spread->few_capacity = PT_MAX(spread->few_capacity * 2, 2);
        spread->few = resize(spread->few, spread->few_capacity * sizeof *spread->few);
    }
    spread->few[spread->few_count++] = amount;
    if (spread->few_count == MAX_FEW)
        start_buckets(spread);
}

void spread_add(struct spread *spread, double amount)
{
    if (spread->bucketed)
        count_in_bucket(spread, amount);
    else
        add_to_few(spread, amount);
}

void spread_merge(struct spread *into, const struct spread *from)
{
    if (from->bucketed)
        start_buckets(into);
    for (size_t i = 0; i < from->few_count; i++)
        spread_add(into, from->few[i]);
    into->zeros += from->zeros;
    for (size_t sign = 0; sign < 2; sign++)
        buckets_merge(&into->by_sign[sign], &from->by_sign[sign]);
}

static int compare_reals(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double middle(const struct buckets *buckets, uint32_t index)
{
    uint64_t number = (uint32_t)buckets->first + index;
    return (union real_bits){.bits = (number * 2 + 1) << (BUCKET_SHIFT - 1)}.real;
}

double spread_at(struct spread *spread, uint64_t rank)
{
    if (!spread->bucketed) {
        qsort(spread->few, spread->few_count, sizeof *spread->few, compare_reals);
        return spread->few[rank - 1];
    }
    const struct buckets *positive = &spread->by_sign[0], *negative = &spread->by_sign[1];
    uint64_t seen = 0;
    for (uint32_t i = negative->length; i-- > 0;)
        if ((seen += negative->counts[i]) >= rank)
            return -middle(negative, i);
    seen += spread->zeros;
    if (seen >= rank)
        return 0;
    uint32_t i = 0;
    while ((seen += positive->counts[i]) < rank)
        i++;
    return middle(positive, i);
}

void spread_release(struct spread *spread)
{
    free(spread->few);
    free(spread->by_sign[0].counts);
    free(spread->by_sign[1].counts);
}
