/* A result's insides, shared by the files of this folder. */
#ifndef RESULTS_RESULT_H
#define RESULTS_RESULT_H

#include "base/memory.h"
#include "results/group.h"
#include "results/writer.h"

#define NO_COLUMN SIZE_MAX

enum { RECENT_BITS = 8 };

/* A group whose key is one value. */
struct recent_group {
    pt_value_kind kind;
    uint64_t bits;
    pt_group *group;
};

struct pt_result {
    struct table table;
    struct report *report; /* NULL once it is written, or if its spec was faulty */
    struct names *names;
    PT_ARRAY(pt_column) columns;
    size_t sum_count;
    size_t sort; /* the column that the spec orders by, or NO_COLUMN */

    pt_map *groups; /* from a packed key to its pt_group * */
    struct arena arena;
    bool may_merge;                    /* some key holds a symbol or a stack */
    uint64_t not_finite, rounded_sums; /* amounts left out; sums past 64 bits */

    PT_ARRAY(struct row *) rows; /* with `keep`, a heap whose root is the next to go */
    size_t keep, rows_added;
    int64_t least_kept;    /* no smaller sort value would be kept */
    struct row *candidate; /* the row being added, before anything of it is copied */

    struct spool *spool;

    /* Direct-mapped caches in front of pt_intern() and of `groups`. A miss costs only time. */
    const pt_name *recent_names[1 << RECENT_BITS];
    struct recent_group recent_groups[1 << RECENT_BITS];
};

/* spec.c */
bool result_define(pt_result *result, const pt_result_spec *spec, struct error *error);
/* Whether the result can be ordered by this column. */
bool result_sorts_by(const pt_result *result, size_t column);
/* The column that a sort order names, with or without its unit; or NO_COLUMN. */
size_t result_sort_column(const pt_result *result, const char *keys);

/* keys.c */
/* Appends a row for each group, or set of groups that look alike, to `rows`. */
void groups_to_rows(pt_result *result);
void groups_clear(pt_result *result);

/* rows.c */
/* A row in the result's arena, with no cell known. */
struct row *row_new(pt_result *result);
/* Names the cells of a table's rows, and lets go of its tasks. */
void rows_show(pt_result *result);
void rows_clear(pt_result *result);

/* order.c */
/* Negative if `a` comes first: numbers largest first, text ascending, the unknown last. */
int compare_cells(const pt_result *result, pt_value a, pt_value b);
/* Sorts by a column, then by keys, then by arrival. */
void rows_sort(pt_result *result, size_t column);

/* tabulate.c */
/* Sets the rows of `table` to the first `limit` by a column, which may be NO_COLUMN. */
void result_tabulate(pt_result *result, size_t column, size_t limit);

/* report.c */
void report_stream_row(pt_result *result, struct row *row);

#endif
