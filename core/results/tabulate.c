/* Turns what a result holds into the sorted rows that a writer gets. */
#include "results/result.h"

#include <inttypes.h>
#include <stdlib.h>

static void fill_group_rows(pt_result *result)
{
    size_t first = result->table.key_count;
    if (result->table.kind == PT_RESULT_HISTOGRAM)
        first += BUCKET_COUNT;
    groups_to_rows(result);
    for (size_t i = 0; i < result->rows.count; i++)
        group_cells(result->rows.items[i]->group, result->rows.items[i]->cells + first);
}

/* A row for each bucket from the first that is used to the last. */
static void add_bucket_rows(pt_result *result, const struct row *key)
{
    const struct buckets *octaves = key->group->octaves;
    uint32_t start = 0, end = octaves->length;
    while (start < end && !octaves->counts[start])
        start++;
    while (start < end && !octaves->counts[end - 1])
        end--;
    for (uint32_t i = start; i < end; i++) {
        struct row *row = row_new(result);
        row->order = key->order;
        pt_value *cells =
            mempcpy(row->cells, key->cells, result->table.key_count * sizeof *key->cells);
        int32_t octave = octaves->first + (int32_t)i;
        cells[BUCKET_LOW] = number_value(octave_start(octave));
        cells[BUCKET_HIGH] = number_value(octave_start(octave + 1));
        cells[BUCKET_COUNT] = PT_UINT(octaves->counts[i]);
        *PT_PUSH(result->rows) = row;
    }
}

static void warn_of_inexact(pt_result *result)
{
    if (result->not_finite)
        warning("%s: %" PRIu64 " amounts were infinite or not numbers, and are left out",
                result->table.name, result->not_finite);
    if (result->rounded_sums)
        warning("%s: %" PRIu64 " sums do not fit in 64 bits, and are rounded", result->table.name,
                result->rounded_sums);
    result->not_finite = result->rounded_sums = 0;
}

void result_tabulate(pt_result *result, size_t column, size_t limit)
{
    struct table *table = &result->table;
    if (table->kind == PT_RESULT_TABLE)
        rows_show(result);
    else
        fill_group_rows(result);
    warn_of_inexact(result);
    if (column != NO_COLUMN)
        rows_sort(result, column);

    size_t first = 0, all = result->rows.count, shown = PT_MIN(all, limit);
    table->left_out = all - shown;
    if (table->kind == PT_RESULT_HISTOGRAM) {
        for (size_t i = 0; i < shown; i++)
            add_bucket_rows(result, result->rows.items[i]);
        first = all;
        shown = result->rows.count - all;
    }
    table->rows = shown ? result->rows.items + first : NULL;
    table->row_count = shown;
}
