/*
 * Stacks merged into a tree, for every writer that draws flame graphs (HTML, SVG). Frames that have
 * the same name and kind are one node under their parent. A node always comes after its parent.
 *
 *     struct stack_tree tree;
 *     stack_tree_init(&tree, writer->names, false);
 *     stack_tree_add_rows(&tree, table);      in each put_rows
 *     stack_tree_lay_out(&tree);              then draw each node at its `left` and `depth`
 */
#ifndef RESULTS_TREE_H
#define RESULTS_TREE_H

#include "results/writer.h"

enum { TREE_ROOT = 0 };

/* A label is a key that is no frame, such as a command's name. */
enum level_kind { LEVEL_LABEL, LEVEL_USER, LEVEL_KERNEL, LEVEL_JIT, LEVEL_INLINE };

struct tree_level {
    const pt_name *name; /* as recorded: the writer escapes it */
    enum level_kind kind;
};

struct tree_node {
    uint32_t parent, level, depth;
    uint32_t first_child, next_sibling; /* in no order; zero for none */
    double weight, baseline; /* with those of its descendants, once the tree is laid out */
    double left;             /* the weight to its left */
};

struct stack_tree {
    struct names *names;
    bool inverted; /* rows are read from the leaf to the root */
    PT_ARRAY(struct tree_node) nodes;
    PT_ARRAY(struct tree_level) levels;
    size_t negative_rows; /* left out, as they cannot be drawn */

    pt_map *children, *level_numbers, *stack_nodes;
    PT_ARRAY(uint32_t) of_frame; /* by frame index: its level, or zero until it is needed */
    PT_ARRAY(uint32_t) path;
    pt_buffer text;
};

/* The tree starts with its root, "all". */
void stack_tree_init(struct stack_tree *tree, struct names *names, bool inverted);
void stack_tree_release(struct stack_tree *tree);

/*
 * These find or make the last node of a path, and add no weight: of a row's keys, or of one cell.
 */
uint32_t stack_tree_row_node(struct stack_tree *tree, const struct table *table,
                             const pt_value *cells);
uint32_t stack_tree_cell_node(struct stack_tree *tree, pt_value cell);

/* Adds the weights of the rows of a stacks result that are due. */
void stack_tree_add_rows(struct stack_tree *tree, const struct table *table);
/* Sums the weights towards the root, and sets `left` with siblings in the order of their names. */
void stack_tree_lay_out(struct stack_tree *tree);

#endif
