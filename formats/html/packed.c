#include "html/packed.h"

#include "base/varint.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <zlib.h>

static uint64_t time_step(struct packed_column *column, uint64_t time)
{
    if (!column->has_time)
        column->first_time = column->last_time = time;
    uint64_t step = time - column->last_time;
    column->has_time = true;
    column->last_time = time;
    return step;
}

static void add_cell(struct packed_column *column, struct stack_tree *tree, pt_value cell,
                     pt_unit unit)
{
    if (cell.kind == PT_VALUE_NONE || cell.kind == PT_VALUE_REAL) {
        pt_put_char(&column->bytes, 0);
        return;
    }
    uint64_t number = cell.bits;
    if (cell.kind == PT_VALUE_TEXT || cell.kind == PT_VALUE_STACK)
        number = stack_tree_cell_node(tree, cell);
    else if (unit == PT_UNIT_TIME)
        number = time_step(column, number);
    put_varint(&column->bytes, (number << 1 ^ -(number >> 63)) + 1);
}

void packed_add_rows(struct packed_table *packed, struct stack_tree *tree)
{
    const struct table *table = packed->table;
    for (size_t row = 0; row < table->row_count; row++)
        for (size_t i = 0; i < table->column_count; i++)
            add_cell(&packed->columns[i], tree, table->rows[row]->cells[i], table->columns[i].unit);
}

static void write_base64(struct output *output, const uint8_t *bytes, size_t size)
{
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < size ? bytes[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            pt_put_char(&output->buffer,
                        (char)(at + i <= size ? DIGITS[group >> (18 - 6 * i) & 63] : '='));
        output_drain(output);
    }
}

static void write_deflated(struct output *output, pt_text bytes)
{
    uLongf size = compressBound(bytes.length);
    uint8_t *deflated = pt_alloc(size, 1);
    if (compress2(deflated, &size, (const Bytef *)bytes.data, bytes.length, Z_BEST_SPEED) == Z_OK)
        write_base64(output, deflated, size);
    else if (!output->failure)
        output->failure = ENOMEM;
    free(deflated);
}

void packed_write(const struct packed_table *packed, struct output *output)
{
    pt_put_char(&output->buffer, '[');
    for (size_t i = 0; i < packed->column_count; i++) {
        pt_put_format(&output->buffer, "%s{\"first\":\"%" PRIu64 "\",\"bytes\":\"", i ? ",\n" : "",
                      packed->columns[i].first_time);
        write_deflated(output, pt_buffer_text(&packed->columns[i].bytes));
        pt_put_string(&output->buffer, "\"}");
    }
    pt_put_char(&output->buffer, ']');
}

void packed_release(struct packed_table *packed)
{
    for (size_t i = 0; i < packed->column_count; i++)
        free(packed->columns[i].bytes.data);
    free(packed->columns);
}
