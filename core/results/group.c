#include "results/group.h"

#include "results/result.h"

#include <math.h>
#include <stdlib.h>

pt_group *group_new(pt_result *result)
{
    pt_group *group =
        arena_alloc(&result->arena, sizeof *group + result->sum_count * sizeof(wide_sum));
    group->result = result;
    if (result->table.kind == PT_RESULT_STATS) {
        group->stats = arena_alloc(&result->arena, sizeof *group->stats);
        *group->stats = (struct stats){0, INT64_MAX, INT64_MIN, INFINITY, -INFINITY};
    } else if (result->table.kind == PT_RESULT_HISTOGRAM) {
        group->octaves = arena_alloc(&result->arena, sizeof *group->octaves);
    }
    return group;
}

void group_release(pt_group *group)
{
    if (group->result->table.kind == PT_RESULT_STATS)
        spread_release(&group->stats->spread);
    else if (group->result->table.kind == PT_RESULT_HISTOGRAM)
        free(group->octaves->counts);
}

void pt_group_add(pt_group *group, int64_t amount)
{
    pt_result_kind kind = group->result->table.kind;
    group->total += kind == PT_RESULT_HISTOGRAM ? 1 : amount;
    if (kind == PT_RESULT_STATS) {
        struct stats *stats = group->stats;
        stats->count++;
        stats->min = PT_MIN(stats->min, amount);
        stats->max = PT_MAX(stats->max, amount);
        spread_add(&stats->spread, (double)amount);
    } else if (kind == PT_RESULT_HISTOGRAM) {
        buckets_add(group->octaves, octave_of(amount), 1);
    }
}

void pt_group_add_real(pt_group *group, double amount)
{
    pt_result_kind kind = group->result->table.kind;
    if (!isfinite(amount)) {
        group->result->not_finite++;
        return;
    }
    if (kind == PT_RESULT_HISTOGRAM) {
        group->total++;
        buckets_add(group->octaves, octave_of_real(amount), 1);
        return;
    }
    group->has_reals = true;
    group->real_total += amount;
    if (kind == PT_RESULT_STATS) {
        struct stats *stats = group->stats;
        stats->count++;
        stats->real_min = PT_MIN(stats->real_min, amount);
        stats->real_max = PT_MAX(stats->real_max, amount);
        spread_add(&stats->spread, amount);
    }
}

void pt_group_sum(pt_group *group, size_t index, int64_t amount)
{
    if (index < group->result->sum_count)
        group->sums[index] += amount;
}

void group_add_many(pt_group *group, uint64_t count, wide_sum sum, int32_t octave)
{
    group->total += count;
    if (group->result->table.kind == PT_RESULT_HISTOGRAM)
        buckets_add(group->octaves, octave, count);
    else if (group->result->sum_count)
        group->sums[0] += sum;
}

static void merge_stats(struct stats *into, const struct stats *from)
{
    into->count += from->count;
    into->min = PT_MIN(into->min, from->min);
    into->max = PT_MAX(into->max, from->max);
    into->real_min = PT_MIN(into->real_min, from->real_min);
    into->real_max = PT_MAX(into->real_max, from->real_max);
    spread_merge(&into->spread, &from->spread);
}

void group_merge(pt_group *into, const pt_group *from)
{
    into->total += from->total;
    into->real_total += from->real_total;
    into->has_reals |= from->has_reals;
    for (size_t i = 0; i < into->result->sum_count; i++)
        into->sums[i] += from->sums[i];
    if (into->result->table.kind == PT_RESULT_STATS)
        merge_stats(into->stats, from->stats);
    else if (into->result->table.kind == PT_RESULT_HISTOGRAM)
        buckets_merge(into->octaves, from->octaves);
}

pt_value number_value(double number)
{
    if (number >= 0x1p63 && number < 0x1p64)
        return PT_UINT((uint64_t)number);
    if (number >= -0x1p63 && number < 0x1p63 && (double)(int64_t)number == number)
        return PT_INT((int64_t)number);
    return PT_REAL(number);
}

static pt_value sum_value(pt_result *result, wide_sum sum)
{
    if (sum >= INT64_MIN && sum <= INT64_MAX)
        return PT_INT((int64_t)sum);
    if (sum > 0 && sum <= UINT64_MAX)
        return PT_UINT((uint64_t)sum);
    result->rounded_sums++;
    return PT_REAL((double)sum);
}

/* The nearest rank. */
static double percentile(struct stats *stats, unsigned percent)
{
    return spread_at(&stats->spread, (uint64_t)(((wide_sum)stats->count * percent + 99) / 100));
}

/* Cutting towards zero gives the very amount where a bucket holds only one integer. */
static pt_value integer_percentile(struct stats *stats, unsigned percent)
{
    double estimate = percentile(stats, percent);
    return PT_INT(estimate <= (double)stats->min   ? stats->min
                  : estimate >= (double)stats->max ? stats->max
                                                   : (int64_t)estimate);
}

static void integer_stat_cells(pt_group *group, pt_value *cells)
{
    struct stats *stats = group->stats;
    wide_sum half = stats->count / 2;
    cells[STAT_AVG] =
        PT_INT((int64_t)((group->total + (group->total < 0 ? -half : half)) / stats->count));
    cells[STAT_MIN] = PT_INT(stats->min);
    cells[STAT_P50] = integer_percentile(stats, 50);
    cells[STAT_P99] = integer_percentile(stats, 99);
    cells[STAT_MAX] = PT_INT(stats->max);
}

static void real_stat_cells(struct stats *stats, pt_value *cells)
{
    double min = stats->real_min, max = stats->real_max;
    if (stats->min <= stats->max) {
        min = PT_MIN(min, (double)stats->min);
        max = PT_MAX(max, (double)stats->max);
    }
    double p50 = percentile(stats, 50), p99 = percentile(stats, 99);
    cells[STAT_AVG] = PT_REAL(cells[STAT_TOTAL].real / (double)stats->count);
    cells[STAT_MIN] = PT_REAL(min);
    cells[STAT_P50] = PT_REAL(PT_MIN(PT_MAX(p50, min), max));
    cells[STAT_P99] = PT_REAL(PT_MIN(PT_MAX(p99, min), max));
    cells[STAT_MAX] = PT_REAL(max);
}

static void stat_cells(pt_group *group, pt_value total, pt_value *cells)
{
    for (size_t i = 0; i < STAT_COLUMNS; i++)
        cells[i] = PT_NONE;
    cells[STAT_COUNT] = PT_UINT(group->stats->count);
    cells[STAT_TOTAL] = total;
    if (group->has_reals)
        real_stat_cells(group->stats, cells);
    else if (group->stats->count)
        integer_stat_cells(group, cells);
}

void group_cells(pt_group *group, pt_value *cells)
{
    pt_result *result = group->result;
    pt_value total = group->has_reals ? PT_REAL((double)group->total + group->real_total)
                                      : sum_value(result, group->total);
    if (result->table.kind == PT_RESULT_STATS) {
        stat_cells(group, total, cells);
        cells += STAT_COLUMNS;
    } else {
        *cells++ = total;
    }
    for (size_t i = 0; i < result->sum_count; i++)
        cells[i] = sum_value(result, group->sums[i]);
}
