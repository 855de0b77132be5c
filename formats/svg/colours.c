/*
 * Colour tells a frame's kind or, against a baseline, its change. All bear dark text in any theme.
 */
#include "svg/flame.h"

#include <math.h>

struct colour {
    int hue, saturation, lightness;
};

static const struct {
    const char *name;
    struct colour colour;
} KINDS[] = {
    [LEVEL_LABEL] = {"task or label", {220, 14, 80}}, [LEVEL_USER] = {"user", {32, 92, 70}},
    [LEVEL_KERNEL] = {"kernel", {208, 72, 74}},       [LEVEL_JIT] = {"JIT", {130, 48, 68}},
    [LEVEL_INLINE] = {"inlined", {54, 78, 76}},
};

const char *kind_name(enum level_kind kind)
{
    return KINDS[kind].name;
}

/* From -1 for all gone to 1 for all new. */
static struct colour colour_of_change(double change)
{
    double strength = PT_MIN(fabs(change), 1);
    strength *= 2 - strength; /* small changes show too */
    return (struct colour){change > 0 ? 4 : 212, (int)(PT_MIN(strength * 8, 1) * 85),
                           (int)(89 - strength * 25)};
}

/* Neighbours differ a little, and a name looks the same in every picture. */
static struct colour colour_of_level(const struct tree_level *level)
{
    struct colour colour = KINDS[level->kind].colour;
    unsigned sum = 0;
    for (size_t i = 0; i < level->name->length; i++)
        sum = sum * 31 + (uint8_t)level->name->data[i];
    colour.hue += (int)(sum % 13) - 6;
    colour.lightness += (int)(sum / 13 % 9) - 4;
    return colour;
}

static void put_colour(pt_buffer *out, struct colour colour)
{
    pt_put_format(out, " fill=\"hsl(%d,%d%%,%d%%)\"", colour.hue, colour.saturation,
                  colour.lightness);
}

void put_fill(pt_buffer *out, const struct flame *flame, const struct tree_node *node)
{
    double change = (node->weight - node->baseline) / PT_MAX(node->weight, node->baseline);
    put_colour(out, flame->table->baseline
                        ? colour_of_change(change)
                        : colour_of_level(&flame->tree.levels.items[node->level]));
}

static void put_key(pt_buffer *out, struct colour colour, const char *words, size_t *x, size_t y)
{
    pt_put_format(out, "<rect x=\"%zu\" y=\"%zu\" width=\"12\" height=\"12\" rx=\"2\"", *x, y - 10);
    put_colour(out, colour);
    pt_put_format(out, "/><text class=\"key\" x=\"%zu\" y=\"%zu\">%s</text>\n", *x + 17, y, words);
    *x += 38 + 6 * strlen(words);
}

void put_legend(pt_buffer *out, const struct flame *flame, size_t y)
{
    size_t x = MARGIN;
    if (flame->table->baseline) {
        put_key(out, colour_of_change(-0.7), "shrank", &x, y);
        put_key(out, colour_of_change(0), "same", &x, y);
        put_key(out, colour_of_change(0.7), "grew", &x, y);
        return;
    }
    bool present[PT_COUNT(KINDS)] = {false};
    for (size_t i = 0; i < flame->tree.levels.count; i++)
        present[flame->tree.levels.items[i].kind] = true;
    for (size_t kind = 0; kind < PT_COUNT(KINDS); kind++)
        if (present[kind])
            put_key(out, KINDS[kind].colour, KINDS[kind].name, &x, y);
}
