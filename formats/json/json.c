#include "json/json.h"

static void put_stack(pt_buffer *out, struct names *names, const pt_stack *stack, bool annotate)
{
    pt_frames frames = names_frames(names, stack);
    pt_put_char(out, '[');
    for (size_t i = frames.count; i-- > 0;) {
        pt_put_json(out, pt_name_text(names_frame(names, frames.items[i], annotate)));
        if (i)
            pt_put_string(out, ", ");
    }
    pt_put_char(out, ']');
}

static void put_scalar(pt_buffer *out, pt_value cell)
{
    if (cell.kind == PT_VALUE_TEXT) {
        pt_put_json(out, cell_text(cell));
    } else if (cell.kind == PT_VALUE_ADDRESS) {
        pt_put_char(out, '"');
        put_exact(out, cell);
        pt_put_char(out, '"');
    } else if (!put_exact(out, cell)) {
        pt_put_string(out, "null");
    }
}

static void put_member_name(pt_buffer *out, const char *name, size_t members_before)
{
    if (members_before)
        pt_put_string(out, ", ");
    pt_put_json(out, pt_text_of(name));
    pt_put_string(out, ": ");
}

static void put_row(pt_buffer *out, struct names *names, const struct table *table,
                    const pt_value *cells)
{
    size_t members = 0;
    pt_put_string(out, "\n  {");
    if (table->time_column) {
        put_member_name(out, table->time_column, members++);
        put_scalar(out, table->time);
    }
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].flags & PT_COLUMN_TEXT_ONLY)
            continue;
        put_member_name(out, table->columns[i].name, members++);
        if (cells[i].kind == PT_VALUE_STACK)
            put_stack(out, names, cells[i].stack, table->annotate);
        else
            put_scalar(out, cells[i]);
    }
    pt_put_char(out, '}');
}

static void open_table(struct writer *writer, const struct table *table)
{
    pt_buffer *out = &writer->output->buffer;
    pt_put_string(out, writer->tables_opened ? ",\n " : "{\"tables\": {\n ");
    put_member_name(out, table->name, 0);
    pt_put_char(out, '[');
}

static void put_rows(struct writer *writer, struct table *table, struct output *to)
{
    for (size_t i = 0; i < table->row_count; i++) {
        if (table->rows_before + i)
            pt_put_char(&to->buffer, ',');
        put_row(&to->buffer, writer->names, table, table->rows[i]->cells);
        output_drain(to);
    }
}

static void close_table(struct writer *writer, const struct table *table)
{
    pt_put_string(&writer->output->buffer, table->rows_before ? "\n ]" : "]");
}

static void finish(struct writer *writer, const struct quality *quality)
{
    pt_buffer *out = &writer->output->buffer;
    pt_put_string(out, writer->tables_opened ? "}" : "{\"tables\": {}");
    pt_put_string(out, ",\n \"quality\": {");
    for (size_t i = 0; i < quality->counters.count; i++) {
        put_member_name(out, quality->counters.items[i]->name, i);
        pt_put_uint(out, quality->counters.items[i]->value);
    }
    pt_put_string(out, "}}\n");
}

const struct writer_format json_format = {
    .name = "json",
    .open = open_table,
    .put_rows = put_rows,
    .close = close_table,
    .finish = finish,
};
