/* One key's accumulator, and the cells that it gives. */
#ifndef RESULTS_GROUP_H
#define RESULTS_GROUP_H

#include "results/spread.h"

#include <ptrace/result.h>

/* No run adds enough 64-bit amounts to overflow this. */
typedef __int128 wide_sum __attribute__((aligned(8)));

/* The columns of statistics, between the keys and the sums. */
enum { STAT_COUNT, STAT_TOTAL, STAT_AVG, STAT_MIN, STAT_P50, STAT_P99, STAT_MAX, STAT_COLUMNS };

struct stats {
    uint64_t count;
    int64_t min, max;          /* of the integer amounts */
    double real_min, real_max; /* of the others */
    struct spread spread;
};

struct pt_group {
    pt_result *result;
    wide_sum total; /* of a histogram, the number of amounts */
    double real_total;
    bool has_reals;
    union {
        struct stats *stats;
        struct buckets *octaves;
    };
    wide_sum sums[];
};

pt_group *group_new(pt_result *result);
void group_release(pt_group *group);
/* Adds events at once: to counts, with `sum` for their first sum; to a histogram, in `octave`. */
void group_add_many(pt_group *group, uint64_t count, wide_sum sum, int32_t octave);
void group_merge(pt_group *into, const pt_group *from);
/* Fills the cells that follow the keys; for a histogram, one with the number of amounts. */
void group_cells(pt_group *group, pt_value *cells);
/* An integer if the number is whole and fits in 64 bits. */
pt_value number_value(double number);

#endif
