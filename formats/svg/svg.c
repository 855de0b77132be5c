/*
 * The SVG writer: gathers a run's first stacks result into a tree, and lays out the page around it.
 */
#include "svg/svg.h"

#include "base/embedded.h"
#include "base/text.h"
#include "svg/flame.h"

#include <stdlib.h>

enum { LEGEND_Y = 70, LINE_PITCH = 16 };

static void put_rows(struct writer *writer, struct table *table, struct output *to)
{
    (void)to;
    struct flame *flame = writer->state;
    if (!flame->table && table->kind == PT_RESULT_STACKS) {
        flame->table = table;
        flame->options = *writer->flame;
        stack_tree_init(&flame->tree, writer->names, flame->options.reverse);
    }
    if (table == flame->table)
        stack_tree_add_rows(&flame->tree, table);
    else if (table->row_count && !table->rows_before)
        warning("a flame graph shows one result of stacks, so '%s' was left out", table->name);
}

static void lay_out(struct flame *flame)
{
    stack_tree_lay_out(&flame->tree);
    flame->total = flame->tree.nodes.items[TREE_ROOT].weight;
    flame->scale =
        flame->total > 0 ? ((double)flame->options.width - 2 * MARGIN) / flame->total : 0;
    for (size_t i = 0; i < flame->tree.nodes.count; i++)
        if (is_drawn(flame, &flame->tree.nodes.items[i]))
            flame->levels = PT_MAX(flame->levels, flame->tree.nodes.items[i].depth + 1);
}

/* The baseline's weight in stacks that have none now, and so no width. */
static double vanished_weight(const struct stack_tree *tree)
{
    double sum = 0;
    for (const struct tree_node *node = tree->nodes.items + 1;
         node < tree->nodes.items + tree->nodes.count; node++)
        if (node->weight <= 0 &&
            (node->parent == TREE_ROOT || tree->nodes.items[node->parent].weight > 0))
            sum += node->baseline;
    return sum;
}

/* What the picture leaves out, and the counters: a line for each. */
static void gather_notes(pt_buffer *notes, const struct flame *flame, const struct quality *quality)
{
    double vanished = vanished_weight(&flame->tree);
    if (flame->total <= 0)
        pt_put_string(notes, "There are no stacks to draw.\n");
    if (vanished > 0)
        pt_put_format(notes,
                      "%.2f%% of the baseline is in stacks that are gone, and have no width.\n",
                      100 * vanished / flame->tree.nodes.items[TREE_ROOT].baseline);
    if (flame->tree.negative_rows)
        pt_put_format(notes, "%zu stacks of negative weight were left out.\n",
                      flame->tree.negative_rows);
    if (flame->table->left_out)
        pt_put_format(notes, "%zu stacks were left out by --top.\n", flame->table->left_out);
    put_counters(notes, quality);
}

static void put_line(pt_buffer *out, const char *attributes, size_t y, pt_text text)
{
    pt_put_format(out, "<text %s x=\"%d\" y=\"%zu\">", attributes, MARGIN, y);
    pt_put_markup(out, text);
    pt_put_string(out, "</text>\n");
}

static void put_heading(pt_buffer *out, const struct flame *flame)
{
    const struct table *table = flame->table;
    const pt_column *weight = &table->columns[table->key_count];
    const char *usual = table->baseline ? "Differential flame graph" : "Flame graph";
    const char *title = strcmp(table->title, "stacks") != 0 ? table->title : usual;
    put_line(out, "class=\"heading\"", 28, pt_text_of(flame->options.title ?: title));
    pt_put_format(out, "<text class=\"dim\" x=\"%d\" y=\"47\">", MARGIN);
    put_weight(out, flame, flame->total);
    if (weight->unit != PT_UNIT_NONE && strcmp(weight->label, "weight") != 0) {
        pt_put_string(out, " of ");
        pt_put_markup(out, pt_text_of(weight->label));
    }
    pt_put_format(out, " in all%s</text>\n",
                  flame->options.reverse ? ", merged from the leaves" : "");
    put_legend(out, flame, LEGEND_Y);
}

static void put_embedded(pt_buffer *out, const char *tag, const char *path)
{
    pt_put_format(out, "<%s><![CDATA[\n%s]]></%s>\n", tag, find_embedded(path)->data, tag);
}

static void put_page(struct output *to, const struct flame *flame, pt_text notes)
{
    pt_buffer *out = &to->buffer;
    size_t y = FRAMES_TOP + flame->levels * FRAME_PITCH + LINE_PITCH, height = y + MARGIN;
    for (size_t i = 0; i < notes.length; i++)
        height += notes.data[i] == '\n' ? LINE_PITCH : 0;
    pt_put_format(out,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%zu\" height=\"%zu\" "
                  "viewBox=\"0 0 %zu %zu\">\n",
                  flame->options.width, height, flame->options.width, height);
    put_embedded(out, "style", "formats/svg/page/flame.css");
    pt_put_string(out, "<rect class=\"paper\" width=\"100%\" height=\"100%\"/>\n");
    put_heading(out, flame);
    put_frames(to, flame);
    put_line(out, "id=\"status\"", y, pt_text_of(""));
    for (pt_text note; text_split(&notes, '\n', &note) && note.length;)
        put_line(out, "class=\"dim note\"", y += LINE_PITCH, note);
    put_narrow_frames(to, flame);
    if (flame->levels)
        put_embedded(out, "script", "formats/svg/page/flame.js");
    pt_put_string(out, "</svg>\n");
}

static void finish(struct writer *writer, const struct quality *quality)
{
    struct flame *flame = writer->state;
    pt_buffer notes = {0};
    lay_out(flame);
    gather_notes(&notes, flame, quality);
    put_page(writer->output, flame, pt_buffer_text(&notes));
    if (flame->total <= 0)
        warning("there are no stacks to draw");
    warn_of_counters(writer->output, quality);
    free(notes.data);
}

static void release(struct writer *writer)
{
    struct flame *flame = writer->state;
    if (flame->table)
        stack_tree_release(&flame->tree);
}

const struct writer_format svg_format = {
    .name = "svg",
    .state_size = sizeof(struct flame),
    .folds_stacks = true,
    .needs_stacks = true,
    .put_rows = put_rows,
    .finish = finish,
    .release = release,
};
