/* The parts of a text report: headings, summaries, notes and counters. */
#include "text/text.h"

#include "text/page.h"

#include <math.h>
#include <stdlib.h>

enum { SCREENFUL = 40 };

static void begin_part(pt_buffer *out, struct page *page)
{
    if (page->started)
        pt_put_char(out, '\n');
    page->started = true;
}

static void put_heading(pt_buffer *out, struct page *page, const struct table *table)
{
    begin_part(out, page);
    pt_put_printable(out, pt_text_of(table->title));
    if (table->time.kind != PT_VALUE_NONE) {
        pt_put_string(out, " at ");
        put_readable(out, table->time, PT_UNIT_TIME);
    } else if (table->time_column) {
        pt_put_string(out, " at the end");
    }
    pt_put_char(out, '\n');
}

/* Nothing is scaled, so that the figures can be compared with another tool's. */
static void put_summary_value(pt_buffer *out, pt_value cell, pt_unit unit)
{
    if (unit == PT_UNIT_PERCENT && cell.kind == PT_VALUE_REAL && isfinite(cell.real))
        pt_put_format(out, "%f%%", cell.real);
    else if (cell_is_number(cell) && unit != PT_UNIT_TIME && put_exact(out, cell))
        pt_put_string(out, unit == PT_UNIT_NS ? " ns" : unit == PT_UNIT_PERCENT ? "%" : "");
    else
        put_readable(out, cell, unit);
}

static void put_summary(struct writer *writer, const struct table *table, struct output *to)
{
    pt_buffer *out = &to->buffer;
    for (size_t row = 0; row < table->row_count; row++) {
        const pt_value *cells = table->rows[row]->cells;
        if (row || (table->stream && table->rows_before))
            pt_put_char(out, '\n');
        for (size_t i = 0; i < table->column_count; i++) {
            if (!is_shown(&table->columns[i]) || cells[i].kind == PT_VALUE_STACK)
                continue;
            pt_put_printable(out, pt_text_of(table->columns[i].label));
            pt_put_string(out, ": ");
            put_summary_value(out, cells[i], table->columns[i].unit);
            pt_put_char(out, '\n');
        }
        put_stack_cells(out, writer, table, cells);
        output_drain(to);
    }
}

static void put_body(struct writer *writer, struct table *table, struct output *to)
{
    if (table->kind == PT_RESULT_STACKS)
        put_folded(writer, table, to);
    else if (table->kind == PT_RESULT_HISTOGRAM)
        put_histogram(writer, table, to);
    else if (table->summary)
        put_summary(writer, table, to);
    else
        put_grid(writer, table, to);
}

static void put_rows(struct writer *writer, struct table *table, struct output *to)
{
    if (table->hide_empty && !table->row_count && !table->left_out)
        return;
    /* Collapsed stacks alone are input for other programs. */
    bool bare = writer->only_stacks, begins = !table->stream || !table->rows_before;
    if (begins && !bare)
        put_heading(&to->buffer, writer->state, table);
    if (table->row_count)
        put_body(writer, table, to);
    else if (begins && !bare)
        pt_put_string(&to->buffer, "(no rows)\n");

    if (table->left_out && bare)
        warning("--top left out %zu of the stacks", table->left_out);
    else if (table->left_out)
        pt_put_format(&to->buffer, "(%zu more %s%s; --top 0 shows all)\n", table->left_out,
                      table->kind == PT_RESULT_HISTOGRAM ? "histogram" : "row",
                      table->left_out == 1 ? "" : "s");
}

static void finish(struct writer *writer, const struct quality *quality)
{
    if (writer->only_stacks) {
        warn_of_counters(writer->output, quality);
        return;
    }
    struct page *page = writer->state;
    page->cell.length = 0;
    put_counters(&page->cell, quality);
    if (page->cell.length) {
        begin_part(&writer->output->buffer, page);
        pt_put(&writer->output->buffer, pt_buffer_text(&page->cell));
    }
}

static void release(struct writer *writer)
{
    struct page *page = writer->state;
    free(page->cell.data);
    if (page->utf8)
        freelocale(page->utf8);
}

const struct writer_format text_format = {
    .name = "text",
    .state_size = sizeof(struct page),
    .screenful = SCREENFUL,
    .folds_stacks = true,
    .put_rows = put_rows,
    .finish = finish,
    .release = release,
};
