/* Writes the tree as rows that read as sentences, largest first, and then their stacks. */
#include "../sched/cause.h"
#include "tree.h"

#include <stdlib.h>

static double share_of(uint64_t part, uint64_t whole)
{
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

static void put_comm(pt_buffer *out, const pt_task *task)
{
    pt_put(out, task->comm ? pt_name_text(task->comm) : pt_text_of("?"));
}

static void put_task(pt_buffer *out, const pt_task *task)
{
    put_comm(out, task);
    pt_put_format(out, " (%d)", task->tid);
}

static void put_sleep(pt_buffer *out, const struct node *node)
{
    const char *cause = node->cause->data;
    pt_put_string(out, node->state == BLOCKED ? " was blocked" : " slept");
    if (strcmp(cause, "timer") == 0)
        pt_put_string(out, " on a timer");
    else if (strcmp(cause, "unknown") != 0)
        pt_put_format(out, " on %s%s", strcmp(cause, "network") == 0 ? "the " : "", cause);
    else
        pt_put_string(out, node->by_interrupt ? " until an interrupt" : ", for no known cause");
}

static void put_sentence(pt_buffer *out, const struct node *node)
{
    static const char *const endings[] = {
        [UNKNOWN] = ": not recorded",
        [FORGOTTEN] = ": beyond the history kept",
        [RUNNING] = " ran",
        [RUNNABLE] = " waited for a CPU",
    };
    put_comm(out, node->task);
    if (node->other) {
        pt_put_string(out, node->state == UNBORN ? " was yet to be forked by "
                           : node->probable      ? " probably waited for "
                                                 : " waited for ");
        put_task(out, node->other);
    } else if (node->state == SLEEPING || node->state == BLOCKED) {
        put_sleep(out, node);
    } else {
        pt_put_string(out, endings[node->state]);
    }
}

static pt_buffer *begin_line(struct tree *self, uint32_t depth)
{
    self->text.length = 0;
    pt_put_repeated(&self->text, ' ', 2 * (size_t)depth);
    return &self->text;
}

/* `state` is NULL in a row that sums others. */
static void add_row(struct tree *self, struct node *node, const char *state)
{
    const pt_task *other = node->other;
    node->row = ++self->row_count;
    pt_add_row(self->rows, PT_VALUES(PT_UINT(node->row), PT_UINT(node->total),
                                     PT_REAL(share_of(node->total, node->whole)),
                                     state ? PT_UINT(node->count) : PT_NONE,
                                     PT_TEXT(pt_buffer_text(&self->text)), PT_UINT(node->depth),
                                     PT_INT(node->task->tid), PT_NAME(node->task->comm),
                                     state ? PT_STRING(state) : PT_NONE, PT_NAME(node->cause),
                                     other ? PT_INT(other->tid) : PT_NONE,
                                     PT_NAME(other ? other->comm : NULL), PT_BOOL(node->probable)));
}

static int by_total(const void *left, const void *right)
{
    const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;
    if (a->total != b->total)
        return a->total > b->total ? -1 : 1;
    uint64_t a_serial = (a->other ? a->other : a->task)->serial;
    uint64_t b_serial = (b->other ? b->other : b->task)->serial;
    return a_serial != b_serial ? (a_serial > b_serial) - (a_serial < b_serial)
                                : (int)a->state - (int)b->state;
}

static void sort_children(struct node *node)
{
    if (node->children.count)
        qsort((void *)node->children.items, node->children.count, sizeof(struct node *), by_total);
}

/* The depth of the tree, and so of this recursion, is bounded. */
static void add_children(struct tree *self, struct node *parent)
{
    struct node rest = {.task = parent->other ? parent->other : parent->task,
                        .depth = parent->depth + 1,
                        .total = parent->total,
                        .whole = parent->whole};
    sort_children(parent);
    for (size_t i = 0; i < parent->children.count; i++) {
        struct node *node = parent->children.items[i];
        node->whole = parent->whole;
        if (share_of(node->total, node->whole) < self->least_share)
            break;
        rest.total -= node->total;
        put_sentence(begin_line(self, node->depth), node);
        add_row(self, node, state_word(node->state));
        if (node->other)
            add_children(self, node);
    }
    if (rest.total) {
        pt_put_string(begin_line(self, rest.depth), "(the rest)");
        add_row(self, &rest, NULL);
    }
}

static void add_stacks(struct tree *self, const uint64_t *key, uint64_t total)
{
    const struct node *node = (const struct node *)(uintptr_t)key[0];
    if (!node->row)
        return;
    const pt_stack *stack = trim_stack(self->run, (const pt_stack *)(uintptr_t)key[1], false);
    const pt_stack *waker_stack =
        trim_stack(self->run, (const pt_stack *)(uintptr_t)key[2], node->by_interrupt);
    pt_add(self->stack_rows,
           PT_VALUES(PT_UINT(node->row), PT_NAME(node->task->comm),
                     PT_NAME(node->other ? node->other->comm : node->cause), PT_STACK(stack),
                     PT_STACK(waker_stack)),
           (int64_t)total);
}

void tree_report(struct tree *self)
{
    sort_children(&self->top);
    for (size_t i = 0; i < self->top.children.count; i++) {
        struct node *root = self->top.children.items[i];
        root->whole = root->total;
        put_task(begin_line(self, 0), root->task);
        add_row(self, root, NULL);
        add_children(self, root);
    }
    for (size_t i = 0; i < pt_map_count(self->stacks); i++)
        add_stacks(self, pt_map_key_at(self->stacks, i),
                   *(const uint64_t *)pt_map_value_at(self->stacks, i));
}
