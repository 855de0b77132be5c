/* A histogram as bars, one block for each key. */
#include "text/page.h"

enum { BAR_WIDTH = 40 };

static void put_key(pt_buffer *out, struct writer *writer, const struct table *table,
                    const pt_value *cells)
{
    size_t written = 0;
    for (size_t i = 0; i < table->key_count; i++) {
        if (!is_shown(&table->columns[i]) || cells[i].kind == PT_VALUE_STACK)
            continue;
        pt_put_string(out, written++ ? ", " : "");
        pt_put_printable(out, pt_text_of(table->columns[i].label));
        pt_put_string(out, ": ");
        put_readable(out, cells[i], table->columns[i].unit);
    }
    if (written)
        pt_put_char(out, '\n');
    put_stack_cells(out, writer, table, cells);
}

/* Any count but zero gets a mark. */
static void put_bar(pt_buffer *out, uint64_t count, uint64_t largest)
{
    size_t length = (size_t)((double)count / (double)largest * BAR_WIDTH + 0.5);
    pt_put_string(out, " |");
    pt_put_repeated(out, '#', count ? PT_MAX(length, 1) : 0);
    pt_put_char(out, '\n');
}

static void put_bars(pt_buffer *out, struct page *page, const struct table *table, size_t start,
                     size_t end)
{
    static const char *const before[BUCKET_COLUMNS] = {"  ", " .. ", "  "};
    const pt_column *columns = table->columns + table->key_count;
    size_t widths[BUCKET_COLUMNS] = {0};
    uint64_t largest = 0;
    for (size_t row = start; row < end; row++) {
        const pt_value *cells = table->rows[row]->cells + table->key_count;
        largest = PT_MAX(largest, cells[BUCKET_COUNT].bits);
        for (size_t i = 0; i < BUCKET_COLUMNS; i++) {
            size_t width = readable(page, cells[i], columns[i].unit).length;
            widths[i] = PT_MAX(widths[i], width);
        }
    }
    for (size_t row = start; row < end; row++) {
        const pt_value *cells = table->rows[row]->cells + table->key_count;
        for (size_t i = 0; i < BUCKET_COLUMNS; i++) {
            pt_put_string(out, before[i]);
            put_aligned(out, page, readable(page, cells[i], columns[i].unit), widths[i], true);
        }
        put_bar(out, cells[BUCKET_COUNT].bits, largest);
    }
}

void put_histogram(struct writer *writer, const struct table *table, struct output *to)
{
    for (size_t start = 0, end = 0; start < table->row_count; start = end) {
        while (end < table->row_count && table->rows[end]->order == table->rows[start]->order)
            end++;
        if (start)
            pt_put_char(&to->buffer, '\n');
        put_key(&to->buffer, writer, table, table->rows[start]->cells);
        put_bars(&to->buffer, writer->state, table, start, end);
        output_drain(to);
    }
}
