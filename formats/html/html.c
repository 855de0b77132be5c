/*
 * Writes each table as a block of JSON, and last the one tree in which all stacks are nodes. A row
 * is an array: the time of its flush or null, then its cells; in stacks, one node for all its keys.
 */
#include "html/html.h"

#include "html/document.h"
#include "html/packed.h"

#include <stdlib.h>

static const int64_t EXACT_IN_JAVASCRIPT = (int64_t)1 << 53;
static const char *const KINDS[] = {"counts", "stats", "histogram", "stacks", "table"};
static const char *const UNITS[] = {"", "ns", "time", "bytes", "percent"};

struct html {
    struct stack_tree tree;
    PT_ARRAY(struct packed_table) packed;
};

static struct stack_tree *tree_of(struct writer *writer)
{
    struct html *html = writer->state;
    if (!html->tree.names)
        stack_tree_init(&html->tree, writer->names, false);
    return &html->tree;
}

static struct packed_table *packed_of(struct writer *writer, const struct table *table)
{
    struct html *html = writer->state;
    for (size_t i = 0; i < html->packed.count; i++)
        if (html->packed.items[i].table == table)
            return &html->packed.items[i];
    struct packed_table *packed = PT_PUSH(html->packed);
    *packed = (struct packed_table){table, pt_alloc(table->column_count, sizeof *packed->columns),
                                    table->column_count};
    return packed;
}

static bool is_too_long(pt_value cell)
{
    if (cell.kind == PT_VALUE_INT)
        return cell.integer > EXACT_IN_JAVASCRIPT || cell.integer < -EXACT_IN_JAVASCRIPT;
    return cell.kind == PT_VALUE_UINT && cell.bits > (uint64_t)EXACT_IN_JAVASCRIPT;
}

static void put_cell(pt_buffer *out, struct writer *writer, pt_value cell)
{
    if (cell.kind == PT_VALUE_TEXT) {
        put_block_string(out, cell_text(cell));
    } else if (cell.kind == PT_VALUE_STACK) {
        pt_put_string(out, "{\"stack\":");
        pt_put_uint(out, stack_tree_cell_node(tree_of(writer), cell));
        pt_put_char(out, '}');
    } else if (cell.kind == PT_VALUE_ADDRESS || is_too_long(cell)) {
        pt_put_string(out, cell.kind == PT_VALUE_ADDRESS ? "\"" : "{\"big\":\"");
        put_exact(out, cell);
        pt_put_string(out, cell.kind == PT_VALUE_ADDRESS ? "\"" : "\"}");
    } else if (!put_exact(out, cell)) {
        pt_put_string(out, "null");
    }
}

static void put_row(pt_buffer *out, struct writer *writer, const struct table *table,
                    const pt_value *cells)
{
    size_t first = 0;
    pt_put_char(out, '[');
    put_cell(out, writer, table->time);
    if (table->kind == PT_RESULT_STACKS) {
        pt_put_char(out, ',');
        pt_put_uint(out, stack_tree_row_node(tree_of(writer), table, cells));
        first = table->key_count;
    }
    for (size_t i = first; i < table->column_count; i++) {
        pt_put_char(out, ',');
        put_cell(out, writer, cells[i]);
    }
    pt_put_char(out, ']');
}

static void put_rows(struct writer *writer, struct table *table, struct output *to)
{
    if (table->drawn) {
        packed_add_rows(packed_of(writer, table), tree_of(writer));
        return;
    }
    for (size_t i = 0; i < table->row_count; i++) {
        pt_put_string(&to->buffer, table->rows_before + i ? ",\n" : "\n");
        put_row(&to->buffer, writer, table, table->rows[i]->cells);
        output_drain(to);
    }
}

static void put_text_member(pt_buffer *out, const char *name, const char *text)
{
    pt_put_format(out, "\"%s\":", name);
    put_block_string(out, pt_text_of(text));
    pt_put_char(out, ',');
}

