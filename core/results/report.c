/* Owns the results of a run, and decides when and where the rows of each are written. */
#include "base/intern.h"
#include "results/result.h"
#include "results/spool.h"

#include <stdlib.h>

struct report {
    struct report_options options;
    struct writer writer;
    struct names names;
    PT_ARRAY(pt_result *) results;
    pt_map *table_names;
    pt_result *open; /* the result that has the output, in a format that opens tables */
};

struct report *report_new(const struct report_options *options, struct output *output,
                          struct result_namer namer)
{
    struct report *report = pt_alloc(1, sizeof *report);
    report->options = *options;
    report->names.namer = namer;
    report->table_names = pt_map_new(1, 0);
    report->writer = (struct writer){.output = output,
                                     .names = &report->names,
                                     .flame = &report->options.flame,
                                     .only_stacks = true,
                                     .state = pt_alloc(1, options->format->state_size)};
    return report;
}

static void empty_result(pt_result *result)
{
    rows_clear(result);
    groups_clear(result);
    arena_release(&result->arena);
}

static void free_result(pt_result *result)
{
    empty_result(result);
    pt_map_free(result->groups);
    spool_free(result->spool);
    free(result->table.memo);
    free(result->columns.items);
    free(result->rows.items);
    free(result);
}

void report_free(struct report *report)
{
    if (!report)
        return;
    for (size_t i = 0; i < report->results.count; i++)
        free_result(report->results.items[i]);
    if (report->options.format->release)
        report->options.format->release(&report->writer);
    names_release(&report->names);
    pt_map_free(report->table_names);
    free(report->writer.state);
    free(report->results.items);
    free(report);
}

static bool define(struct report *report, pt_result *result, const char *handler,
                   const pt_result_spec *spec, struct error *error)
{
    if (!spec->name || !*spec->name)
        return fail(error, "a result needs a name");
    result->table.name =
        intern_format("%s%s%s", handler ? handler : "", handler ? "." : "", spec->name);
    const uint64_t name = (uintptr_t)result->table.name;
    if (pt_map_find(report->table_names, &name))
        return fail(error, "there are two results named '%s'", result->table.name);
    struct error fault = {0};
    if (!result_define(result, spec, &fault))
        return fail(error, "result '%s': %s", spec->name, fault.message);
    pt_map_insert(report->table_names, &name, NULL);
    return true;
}

pt_result *report_add(struct report *report, const char *handler, const pt_result_spec *spec,
                      struct error *error)
{
    pt_result_spec ours;
    copy_sized(&ours, sizeof ours, spec, spec->size);
    pt_result *result = *PT_PUSH(report->results) = pt_alloc(1, sizeof *result);
    if (define(report, result, handler, &ours, error)) {
        result->report = report;
        report->writer.table_count++;
        report->writer.only_stacks &= ours.kind == PT_RESULT_STACKS;
    } else {
        result->table = (struct table){.kind = PT_RESULT_COUNTS};
    }
    result->names = &report->names;
    result->groups = pt_map_new(1 + result->table.key_count, sizeof(pt_group *));
    result->least_kept = INT64_MIN;
    return result;
}

static void put_sort_columns(pt_buffer *out, const pt_result *result)
{
    bool first = true;
    for (size_t i = 0; i < result->table.column_count; i++) {
        if (!result_sorts_by(result, i))
            continue;
        if (first)
            pt_put_format(out, "\n  %s has:", result->table.name);
        pt_put_format(out, " %s", result->table.columns[i].name);
        first = false;
    }
}

bool report_check(struct report *report, struct error *error)
{
    const char *sort = report->options.sort;
    if (!sort)
        return true;
    for (size_t i = 0; i < report->results.count; i++)
        if (result_sort_column(report->results.items[i], sort) != NO_COLUMN)
            return true;
    pt_buffer columns = {0};
    for (size_t i = 0; i < report->results.count; i++)
        put_sort_columns(&columns, report->results.items[i]);
    error_set(error, STATUS_USAGE, "--sort: there is no column '%s'%s", sort,
              columns.length ? pt_buffer_string(&columns) : ", nor any table that can be sorted");
    free(columns.data);
    return false;
}

