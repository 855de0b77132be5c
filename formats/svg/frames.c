/*
 * The frames. Each is complete without a script; its `data-span`, a start and a length in
 * billionths of the whole, is what flame.js zooms and searches by.
 */
#include "base/text.h"
#include "svg/flame.h"

#include <stdlib.h>

enum { TEXT_INSET = 4, LEAST_CHARACTERS = 3, MOST_NARROW_FRAMES = 100000 };

static const double CHARACTER_WIDTH = 6.65, WHOLE_SPAN = 1e9;

static void put_grouped(pt_buffer *out, uint64_t number)
{
    if (number >= 1000) {
        put_grouped(out, number / 1000);
        pt_put_char(out, ',');
    }
    pt_put_decimal(out, number % 1000, number >= 1000 ? 3 : 1, '0');
}

void put_weight(pt_buffer *out, const struct flame *flame, double weight)
{
    const pt_column *column = &flame->table->columns[flame->table->key_count];
    bool fits = weight >= 0 && weight < 0x1p63;
    if (fits && column->unit == PT_UNIT_NS) {
        pt_put_duration(out, (int64_t)weight);
    } else if (fits && column->unit == PT_UNIT_BYTES) {
        pt_put_bytes(out, (int64_t)weight);
    } else {
        if (fits && weight == (double)(uint64_t)weight)
            put_grouped(out, (uint64_t)weight);
        else
            pt_put_format(out, "%g", weight);
        if (strcmp(column->label, "weight") != 0) {
            pt_put_char(out, ' ');
            pt_put_markup(out, pt_text_of(column->label));
        }
    }
}

static void put_span(pt_buffer *out, const struct flame *flame, const struct tree_node *node)
{
    uint64_t start = (uint64_t)(node->left / flame->total * WHOLE_SPAN + 0.5);
    uint64_t end = (uint64_t)((node->left + node->weight) / flame->total * WHOLE_SPAN + 0.5);
    pt_put_uint(out, start);
    pt_put_char(out, ' ');
    pt_put_uint(out, end - start);
}

static void put_tip(pt_buffer *out, const struct flame *flame, const struct tree_node *node)
{
    const struct tree_level *level = &flame->tree.levels.items[node->level];
    pt_put_string(out, "<title>");
    pt_put_markup(out, pt_name_text(level->name));
    pt_put_char(out, '\n');
    put_weight(out, flame, node->weight);
    pt_put_format(out, ", %.2f%%", 100 * node->weight / flame->total);
    if (flame->table->baseline) {
        pt_put_string(out, "\nbaseline ");
        put_weight(out, flame, node->baseline);
        pt_put_format(out, ", %+.2f%% of the whole",
                      100 * (node->weight - node->baseline) / flame->total);
    } else if (level->kind != LEVEL_LABEL) {
        pt_put_format(out, "\n%s", kind_name(level->kind));
    }
    pt_put_string(out, "</title>");
}

/* As much of the name as fits. */
static void put_label(pt_buffer *out, const pt_name *name, double width)
{
    double room = (width - 2 * TEXT_INSET) / CHARACTER_WIDTH;
    if (room < LEAST_CHARACTERS)
        return;
    pt_buffer shown = {0};
    pt_put_printable(&shown, pt_name_text(name));
    size_t characters = 0, cut = 0;
    for (size_t i = 0; i < shown.length; i++)
        if ((shown.data[i] & 0xc0) != 0x80 && ++characters == (size_t)room)
            cut = i;
    bool fits = characters <= (size_t)room;
    pt_put_markup(out, (pt_text){shown.data, fits ? shown.length : cut});
    pt_put_string(out, fits ? "" : "…");
    free(shown.data);
}

static void put_frame(pt_buffer *out, const struct flame *flame, const struct tree_node *node)
{
    double x = MARGIN + node->left * flame->scale, width = node->weight * flame->scale;
    size_t row = flame->options.inverted ? node->depth : flame->levels - 1 - node->depth;
    pt_put_format(out, "<g transform=\"translate(%.2f %zu)\" data-depth=\"%u\" data-span=\"", x,
                  FRAMES_TOP + row * FRAME_PITCH, node->depth);
    put_span(out, flame, node);
    pt_put_string(out, "\">");
    put_tip(out, flame, node);
    pt_put_format(out, "<rect width=\"%.2f\" height=\"%d\" rx=\"2\"", width, FRAME_PITCH - 1);
    put_fill(out, flame, node);
    pt_put_format(out, "/><text x=\"%d\" y=\"12\">", TEXT_INSET);
    put_label(out, flame->tree.levels.items[node->level].name, width);
    pt_put_string(out, "</text></g>\n");
}

void put_frames(struct output *to, const struct flame *flame)
{
    pt_put_format(&to->buffer,
                  "<g id=\"frames\" data-left=\"%d\" data-top=\"%d\" data-pitch=\"%d\" "
                  "data-levels=\"%zu\" data-character=\"%g\" data-inverted=\"%d\">\n",
                  MARGIN, FRAMES_TOP, FRAME_PITCH, flame->levels, CHARACTER_WIDTH,
                  flame->options.inverted);
    for (size_t i = 0; i < flame->tree.nodes.count; i++) {
        if (is_drawn(flame, &flame->tree.nodes.items[i]))
            put_frame(&to->buffer, flame, &flame->tree.nodes.items[i]);
        output_drain(to);
    }
    pt_put_string(&to->buffer, "</g>\n");
}

/* The spans of each level. False if there were too many to list. */
static bool gather_narrow_frames(const struct flame *flame, pt_buffer *spans)
{
    size_t listed = 0;
    for (size_t i = 0; i < flame->tree.nodes.count; i++) {
        const struct tree_node *node = &flame->tree.nodes.items[i];
        if (node->weight <= 0 || is_drawn(flame, node))
            continue;
        if (listed++ == MOST_NARROW_FRAMES)
            return false;
        if (spans[node->level].length)
            pt_put_char(&spans[node->level], ' ');
        put_span(&spans[node->level], flame, node);
    }
    return true;
}

void put_narrow_frames(struct output *to, const struct flame *flame)
{
    pt_buffer *out = &to->buffer, *spans = pt_alloc(flame->tree.levels.count, sizeof *spans);
    pt_put_format(out, "<defs id=\"narrow\" data-complete=\"%d\">\n",
                  gather_narrow_frames(flame, spans));
    for (size_t i = 0; i < flame->tree.levels.count; i++) {
        if (!spans[i].length)
            continue;
        pt_put_format(out, "<desc data-span=\"%s\">", pt_buffer_string(&spans[i]));
        pt_put_markup(out, pt_name_text(flame->tree.levels.items[i].name));
        pt_put_string(out, "</desc>\n");
        free(spans[i].data);
        output_drain(to);
    }
    pt_put_string(out, "</defs>\n");
    free(spans);
}
