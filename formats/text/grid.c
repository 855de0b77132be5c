/* Aligned columns under their labels: numbers to the right, all else to the left. */
#include "text/page.h"

#include <stdlib.h>

enum {
    GUTTER = 2,
    BLOCK = 16,
    MAX_WIDTH = 100, /* a longer cell pushes the rest of its own row, and no other */
    STREAM_NUMBER_WIDTH = 9,
    STREAM_TEXT_WIDTH = 16,
};

struct layout {
    size_t width;
    bool right, hidden;
};

static size_t stream_width(const pt_column *column, bool right)
{
    if (column->width)
        return column->width;
    return right && column->unit != PT_UNIT_TIME ? STREAM_NUMBER_WIDTH : STREAM_TEXT_WIDTH;
}

static struct layout measure(struct page *page, const struct table *table, size_t index)
{
    const pt_column *column = &table->columns[index];
    size_t width = display_width(page, readable(page, PT_STRING(column->label), PT_UNIT_NONE));
    bool numbers = column->unit != PT_UNIT_NONE, stacks = false, others = false;
    for (size_t i = 0; i < table->row_count; i++) {
        pt_value cell = table->rows[i]->cells[index];
        if (cell_is_number(cell))
            numbers = true;
        else if (cell.kind == PT_VALUE_STACK)
            stacks = true;
        else if (cell.kind != PT_VALUE_NONE)
            others = true;
        size_t used = display_width(page, readable(page, cell, column->unit));
        width = PT_MAX(width, PT_MIN(used, MAX_WIDTH));
    }
    bool right = numbers && !others;
    if (table->stream)
        width = PT_MAX(width, stream_width(column, right));
    return (struct layout){width, right, !is_shown(column) || (stacks && !numbers && !others)};
}

/* It may write up to a block more. */
static inline void blank(char *at, size_t count)
{
    for (size_t i = 0; i < count; i += BLOCK)
        memset(at + i, ' ', BLOCK);
}

/* Streams spend their time here, so the cell is written in place and moved in whole blocks. */
static inline void put_cell(pt_buffer *out, struct page *page, pt_value cell, pt_unit unit,
                            struct layout layout)
{
    size_t start = out->length;
    put_readable(out, cell, unit);
    size_t length = out->length - start;
    char *text = pt_reserve(out, layout.width + GUTTER + BLOCK) - length;
    size_t used =
        cell.kind == PT_VALUE_TEXT ? display_width(page, (pt_text){text, length}) : length;
    size_t padding = layout.width - PT_MIN(used, layout.width), before = layout.right ? padding : 0;
    if (before && length <= BLOCK) {
        char block[BLOCK];
        memcpy(block, text, BLOCK);
        blank(text, before);
        memcpy(text + before, block, BLOCK);
    } else if (before) {
        memmove(text + before, text, length);
        memset(text, ' ', before);
    }
    blank(text + before + length, padding - before + GUTTER);
    out->length += padding + GUTTER;
}

/* `cells` is NULL for the line of labels. */
static void put_line(pt_buffer *out, struct page *page, const struct table *table,
                     const pt_value *cells)
{
    const struct layout *layout = table->memo;
    size_t start = out->length;
    for (size_t i = 0; i < table->column_count; i++) {
        if (layout[i].hidden)
            continue;
        const pt_column *column = &table->columns[i];
        put_cell(out, page, cells ? cells[i] : PT_STRING(column->label), column->unit, layout[i]);
    }
    while (out->length > start && out->data[out->length - 1] == ' ')
        out->length--;
    pt_put_char(out, '\n');
}

void put_grid(struct writer *writer, struct table *table, struct output *to)
{
    struct page *page = writer->state;
    if (!table->stream || !table->memo) {
        struct layout *layout = pt_alloc(table->column_count, sizeof *layout);
        for (size_t i = 0; i < table->column_count; i++)
            layout[i] = measure(page, table, i);
        free(table->memo);
        table->memo = layout;
        put_line(&to->buffer, page, table, NULL);
    }
    for (size_t i = 0; i < table->row_count; i++) {
        put_line(&to->buffer, page, table, table->rows[i]->cells);
        put_stack_cells(&to->buffer, writer, table, table->rows[i]->cells);
        output_drain(to);
    }
}
