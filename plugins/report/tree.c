/* Caller and callee trees, as rows in depth-first order with the heaviest branch first. */
#include "report.h"

#include <stdlib.h>

enum { MAX_INDENT = 100 };

/* Nodes are numbered from one, as they are made. Zero is the parent of the roots. */
struct node {
    size_t number;
    struct function *function;
    size_t parent, depth;
    uint64_t self, total, samples;
    size_t first_child, next_sibling;
};

struct tree {
    struct profile_report *report;
    const struct profile *profile;
    bool upward;
    struct patterns root;
    pt_map *nodes; /* parent and function -> struct node */
    pt_buffer text;
};

static struct node *node_at(const struct tree *tree, size_t number)
{
    return pt_map_value_at(tree->nodes, number - 1);
}

static size_t child_of(struct tree *tree, size_t parent, struct function *function)
{
    bool is_new;
    struct node *node = pt_map_insert(tree->nodes, PT_WORDS(parent, (uintptr_t)function), &is_new);
    if (is_new)
        *node = (struct node){pt_map_count(tree->nodes), function, parent,
                              parent ? node_at(tree, parent)->depth + 1 : 0};
    return node->number;
}

/* A stack joins the tree at the first frame that matches, so recursion counts it once. */
static void add_bucket(struct tree *tree, const struct bucket *bucket)
{
    pt_frames frames = pt_stack_frames(tree->report->run, bucket->stack);
    size_t number = 0;
    for (size_t step = 0; step < frames.count; step++) {
        size_t at = tree->upward ? step : frames.count - 1 - step;
        struct function *function = function_at(&tree->report->functions, frames.items[at]);
        if (!number && !patterns_match(&tree->root, function->symbol))
            continue;
        number = child_of(tree, number, function);
        struct node *node = node_at(tree, number);
        add_weight(&node->total, bucket->weight);
        add_weight(&node->self, at ? 0 : bucket->weight);
        node->samples += bucket->samples;
    }
}

static int lightest_first(const void *left, const void *right)
{
    const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;
    if (a->total != b->total)
        return a->total < b->total ? -1 : 1;
    int order = strcmp(b->function->symbol->data, a->function->symbol->data);
    return order ? order : a->number < b->number ? 1 : -1;
}

/* Links the nodes that reach the limit to their parents, and returns the first root. */
static size_t link_nodes(const struct tree *tree, uint64_t whole)
{
    struct node **kept = pt_alloc(pt_map_count(tree->nodes), sizeof *kept);
    size_t count = 0, first_root = 0;
    for (size_t number = 1; number <= pt_map_count(tree->nodes); number++)
        if (percent_of(node_at(tree, number)->total, whole) >= tree->report->percent_limit)
            kept[count++] = node_at(tree, number);
    qsort(kept, count, sizeof *kept, lightest_first);
    for (size_t i = 0; i < count; i++) {
        size_t *first =
            kept[i]->parent ? &node_at(tree, kept[i]->parent)->first_child : &first_root;
        kept[i]->next_sibling = *first;
        *first = kept[i]->number;
    }
    free(kept);
    return first_root;
}

static size_t next_node(const struct tree *tree, const struct node *node)
{
    if (node->first_child)
        return node->first_child;
    while (!node->next_sibling && node->parent)
        node = node_at(tree, node->parent);
    return node->next_sibling;
}

static void add_row(struct tree *tree, pt_result *table, const struct node *node, uint64_t whole)
{
    const pt_name *label = function_label(&tree->report->functions, node->function);
    tree->text.length = 0;
    pt_put_repeated(&tree->text, ' ', 2 * PT_MIN(node->depth, MAX_INDENT));
    pt_put(&tree->text, pt_name_text(label));
    pt_add_row(table,
               PT_VALUES(PT_NAME(tree->profile->name), PT_UINT(node->depth), PT_UINT(node->total),
                         PT_UINT(node->self), PT_REAL(percent_of(node->total, whole)),
                         PT_REAL(percent_of(node->self, whole)),
                         sample_count(tree->report, node->samples), PT_NAME(node->function->dso),
                         PT_NAME(node->function->symbol), PT_NAME(label),
                         PT_TEXT(pt_buffer_text(&tree->text))));
}

static pt_result *declare(const struct tree *tree, struct view *view)
{
    enum { DATA = PT_COLUMN_DATA_ONLY };
    const pt_column *columns =
        PT_COLUMNS({"event", .flags = DATA}, {"depth", .flags = DATA}, {"total", .flags = DATA},
                   {"self", .flags = DATA}, {"total_percent", PT_UNIT_PERCENT, "total", 7},
                   {"self_percent", PT_UNIT_PERCENT, "self", 7}, {"samples"}, {"dso", .width = 20},
                   {"symbol", .flags = DATA}, {"function", .flags = DATA},
                   {"tree", .label = "symbol", .flags = PT_COLUMN_TEXT_ONLY});
    return view_table(tree->report, view, tree->profile,
                      (pt_result_spec){.title = tree->upward ? "Caller tree" : "Callee tree",
                                       .columns = columns,
                                       .stream = true});
}

bool show_tree(struct profile_report *self, struct view *view, const struct profile *profile,
               const char *symbol)
{
    struct tree tree = {self, profile, view == &self->callers, {*symbol ? symbol : NULL}};
    pt_result *table = declare(&tree, view);
    if (!profile)
        return false;
    tree.nodes = pt_map_new(2, sizeof(struct node));
    for (size_t i = 0; i < tally_count(&self->tally, profile); i++) {
        struct bucket bucket = tally_at(&self->tally, profile, i);
        add_bucket(&tree, &bucket);
    }
    uint64_t whole = tally_weight(&self->tally, profile);
    for (size_t at = link_nodes(&tree, whole); at; at = next_node(&tree, node_at(&tree, at)))
        add_row(&tree, table, node_at(&tree, at), whole);
    bool found = pt_map_count(tree.nodes) > 0;
    pt_map_free(tree.nodes);
    pt_map_free(tree.root.verdicts);
    free(tree.text.data);
    return found;
}
