#include "csv/csv.h"

#include <stdlib.h>

/* One cell, root first, with ";" between the frames and so ":" for any within a name. */
static void put_stack(pt_buffer *out, struct writer *writer, const pt_stack *stack, bool annotate)
{
    pt_buffer *joined = writer->state;
    joined->length = 0;
    pt_frames frames = names_frames(writer->names, stack);
    for (size_t i = frames.count; i-- > 0;) {
        size_t start = joined->length;
        pt_put(joined, pt_name_text(names_frame(writer->names, frames.items[i], annotate)));
        replace_since(joined, start, ';', ':');
        if (i)
            pt_put_char(joined, ';');
    }
    pt_put_csv(out, pt_buffer_text(joined));
}

static void put_row(pt_buffer *out, struct writer *writer, const struct table *table,
                    const pt_value *cells)
{
    size_t start = out->length, written = table->time_column ? 1 : 0;
    if (table->time_column)
        put_exact(out, table->time);
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].flags & PT_COLUMN_TEXT_ONLY)
            continue;
        if (written++)
            pt_put_char(out, ',');
        if (cells[i].kind == PT_VALUE_STACK)
            put_stack(out, writer, cells[i].stack, table->annotate);
        else if (cells[i].kind == PT_VALUE_TEXT)
            pt_put_csv(out, cell_text(cells[i]));
        else
            put_exact(out, cells[i]);
    }
    /* A blank line would end the table. */
    pt_put_string(out, out->length == start ? "\"\"\n" : "\n");
}

static void open_table(struct writer *writer, const struct table *table)
{
    pt_buffer *out = &writer->output->buffer;
    if (writer->table_count > 1) {
        pt_put_string(out, writer->tables_opened ? "\n# " : "# ");
        pt_put_csv(out, pt_text_of(table->name));
        pt_put_char(out, '\n');
    }
    size_t written = table->time_column ? 1 : 0;
    if (table->time_column)
        pt_put_string(out, table->time_column);
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].flags & PT_COLUMN_TEXT_ONLY)
            continue;
        if (written++)
            pt_put_char(out, ',');
        pt_put_csv(out, pt_text_of(table->columns[i].name));
    }
    pt_put_char(out, '\n');
}

static void put_rows(struct writer *writer, struct table *table, struct output *to)
{
    for (size_t i = 0; i < table->row_count; i++) {
        put_row(&to->buffer, writer, table, table->rows[i]->cells);
        output_drain(to);
    }
}

static void release(struct writer *writer)
{
    free(((pt_buffer *)writer->state)->data);
}

static void finish(struct writer *writer, const struct quality *quality)
{
    warn_of_counters(writer->output, quality);
}

const struct writer_format csv_format = {
    .name = "csv",
    .state_size = sizeof(pt_buffer),
    .open = open_table,
    .put_rows = put_rows,
    .finish = finish,
    .release = release,
};
