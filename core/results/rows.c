/* The rows of a table: all of them, the worst few in a heap, or none if it streams. */
#include "results/result.h"

#include <ptrace/task.h>

#include <stdlib.h>

static size_t row_size(const pt_result *result)
{
    return sizeof(struct row) + result->table.column_count * sizeof(pt_value);
}

struct row *row_new(pt_result *result)
{
    return arena_alloc(&result->arena, row_size(result));
}

/* One allocation, with the texts after the cells. */
static struct row *copy_row(const pt_result *table, const struct row *row)
{
    size_t size = row_size(table);
    for (size_t i = 0; i < table->table.column_count; i++)
        size += row->cells[i].kind == PT_VALUE_TEXT ? row->cells[i].length : 0;
    struct row *copy = memcpy(resize(NULL, size), row, row_size(table));
    char *texts = (char *)copy + row_size(table);
    for (size_t i = 0; i < table->table.column_count; i++) {
        pt_value *cell = &copy->cells[i];
        if (cell->kind == PT_VALUE_TEXT) {
            cell->text = cell->length ? memcpy(texts, cell->text, cell->length) : "";
            texts += cell->length;
        } else if (cell->kind == PT_VALUE_TASK && cell->task) {
            pt_task_hold(cell->task);
        }
    }
    return copy;
}

static void drop_task(pt_value cell)
{
    if (cell.kind == PT_VALUE_TASK && cell.task)
        pt_task_drop(cell.task);
}

static void free_row(const pt_result *table, struct row *row)
{
    for (size_t i = 0; i < table->table.column_count; i++)
        drop_task(row->cells[i]);
    free(row);
}

/* Of rows that tie, the earlier is kept. */
static bool goes_sooner(const pt_result *table, const struct row *a, const struct row *b)
{
    int order = compare_cells(table, a->cells[table->sort], b->cells[table->sort]);
    return order ? order > 0 : a->order > b->order;
}

static void sift_down(pt_result *table, size_t at)
{
    struct row **heap = table->rows.items, *row = heap[at];
    for (size_t child; (child = 2 * at + 1) < table->rows.count; at = child) {
        if (child + 1 < table->rows.count && goes_sooner(table, heap[child + 1], heap[child]))
            child++;
        if (!goes_sooner(table, heap[child], row))
            break;
        heap[at] = heap[child];
    }
    heap[at] = row;
}

static int64_t least_above(pt_value value)
{
    if (value.kind == PT_VALUE_UINT)
        value = PT_INT((int64_t)PT_MIN(value.bits, (uint64_t)INT64_MAX));
    else if (value.kind == PT_VALUE_REAL && value.real > -0x1p63 && value.real < 0x1p63)
        value = PT_INT((int64_t)value.real - (value.real < (double)(int64_t)value.real));
    return value.kind == PT_VALUE_INT ? value.integer + (value.integer < INT64_MAX) : INT64_MIN;
}

static void keep_row(pt_result *table, const struct row *row)
{
    if (!table->keep || table->rows.count < table->keep) {
        *PT_PUSH(table->rows) = copy_row(table, row);
        if (table->rows.count != table->keep)
            return;
        for (size_t i = table->keep / 2; i-- > 0;)
            sift_down(table, i);
    } else if (goes_sooner(table, table->rows.items[0], row)) {
        struct row *copy = copy_row(table, row);
        free_row(table, table->rows.items[0]);
        table->rows.items[0] = copy;
        sift_down(table, 0);
    }
    table->least_kept = least_above(table->rows.items[0]->cells[table->sort]);
}

void pt_add_row(pt_result *table, const pt_value *row)
{
    if (table->table.kind != PT_RESULT_TABLE || !table->report)
        return;
    if (!table->candidate)
        table->candidate = row_new(table);
    struct row *candidate = table->candidate;
    candidate->order = table->rows_added++;
    bool stream = table->table.stream;
    for (size_t i = 0; i < table->table.column_count; i++)
        candidate->cells[i] = stream ? names_show(table->names, row[i]) : row[i];
    if (stream)
        report_stream_row(table, candidate);
    else
        keep_row(table, candidate);
}

int64_t pt_least_kept(const pt_result *table)
{
    return table->least_kept;
}

bool pt_would_keep(const pt_result *table, int64_t sort_value)
{
    return sort_value >= table->least_kept;
}

void rows_show(pt_result *result)
{
    for (size_t index = 0; index < result->rows.count; index++) {
        pt_value *cells = result->rows.items[index]->cells;
        for (size_t i = 0; i < result->table.column_count; i++) {
            pt_value held = cells[i];
            cells[i] = names_show(result->names, held);
            drop_task(held);
        }
    }
}

void rows_clear(pt_result *result)
{
    if (result->table.kind == PT_RESULT_TABLE)
        for (size_t i = 0; i < result->rows.count; i++)
            free_row(result, result->rows.items[i]);
    result->rows.count = 0;
    result->least_kept = INT64_MIN;
    result->candidate = NULL;
}
