/*
 * Results. A handler declares them in `start` and fills them; ptrace sorts them and writes them in
 * the format that the user chose.
 *
 *     pt_result *waits = pt_stats(run, "waits", .keys = PT_COLUMNS({"comm"}), .unit = PT_UNIT_NS);
 *     pt_add(waits, PT_VALUES(PT_NAME(event->task->comm)), duration);
 */
#ifndef PTRACE_RESULT_H
#define PTRACE_RESULT_H

#include <ptrace/value.h>

#define PT_MAX_KEYS 8

enum {
    PT_COLUMN_TEXT_ONLY = 1 << 0, /* for people: left out of JSON and CSV */
    PT_COLUMN_DATA_ONLY = 1 << 1, /* left out of text */
};

typedef struct pt_column {
    const char *name; /* in JSON and CSV; that of a duration or timestamp ends in "_ns" */
    pt_unit unit;
    const char *label; /* in text; by default the name without "_ns" */
    uint16_t width;    /* in streamed text, whose widths cannot be measured first */
    uint16_t flags;    /* PT_COLUMN_* */
} pt_column;

#define PT_COLUMNS(...) ((const pt_column[]){__VA_ARGS__, {0}})
#define PT_VALUES(...) ((const pt_value[]){__VA_ARGS__})

typedef enum pt_result_kind {
    PT_RESULT_COUNTS,    /* a sum for each key */
    PT_RESULT_STATS,     /* count, total, avg, min, p50, p99 and max for each key */
    PT_RESULT_HISTOGRAM, /* counts in power-of-two buckets for each key */
    PT_RESULT_STACKS,    /* a weight for each key, root first; as text, collapsed stacks */
    PT_RESULT_TABLE,     /* rows as given */
} pt_result_kind;

/* All that it points to is copied. */
typedef struct pt_result_spec {
    size_t size; /* of this struct, so that it may grow */
    pt_result_kind kind;
    const char *name;
    const char *title;        /* a heading for text */
    const pt_column *keys;    /* all but tables; NULL gives one group */
    pt_unit unit;             /* of the amounts added */
    const char *amount;       /* the column of the sum: "count" in counts, "weight" in stacks */
    const pt_column *sums;    /* counts and stats: further columns, fed by pt_group_sum() */
    const pt_column *columns; /* tables only */
    const char *sort;         /* a column, largest first; by default the sum, or a table's order */
    size_t keep;              /* tables: keep only this many rows, the largest by `sort` */
    bool stream;              /* tables: write each row as it comes, and keep none */
    bool summary;             /* tables: as text, one "label: value" line for each column */
    bool annotate;            /* stacks: mark kernel, JIT and inline frames _[k], _[j], _[i] */
    bool hide_empty;          /* text leaves it out when it has no rows */
    bool baseline; /* stacks: each has an earlier weight too, fed by pt_group_sum(group, 0, n) */
    bool drawn;    /* streams: whole numbers, text and stacks that the page of `view` draws */
} pt_result_spec;

typedef struct pt_result pt_result;

PT_API pt_result *pt_result_new(pt_run *run, const pt_result_spec *spec)
    __attribute__((returns_nonnull));

#define PT_RESULT_OF(run, result_kind, ...)                                                        \
    pt_result_new(run, &(pt_result_spec){sizeof(pt_result_spec), result_kind, __VA_ARGS__})
/* Each takes the run, the name, and any other members of pt_result_spec. */
#define pt_counts(run, ...) PT_RESULT_OF(run, PT_RESULT_COUNTS, __VA_ARGS__)
#define pt_stats(run, ...) PT_RESULT_OF(run, PT_RESULT_STATS, __VA_ARGS__)
#define pt_histogram(run, ...) PT_RESULT_OF(run, PT_RESULT_HISTOGRAM, __VA_ARGS__)
#define pt_stacks(run, ...) PT_RESULT_OF(run, PT_RESULT_STACKS, __VA_ARGS__)
#define pt_table(run, ...) PT_RESULT_OF(run, PT_RESULT_TABLE, __VA_ARGS__)

/* Adds an amount under a key, which has one value for each key column. */
PT_API void pt_add(pt_result *result, const pt_value *key, int64_t amount);

/* A key's accumulator. It may be cached until the result is flushed. */
typedef struct pt_group pt_group;

PT_API pt_group *pt_group_of(pt_result *result, const pt_value *key)
    __attribute__((returns_nonnull));
PT_API void pt_group_add(pt_group *group, int64_t amount);
PT_API void pt_group_add_real(pt_group *group, double amount);
/* Adds to the column `sums[index]`. */
PT_API void pt_group_sum(pt_group *group, size_t index, int64_t amount);

/* Says what a stacks result's weights are, once that is known: "cycles", or a time in "cpu-clock".
 */
PT_API void pt_describe_weight(pt_result *stacks, pt_unit unit, const char *label);

/* Adds a row to a table, with one value for each column. */
PT_API void pt_add_row(pt_result *table, const pt_value *row);
/* Whether a table with `keep` would take a row with this sort value: ask before building one. */
PT_API bool pt_would_keep(const pt_result *table, int64_t sort_value);
/* The least sort value that it would take. This only rises, until the table is flushed. */
PT_API int64_t pt_least_kept(const pt_result *table);

/* Writes what the result holds now, stamped with `time`, and empties it: for interval reports. */
PT_API void pt_result_flush(pt_result *result, uint64_t time);

#endif