static void put_columns(pt_buffer *out, const struct table *table)
{
    pt_put_string(out, "\"columns\":[");
    for (size_t i = 0; i < table->column_count; i++) {
        const pt_column *column = &table->columns[i];
        pt_put_string(out, i ? ",{" : "{");
        put_text_member(out, "name", column->name);
        put_text_member(out, "label", column->label);
        put_text_member(out, "unit", column->unit < PT_COUNT(UNITS) ? UNITS[column->unit] : "");
        pt_put_format(out, "\"hidden\":%d}", (column->flags & PT_COLUMN_DATA_ONLY) != 0);
    }
    pt_put_string(out, "],");
}

static void open_table(struct writer *writer, const struct table *table)
{
    pt_buffer *out = &writer->output->buffer;
    if (!writer->tables_opened)
        put_page_start(out);
    put_block_start(out, "table");
    pt_put_char(out, '{');
    put_text_member(out, "name", table->name);
    put_text_member(out, "title", table->title);
    put_text_member(out, "kind", KINDS[table->kind]);
    put_columns(out, table);
    pt_put_format(out, "\"keys\":%zu,\"summary\":%d,\"baseline\":%d,\"hideEmpty\":%d,\"rows\":[",
                  table->key_count, table->summary, table->baseline, table->hide_empty);
}

static void close_table(struct writer *writer, const struct table *table)
{
    pt_buffer *out = &writer->output->buffer;
    pt_put_format(out, "],\"leftOut\":%zu", table->left_out);
    if (table->drawn) {
        pt_put_format(out, ",\"count\":%zu,\"packed\":", table->rows_before);
        packed_write(packed_of(writer, table), writer->output);
    }
    pt_put_char(out, '}');
    put_block_end(out);
}

/* Levels are pairs of name and kind; nodes are pairs of the distance to the parent, and level. */
static void write_tree(struct output *output, const struct stack_tree *tree)
{
    pt_buffer *out = &output->buffer;
    put_block_start(out, "tree");
    pt_put_string(out, "{\"levels\":[");
    for (size_t i = 0; i < tree->levels.count; i++) {
        pt_put_string(out, i ? ",\n" : "");
        put_block_string(out, pt_name_text(tree->levels.items[i].name));
        pt_put_char(out, ',');
        pt_put_uint(out, tree->levels.items[i].kind);
        output_drain(output);
    }
    pt_put_string(out, "],\"nodes\":[");
    for (size_t i = 0; i < tree->nodes.count; i++) {
        pt_put_string(out, i ? "," : "");
        pt_put_uint(out, i - tree->nodes.items[i].parent);
        pt_put_char(out, ',');
        pt_put_uint(out, tree->nodes.items[i].level);
        output_drain(output);
    }
    pt_put_string(out, "]}");
    put_block_end(out);
}

static void put_quality(pt_buffer *out, const struct quality *quality)
{
    put_block_start(out, "quality");
    pt_put_char(out, '[');
    for (size_t i = 0; i < quality->counters.count; i++) {
        const struct counter *counter = quality->counters.items[i];
        pt_put_string(out, i ? ",{" : "{");
        put_text_member(out, "name", counter->name);
        put_text_member(out, "meaning", counter->meaning);
        pt_put_string(out, "\"value\":\"");
        pt_put_uint(out, counter->value);
        pt_put_string(out, "\"}");
    }
    pt_put_char(out, ']');
    put_block_end(out);
}

static void finish(struct writer *writer, const struct quality *quality)
{
    pt_buffer *out = &writer->output->buffer;
    if (!writer->tables_opened)
        put_page_start(out);
    write_tree(writer->output, tree_of(writer));
    put_quality(out, quality);
    put_page_end(out);
}

static void release(struct writer *writer)
{
    struct html *html = writer->state;
    for (size_t i = 0; i < html->packed.count; i++)
        packed_release(&html->packed.items[i]);
    free(html->packed.items);
    stack_tree_release(&html->tree);
}

const struct writer_format html_format = {
    .name = "html",
    .state_size = sizeof(struct html),
    .folds_stacks = true,
    .travels = true,
    .open = open_table,
    .put_rows = put_rows,
    .close = close_table,
    .finish = finish,
    .release = release,
};
