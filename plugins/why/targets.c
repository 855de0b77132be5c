/*
 * A task that once has the name is followed for its whole life, also back before it took the name.
 * But a child that only bears its parent's name until it calls exec is not what the user meant.
 */
#include "targets.h"

#include <fnmatch.h>
#include <stdlib.h>

enum { COMM_LENGTH = 15, TRIAL_SPANS = 64 };

struct candidate {
    struct target *target;
    const pt_name *judged_as;
    bool judged, left_out;
};

static uint64_t unsettled_since(const struct targets *self, const struct target *target)
{
    const struct history *history = target->history;
    uint64_t start = history->birth ? history->birth : history->first_seen;
    if (self->window_start && !history->birth)
        start = PT_MIN(start, self->first_switch);
    return PT_MAX(target->settled ? target->settled : start, self->window_start);
}

static uint64_t find_horizon(void *context)
{
    const struct targets *self = context;
    uint64_t horizon = pt_now(self->run);
    for (size_t i = 0; i < MAX_TARGETS; i++)
        if (self->places[i].history)
            horizon = PT_MIN(horizon, unsettled_since(self, &self->places[i]));
    return horizon;
}

void targets_start(struct targets *self, struct walker *walker)
{
    pt_run *run = self->run = walker->tree->run;
    self->walker = walker;
    self->name = pt_option_text(run, "task");
    bool is_number = *self->name && !self->name[strspn(self->name, "0123456789")];
    self->tid = is_number ? strtol(self->name, NULL, 10) : -1;
    self->candidates = pt_task_slot(run, sizeof(struct candidate));
    self->left_out = pt_counter(run, "tasks_not_followed",
                                "more tasks had the name than can be followed at once; give a tid");
    pt_time_window(run, &self->window_start, &self->window_end);
    walker->histories->find_horizon = find_horizon;
    walker->histories->context = self;
}

/* The kernel keeps only the start of a long name. */
static bool matches(const struct targets *self, const pt_task *task)
{
    const char *comm = task->comm ? task->comm->data : NULL;
    if (self->tid >= 0)
        return task->tid == self->tid;
    return comm && (strncmp(self->name, comm, COMM_LENGTH) == 0 || !fnmatch(self->name, comm, 0));
}

static bool has_name_from_parent(const struct targets *self, const pt_task *task)
{
    const struct history *parent = history_find(self->walker->histories, task->parent);
    return self->tid < 0 && parent && parent->task->comm == task->comm;
}

static void follow(struct targets *self, pt_task *task, struct candidate *candidate)
{
    self->any_matched = true;
    for (size_t i = 0; i < MAX_TARGETS; i++) {
        if (!self->places[i].history) {
            self->places[i] = (struct target){history_of(self->walker->histories, task),
                                              .on_trial = has_name_from_parent(self, task)};
            candidate->target = &self->places[i];
            return;
        }
    }
    *self->left_out += !candidate->left_out;
    candidate->left_out = true;
}

static void stop_following(struct candidate *candidate)
{
    candidate->target->history = NULL;
    candidate->target = NULL;
}

void targets_consider(struct targets *self, pt_task *task)
{
    struct candidate *candidate = pt_task_data(task, self->candidates);
    if (!self->first_switch)
        self->first_switch = pt_now(self->run);
    if (candidate->judged && candidate->judged_as == task->comm)
        return;
    candidate->judged = true;
    candidate->judged_as = task->comm;
    bool wanted = task->tid > 0 && matches(self, task) && pt_task_selected(self->run, task);
    if (wanted && !candidate->target)
        follow(self, task, candidate);
    else if (!wanted && candidate->target && candidate->target->on_trial)
        stop_following(candidate);
}

static void settle(struct targets *self, struct target *target, uint64_t time)
{
    uint64_t start = unsettled_since(self, target), end = PT_MIN(time, self->window_end);
    target->on_trial = false;
    target->settled = PT_MAX(start, time);
    if (end <= start)
        return;
    self->any_time = true;
    if (!target->root)
        target->root = tree_root(self->walker->tree, target->history->task);
    if (target->root)
        target->root->total += end - start;
    walk(self->walker, (struct stretch){target->history, target->root, start, end});
}

void targets_advance(struct targets *self, pt_task *task)
{
    struct target *target = ((struct candidate *)pt_task_data(task, self->candidates))->target;
    if (target && (!target->on_trial || target->history->count >= TRIAL_SPANS))
        settle(self, target, target->history->last_end);
}

void targets_end(struct targets *self, pt_task *task, uint64_t time)
{
    struct candidate *candidate = pt_task_data(task, self->candidates);
    if (!candidate->target)
        return;
    candidate->target->history->running_since = 0;
    settle(self, candidate->target, time);
    stop_following(candidate);
}
