#include "results/tree.h"

#include <stdlib.h>

static uint32_t level_of(struct stack_tree *tree, const pt_name *name, enum level_kind kind)
{
    bool added;
    uint32_t *number = pt_map_insert(tree->level_numbers, PT_WORDS((uintptr_t)name, kind), &added);
    if (added) {
        *number = (uint32_t)tree->levels.count;
        *PT_PUSH(tree->levels) = (struct tree_level){name, kind};
    }
    return *number;
}

void stack_tree_init(struct stack_tree *tree, struct names *names, bool inverted)
{
    *tree = (struct stack_tree){names, inverted, .children = pt_map_new(1, sizeof(uint32_t)),
                                .level_numbers = pt_map_new(2, sizeof(uint32_t)),
                                .stack_nodes = pt_map_new(1, sizeof(uint32_t))};
    *PT_PUSH(tree->nodes) =
        (struct tree_node){.level = level_of(tree, pt_name_of("all"), LEVEL_LABEL)};
}

void stack_tree_release(struct stack_tree *tree)
{
    pt_map_free(tree->children);
    pt_map_free(tree->level_numbers);
    pt_map_free(tree->stack_nodes);
    free(tree->nodes.items);
    free(tree->levels.items);
    free(tree->of_frame.items);
    free(tree->path.items);
    free(tree->text.data);
}

static enum level_kind kind_of(const pt_frame *frame)
{
    if (frame->flags & PT_FRAME_INLINE)
        return LEVEL_INLINE;
    if (frame->flags & PT_FRAME_KERNEL)
        return LEVEL_KERNEL;
    return frame->flags & PT_FRAME_JIT ? LEVEL_JIT : LEVEL_USER;
}

static uint32_t frame_level(struct stack_tree *tree, const pt_frame *frame)
{
    __auto_type known = &tree->of_frame;
    if (frame->index >= known->capacity)
        known->items =
            pt_grow(known->items, &known->capacity, (size_t)frame->index + 1, sizeof *known->items);
    uint32_t *level = &known->items[frame->index];
    if (!*level)
        *level = level_of(tree, names_frame(tree->names, frame, false), kind_of(frame));
    return *level;
}

static void extend_path(struct stack_tree *tree, pt_value cell)
{
    pt_frames frames =
        cell.kind == PT_VALUE_STACK ? names_frames(tree->names, cell.stack) : (pt_frames){0};
    for (size_t i = frames.count; i-- > 0;)
        *PT_PUSH(tree->path) = frame_level(tree, frames.items[i]);
    if (frames.count)
        return;
    tree->text.length = 0;
    if (cell.kind == PT_VALUE_TEXT)
        pt_put(&tree->text, cell_text(cell));
    else if (!put_exact(&tree->text, cell))
        pt_put_string(&tree->text, "[unknown]");
    *PT_PUSH(tree->path) = level_of(tree, pt_intern(pt_buffer_text(&tree->text)), LEVEL_LABEL);
}

static uint32_t new_node(struct stack_tree *tree, uint32_t parent, uint32_t level)
{
    uint32_t depth = tree->nodes.items[parent].depth + 1;
    *PT_PUSH(tree->nodes) = (struct tree_node){parent, level, depth};
    return (uint32_t)tree->nodes.count - 1;
}

/* Most nodes have one child, so the map holds only the later ones. */
static uint32_t child_of(struct stack_tree *tree, uint32_t parent, uint32_t level)
{
    uint32_t first = tree->nodes.items[parent].first_child;
    if (!first) {
        first = new_node(tree, parent, level);
        tree->nodes.items[parent].first_child = first;
    }
    if (tree->nodes.items[first].level == level)
        return first;
    uint32_t *child = pt_map_insert(tree->children, PT_WORDS((uint64_t)parent << 32 | level), NULL);
    if (!*child) {
        *child = new_node(tree, parent, level);
        tree->nodes.items[*child].next_sibling = tree->nodes.items[first].next_sibling;
        tree->nodes.items[first].next_sibling = *child;
    }
    return *child;
}

/* Follows the path from the root, and empties it. */
static uint32_t take_path(struct stack_tree *tree)
{
    uint32_t node = TREE_ROOT;
    for (size_t i = 0, count = tree->path.count; i < count; i++)
        node = child_of(tree, node, tree->path.items[tree->inverted ? count - 1 - i : i]);
    tree->path.count = 0;
    return node;
}

uint32_t stack_tree_row_node(struct stack_tree *tree, const struct table *table,
                             const pt_value *cells)
{
    for (size_t i = 0; i < table->key_count; i++)
        if (!(table->columns[i].flags & PT_COLUMN_DATA_ONLY))
            extend_path(tree, cells[i]);
    return take_path(tree);
}

uint32_t stack_tree_cell_node(struct stack_tree *tree, pt_value cell)
{
    uint32_t uncached = TREE_ROOT, *node = &uncached;
    if (cell.kind == PT_VALUE_STACK)
        node = pt_map_insert(tree->stack_nodes, &cell.bits, NULL);
    if (*node == TREE_ROOT) {
        extend_path(tree, cell);
        *node = take_path(tree);
    }
    return *node;
}

static double amount_in(pt_value cell)
{
    if (cell.kind == PT_VALUE_REAL)
        return cell.real;
    if (cell.kind == PT_VALUE_UINT)
        return (double)cell.bits;
    return cell.kind == PT_VALUE_INT ? (double)cell.integer : 0;
}

void stack_tree_add_rows(struct stack_tree *tree, const struct table *table)
{
    for (size_t i = 0; i < table->row_count; i++) {
        const pt_value *cells = table->rows[i]->cells, *amounts = cells + table->key_count;
        if (amount_in(amounts[0]) < 0) {
            tree->negative_rows++;
            continue;
        }
        uint32_t node = stack_tree_row_node(tree, table, cells);
        tree->nodes.items[node].weight += amount_in(amounts[0]);
        tree->nodes.items[node].baseline += table->baseline ? amount_in(amounts[1]) : 0;
    }
}

static int by_name(const void *left, const void *right, void *context)
{
    const struct stack_tree *tree = context;
    const struct tree_node *a = &tree->nodes.items[*(const uint32_t *)left],
                           *b = &tree->nodes.items[*(const uint32_t *)right];
    const struct tree_level *levels = tree->levels.items;
    int order = strcmp(levels[a->level].name->data, levels[b->level].name->data);
    return order ? order : (int)levels[a->level].kind - (int)levels[b->level].kind;
}

static void place_children(struct stack_tree *tree, const struct tree_node *parent)
{
    struct tree_node *nodes = tree->nodes.items;
    __auto_type order = &tree->path;
    for (uint32_t child = parent->first_child; child; child = nodes[child].next_sibling)
        *PT_PUSH(*order) = child;
    if (order->count > 1)
        qsort_r(order->items, order->count, sizeof *order->items, by_name, tree);
    double left = parent->left;
    for (size_t i = 0; i < order->count; i++) {
        nodes[order->items[i]].left = left;
        left += nodes[order->items[i]].weight;
    }
    order->count = 0;
}

void stack_tree_lay_out(struct stack_tree *tree)
{
    struct tree_node *nodes = tree->nodes.items;
    for (size_t i = tree->nodes.count - 1; i > TREE_ROOT; i--) {
        nodes[nodes[i].parent].weight += nodes[i].weight;
        nodes[nodes[i].parent].baseline += nodes[i].baseline;
    }
    for (size_t i = 0; i < tree->nodes.count; i++)
        place_children(tree, &nodes[i]);
}
