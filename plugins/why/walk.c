/* Every step explains time that no other step does, so the parts sum to the stretch. */
#include "walk.h"

#include <stdlib.h>

void walker_start(struct walker *self, struct histories *histories, struct tree *tree)
{
    self->histories = histories;
    self->tree = tree;
    self->path_rows = pt_map_new(2, sizeof(pt_group *));
    self->forgotten_ns =
        pt_counter(tree->run, "beyond_history_ns",
                   "nanoseconds of the path lay beyond the history kept; raise --history");
}

void walker_release(struct walker *self)
{
    free(self->pending.items);
    pt_map_free(self->path_rows);
}

static void end_path(struct walker *self, pt_task *task, enum state state, uint64_t duration)
{
    pt_group **row = pt_map_insert(self->path_rows, PT_WORDS(task->serial, state), NULL);
    if (!*row)
        *row = pt_group_of(self->tree->path, PT_VALUES(PT_INT(task->tid), PT_TASK(task),
                                                       PT_STRING(state_word(state))));
    pt_group_add(*row, (int64_t)duration);
    *self->forgotten_ns += state == FORGOTTEN ? duration : 0;
}

static void push(struct walker *self, struct stretch stretch)
{
    stretch.history->on_path = true;
    *PT_PUSH(self->pending) = stretch;
}

/* The task that the span leads to. If the path cannot go there, the span becomes its end. */
static struct history *next_task(const struct walker *self, struct span *span)
{
    if (!span->other)
        return NULL;
    struct history *other = history_find(self->histories, span->other);
    if (other && !other->on_path)
        return other;
    /* Two tasks that sleep until each other are a sign of missing events. */
    bool forgotten = !other && self->histories->has_forgotten;
    *span = (struct span){span->start, .state = forgotten ? FORGOTTEN : UNKNOWN};
    return NULL;
}

static void step(struct walker *self, struct stretch *stretch)
{
    pt_task *task = stretch->history->task;
    struct span span = history_before(self->histories, stretch->history, stretch->end);
    struct history *other = next_task(self, &span);
    uint64_t start = PT_MAX(span.start, stretch->start), end = stretch->end;
    struct node *node =
        tree_add(self->tree, stretch->node, task, other ? other->task : NULL, &span, end - start);
    stretch->end = start;
    if (other)
        push(self, (struct stretch){other, node, start, end});
    else
        end_path(self, task, span.state, end - start);
}

void walk(struct walker *self, struct stretch stretch)
{
    push(self, stretch);
    while (self->pending.count) {
        struct stretch *last = &self->pending.items[self->pending.count - 1];
        if (last->end > last->start) {
            step(self, last);
        } else {
            last->history->on_path = false;
            self->pending.count--;
        }
    }
}
