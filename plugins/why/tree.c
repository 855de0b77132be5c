/* The tree is bounded: time that finds no room stays with the node above it. */
#include "tree.h"

#include <stdlib.h>

enum { MAX_NODES = 65536, MAX_DEPTH = 32, MAX_STACKS = 1000000 };

const char *state_word(enum state state)
{
    static const char *const words[] = {
        [UNKNOWN] = "unknown",   [RUNNING] = "running", [RUNNABLE] = "runnable",
        [SLEEPING] = "sleeping", [BLOCKED] = "blocked", [UNBORN] = "unborn",
        [FORGOTTEN] = "unknown",
    };
    return words[state];
}

void tree_start(struct tree *self, pt_run *run)
{
    self->run = run;
    self->least_share = pt_option_value(run, "min-share").real;
    self->by_key = pt_map_new(4, sizeof(struct node *));
    self->stacks = pt_map_new(3, sizeof(uint64_t));
    self->unlisted_ns =
        pt_counter(run, "unlisted_stacks_ns",
                   "nanoseconds of sleeps are not among the stacks, as those were too many");
    self->rows = pt_table(
        run, "tree", "Critical path",
        .columns = PT_COLUMNS(
            {"row", .label = "#"}, {"total_ns", PT_UNIT_NS}, {"share", PT_UNIT_PERCENT}, {"count"},
            {"what", .flags = PT_COLUMN_TEXT_ONLY}, {"depth", .flags = PT_COLUMN_DATA_ONLY},
            {"tid", .flags = PT_COLUMN_DATA_ONLY}, {"comm", .flags = PT_COLUMN_DATA_ONLY},
            {"state", .flags = PT_COLUMN_DATA_ONLY}, {"cause", .flags = PT_COLUMN_DATA_ONLY},
            {"waker_tid", .flags = PT_COLUMN_DATA_ONLY},
            {"waker_comm", .flags = PT_COLUMN_DATA_ONLY},
            {"probable", .flags = PT_COLUMN_DATA_ONLY}));
    self->path = pt_counts(run, "path", "Where the time went",
                           PT_COLUMNS({"tid"}, {"comm"}, {"state"}), PT_UNIT_NS, "total_ns");
    self->stack_rows = pt_counts(run, "stacks", "Stacks of the sleeps above",
                                 PT_COLUMNS({"row", .label = "#"}, {"comm"}, {"waker"}, {"stack"},
                                            {"waker_stack", .label = "woken from"}),
                                 PT_UNIT_NS, "total_ns");
}

void tree_release(struct tree *self)
{
    for (size_t i = 0; i < self->nodes.count; i++) {
        struct node *node = self->nodes.items[i];
        pt_task_drop(node->task);
        if (node->other)
            pt_task_drop(node->other);
        free(node->children.items);
        free(node);
    }
    free(self->nodes.items);
    free(self->top.children.items);
    free(self->text.data);
    pt_map_free(self->by_key);
    pt_map_free(self->stacks);
}

static struct node *add_node(struct tree *self, struct node *parent, pt_task *task)
{
    if (self->nodes.count >= MAX_NODES || parent->depth >= MAX_DEPTH)
        return NULL;
    struct node *node = pt_alloc(1, sizeof *node);
    node->task = pt_task_hold(task);
    node->depth = parent == &self->top ? 0 : parent->depth + 1;
    *PT_PUSH(parent->children) = node;
    return *PT_PUSH(self->nodes) = node;
}

struct node *tree_root(struct tree *self, pt_task *task)
{
    return add_node(self, &self->top, task);
}

static struct node *child_for(struct tree *self, struct node *parent, pt_task *task, pt_task *other,
                              const struct span *span)
{
    uint64_t key[] = {(uintptr_t)parent, other ? other->serial : 0, (uintptr_t)span->cause,
                      (uint64_t)span->state << 2 | (span->probable ? 2U : 0U) |
                          (span->by_interrupt ? 1U : 0U)};
    struct node **known = pt_map_find(self->by_key, key);
    if (known)
        return *known;
    struct node *node = add_node(self, parent, task);
    if (!node)
        return NULL;
    node->other = other ? pt_task_hold(other) : NULL;
    node->cause = span->cause;
    node->state = span->state;
    node->probable = span->probable;
    node->by_interrupt = span->by_interrupt;
    return *(struct node **)pt_map_insert(self->by_key, key, NULL) = node;
}

static void add_to_stacks(struct tree *self, const struct node *node, const struct span *span,
                          uint64_t duration)
{
    uint64_t key[] = {(uintptr_t)node, (uintptr_t)span->stack, (uintptr_t)span->waker_stack};
    uint64_t *total = pt_map_count(self->stacks) < MAX_STACKS
                          ? pt_map_insert(self->stacks, key, NULL)
                          : pt_map_find(self->stacks, key);
    *(total ? total : self->unlisted_ns) += duration;
}

struct node *tree_add(struct tree *self, struct node *parent, pt_task *task, pt_task *other,
                      const struct span *span, uint64_t duration)
{
    struct node *node = parent ? child_for(self, parent, task, other, span) : NULL;
    if (!node)
        return NULL;
    node->total += duration;
    node->count++;
    if (span->stack || span->waker_stack)
        add_to_stacks(self, node, span, duration);
    return node;
}
