/* Checks a result's spec, and works out its columns. */
#include "base/intern.h"
#include "base/text.h"
#include "results/result.h"

enum { MAX_COLUMNS = 1000 };

static size_t count_columns(const pt_column *columns)
{
    size_t count = 0;
    while (columns && columns[count].name)
        count++;
    return count;
}

static const char *without_suffix(const char *name, const char *suffix)
{
    size_t cut = ends_with(name, suffix) ? strlen(suffix) : 0;
    return pt_intern((pt_text){name, strlen(name) - cut})->data;
}

static void add_column(pt_result *result, pt_column column)
{
    column.name = pt_name_of(column.name)->data;
    column.label =
        column.label ? pt_name_of(column.label)->data : without_suffix(column.name, "_ns");
    *PT_PUSH(result->columns) = column;
}

static size_t add_columns(pt_result *result, const pt_column *columns)
{
    size_t count = count_columns(columns);
    for (size_t i = 0; i < count; i++)
        add_column(result, columns[i]);
    return count;
}

/* A column in the unit of the amounts, which its name then ends in. */
static void add_measure(pt_result *result, const char *label, pt_unit unit)
{
    const char *suffix = unit == PT_UNIT_NS || unit == PT_UNIT_TIME ? "_ns"
                         : unit == PT_UNIT_BYTES                    ? "_bytes"
                                                                    : "";
    add_column(result, (pt_column){intern_format("%s%s", label, suffix), unit, label});
}

static void add_stat_columns(pt_result *result, const pt_result_spec *spec)
{
    static const char *const labels[STAT_COLUMNS] = {"count", "total", "avg", "min",
                                                     "p50",   "p99",   "max"};
    add_column(result, (pt_column){labels[STAT_COUNT]});
    result->sort = result->columns.count;
    for (size_t i = STAT_TOTAL; i < STAT_COLUMNS; i++) {
        if (i == STAT_TOTAL && spec->amount)
            add_column(result, (pt_column){spec->amount, spec->unit});
        else
            add_measure(result, labels[i], spec->unit);
    }
}

static void add_group_columns(pt_result *result, const pt_result_spec *spec)
{
    result->table.key_count = add_columns(result, spec->keys);
    if (spec->kind == PT_RESULT_STATS) {
        add_stat_columns(result, spec);
    } else if (spec->kind == PT_RESULT_HISTOGRAM) {
        add_measure(result, "low", spec->unit);
        add_measure(result, "high", spec->unit);
        result->sort = result->columns.count;
        add_column(result, (pt_column){"count"});
    } else {
        const char *usual = spec->kind == PT_RESULT_STACKS ? "weight" : "count";
        result->sort = result->columns.count;
        add_column(result, (pt_column){spec->amount ? spec->amount : usual, spec->unit});
    }
    if (spec->kind == PT_RESULT_COUNTS || spec->kind == PT_RESULT_STATS)
        result->sum_count = add_columns(result, spec->sums);
    result->table.baseline = spec->kind == PT_RESULT_STACKS && spec->baseline;
    if (result->table.baseline) {
        add_column(result, (pt_column){"baseline", spec->unit});
        result->sum_count = 1;
    }
}

static bool check_spec(const pt_result_spec *spec, struct error *error)
{
    bool is_table = spec->kind == PT_RESULT_TABLE;
    if (spec->kind > PT_RESULT_TABLE)
        return fail(error, "its kind is unknown");
    if (count_columns(spec->keys) > PT_MAX_KEYS)
        return fail(error, "it has %zu keys, and the limit is %d", count_columns(spec->keys),
                    PT_MAX_KEYS);
    if (count_columns(is_table ? spec->columns : spec->sums) > MAX_COLUMNS)
        return fail(error, "it has more than %d columns", MAX_COLUMNS);
    if (is_table && !count_columns(spec->columns))
        return fail(error, "a table needs columns");
    if (!is_table && (spec->keep || spec->stream))
        return fail(error, "only a table can have `keep` or `stream`");
    if (spec->stream && (spec->keep || spec->sort))
        return fail(error, "a stream holds no rows, so it cannot have `keep` or `sort`");
    if (spec->keep && !spec->sort)
        return fail(error, "`keep` needs a `sort` column");
    return true;
}