bool report_check_format(const struct report *report, struct error *error)
{
    for (size_t i = 0; i < report->results.count; i++)
        if (report->results.items[i]->table.kind == PT_RESULT_STACKS)
            return true;
    return !report->options.format->needs_stacks ||
           fail_usage(
               error,
               "%s draws stacks, and this run has none. Use `ptrace flamegraph` or a script's "
               "pt.stacks, or write html, which shows any result",
               report->options.format->name);
}

static size_t row_limit(const struct report *report, const struct table *table)
{
    if (table->drawn)
        return SIZE_MAX;
    if (report->options.top >= 0)
        return report->options.top ? (size_t)report->options.top : SIZE_MAX;
    bool whole = table->stream || table->summary || table->kind == PT_RESULT_HISTOGRAM ||
                 table->kind == PT_RESULT_STACKS;
    size_t screenful = report->options.format->screenful;
    return whole || !screenful ? SIZE_MAX : screenful;
}

static size_t sort_column(const struct report *report, const pt_result *result)
{
    if (result->table.kind == PT_RESULT_STACKS && report->options.format->folds_stacks &&
        report->options.top <= 0)
        return NO_COLUMN;
    const char *sort = report->options.sort;
    size_t column = sort ? result_sort_column(result, sort) : NO_COLUMN;
    return column == NO_COLUMN ? result->sort : column;
}

/* Where a result's rows go now. The first result to have any takes the output. */
static struct output *destination(struct report *report, pt_result *result)
{
    const struct writer_format *format = report->options.format;
    if (format->open && !report->open) {
        report->open = result;
        format->open(&report->writer, &result->table);
        report->writer.tables_opened++;
        if (result->spool)
            spool_copy(result->spool, report->writer.output);
    }
    if (!format->open || report->open == result)
        return report->writer.output;
    if (!result->spool)
        result->spool = spool_new();
    return &result->spool->output;
}

static void put_rows(struct report *report, pt_result *result)
{
    struct output *to = destination(report, result);
    report->options.format->put_rows(&report->writer, &result->table, to);
    result->table.rows_before += result->table.row_count;
    result->table.row_count = 0;
    output_drain(to);
}

void report_stream_row(pt_result *result, struct row *row)
{
    if (result->table.rows_before >= row_limit(result->report, &result->table))
        return;
    result->table.rows = &row;
    result->table.row_count = 1;
    put_rows(result->report, result);
    result->table.rows = NULL;
}

static void put_held_rows(struct report *report, pt_result *result)
{
    result_tabulate(result, sort_column(report, result), row_limit(report, &result->table));
    put_rows(report, result);
    empty_result(result);
}

static const char *time_column_name(const struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (strcmp(table->columns[i].name, "time_ns") == 0)
            return "interval_time_ns";
    return "time_ns";
}

void pt_result_flush(pt_result *result, uint64_t time)
{
    if (!result->report)
        return;
    if (!result->table.stream) {
        result->table.time_column = time_column_name(&result->table);
        result->table.time = PT_UINT(time);
        put_held_rows(result->report, result);
    }
    output_flush(result->report->writer.output);
}

void result_hand_over(pt_result *result, pt_row_handler *each, void *state, uint64_t time)
{
    const struct table *table = &result->table;
    result_tabulate(result, result->sort, SIZE_MAX);
    for (size_t i = 0; i < table->row_count; i++)
        each(state, table->columns, table->rows[i]->cells, table->column_count, time);
    empty_result(result);
}

static void finish_result(struct report *report, pt_result *result)
{
    struct table *table = &result->table;
    destination(report, result);
    table->time = PT_NONE;
    if (table->stream) {
        table->left_out = result->rows_added - table->rows_before;
        put_rows(report, result);
    } else if (!table->time_column || result->rows.count || pt_map_count(result->groups)) {
        put_held_rows(report, result);
    }
    if (report->options.format->close)
        report->options.format->close(&report->writer, table);
    report->open = NULL;
    result->report = NULL;
}

void report_write(struct report *report, const struct quality *quality)
{
    if (report->open)
        finish_result(report, report->open);
    for (size_t i = 0; i < report->results.count; i++)
        if (report->results.items[i]->report)
            finish_result(report, report->results.items[i]);
    report->options.format->finish(&report->writer, quality);
}
