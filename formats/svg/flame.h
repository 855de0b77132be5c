/* A flame graph's geometry, shared by the files of this folder. Lengths are in pixels. */
#ifndef SVG_FLAME_H
#define SVG_FLAME_H

#include "results/tree.h"

enum { MARGIN = 16, FRAMES_TOP = 86, FRAME_PITCH = 17 };

struct flame {
    struct stack_tree tree;
    const struct table *table; /* the first result of stacks */
    struct flame_options options;
    double total, scale; /* the whole weight, and the pixels for each unit of it */
    size_t levels;       /* that are drawn */
};

static inline bool is_drawn(const struct flame *flame, const struct tree_node *node)
{
    return node->weight > 0 && node->weight * flame->scale >= flame->options.min_width;
}

/* colours.c */
void put_fill(pt_buffer *out, const struct flame *flame, const struct tree_node *node);
void put_legend(pt_buffer *out, const struct flame *flame, size_t y);
/* "kernel", "JIT" and so on. */
const char *kind_name(enum level_kind kind);

/* frames.c */
/* An amount in the unit of the weights: "1.25 ms", "1,200 cycles". */
void put_weight(pt_buffer *out, const struct flame *flame, double weight);
void put_frames(struct output *to, const struct flame *flame);
/* Lists the frames that are too narrow to draw, so that a search counts them. */
void put_narrow_frames(struct output *to, const struct flame *flame);

#endif