static bool check_column_names(const struct table *table, struct error *error)
{
    for (size_t i = 0; i < table->column_count; i++)
        for (size_t earlier = 0; earlier < i; earlier++)
            if (table->columns[earlier].name == table->columns[i].name)
                return fail(error, "it has two columns named '%s'", table->columns[i].name);
    return true;
}

bool result_define(pt_result *result, const pt_result_spec *spec, struct error *error)
{
    if (!check_spec(spec, error))
        return false;
    result->sort = NO_COLUMN;
    if (spec->kind == PT_RESULT_TABLE)
        add_columns(result, spec->columns);
    else
        add_group_columns(result, spec);

    struct table *table = &result->table;
    table->title = spec->title ? pt_name_of(spec->title)->data : table->name;
    table->kind = spec->kind;
    table->columns = result->columns.items;
    table->column_count = result->columns.count;
    table->stream = spec->stream;
    table->summary = spec->summary && spec->kind == PT_RESULT_TABLE;
    table->annotate = spec->annotate;
    table->hide_empty = spec->hide_empty;
    table->drawn = spec->drawn && spec->stream;
    result->keep = spec->keep;
    if (spec->sort) {
        result->sort = result_sort_column(result, spec->sort);
        if (result->sort == NO_COLUMN)
            return fail(error, "it has no column '%s' to sort by", spec->sort);
    }
    return check_column_names(table, error);
}

/* A histogram's keys are sorted; its buckets stay in order. */
bool result_sorts_by(const pt_result *result, size_t column)
{
    const struct table *table = &result->table;
    if (table->kind == PT_RESULT_HISTOGRAM)
        return column < table->key_count || column == table->key_count + BUCKET_COUNT;
    return !table->stream;
}

static size_t column_named(const pt_result *result, const char *name)
{
    size_t found = NO_COLUMN;
    for (size_t i = 0; i < result->table.column_count; i++) {
        const char *full = result->table.columns[i].name;
        if (!result_sorts_by(result, i) || !starts_with(full, name))
            continue;
        const char *rest = full + strlen(name);
        if (!*rest)
            return i;
        if (found == NO_COLUMN && (strcmp(rest, "_ns") == 0 || strcmp(rest, "_bytes") == 0))
            found = i;
    }
    return found;
}

size_t result_sort_column(const pt_result *result, const char *keys)
{
    static const char *const perf_keys[][2] = {
        {"switch|hit|contended", "count"},
        {"wait_total", "total"},
        {"wait_max", "max"},
        {"wait_min", "min"},
        {"avg_wait", "avg"},
        {"frag", "fragmentation"},
        {"bytes", "bytes_allocated"},
        {"callsite", "caller"},
        {"ptr|page", "address"},
        {"pingpong", "ping_pong"},
    };
    const char *first = pt_intern((pt_text){keys, strcspn(keys, ",")})->data;
    size_t found = column_named(result, keys);
    if (found == NO_COLUMN)
        found = column_named(result, first);
    for (size_t i = 0; found == NO_COLUMN && i < PT_COUNT(perf_keys); i++)
        if (list_contains(perf_keys[i][0], '|', first))
            found = column_named(result, perf_keys[i][1]);
    return found;
}

void pt_describe_weight(pt_result *stacks, pt_unit unit, const char *label)
{
    if (stacks->table.kind != PT_RESULT_STACKS)
        return;
    pt_column *weight = &stacks->columns.items[stacks->table.key_count];
    weight->unit = unit;
    weight->label = pt_name_of(label)->data;
}
