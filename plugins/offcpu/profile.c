/* Stacks are trimmed and keys are built once for each distinct place, not for each sleep. */
#include "profile.h"

#include "../sched/cause.h"

#include <stdlib.h>

struct key {
    pt_column columns[PT_MAX_KEYS + 1];
    pt_value values[PT_MAX_KEYS];
    size_t count;
};

static void add_part(struct key *key, const char *name, pt_value value)
{
    key->columns[key->count] = (pt_column){name};
    key->values[key->count++] = value;
}

static pt_value bracketed(const pt_name *name)
{
    pt_buffer text = {0};
    pt_put_format(&text, "[%s]", name ? name->data : "unknown");
    const pt_name *label = pt_intern(pt_buffer_text(&text));
    free(text.data);
    return PT_NAME(label);
}

static const pt_stack *reversed(pt_run *run, const pt_stack *stack)
{
    pt_frames frames = pt_stack_frames(run, stack);
    const pt_frame **items = pt_alloc(frames.count + 1, sizeof *items);
    for (size_t i = 0; i < frames.count; i++)
        items[i] = frames.items[frames.count - 1 - i];
    stack = pt_stack_of(run, (pt_frames){items, frames.count});
    free(items);
    return stack;
}

/* In a collapsed stack the waker hangs upside down, so that the two leaves meet. */
static void add_waker(const struct profile *self, struct key *key, const struct sched_sleep *sleep)
{
    const pt_stack *stack = trim_stack(self->run, sleep->waker_stack, sleep->by_interrupt);
    if (self->collapsed)
        add_part(key, "separator", PT_STRING("--"));
    add_part(key, "waker_stack", PT_STACK(self->collapsed ? reversed(self->run, stack) : stack));
    if (sleep->waker_tid == PT_UNKNOWN)
        add_part(key, "waker", bracketed(sleep->cause));
    else
        add_part(key, "waker", PT_NAME(sleep->waker_comm));
}

static struct key key_of(const struct profile *self, const struct place *place)
{
    struct key key = {0};
    add_part(&key, "comm", PT_NAME(place->comm));
    if (self->by_thread)
        add_part(&key, "tid", PT_INT(place->tid));
    if (!self->collapsed)
        add_part(&key, "state", PT_NAME(place->state));
    add_part(&key, "stack", PT_STACK(trim_stack(self->run, place->stack, false)));
    if (self->collapsed && self->wall)
        add_part(&key, "state", bracketed(place->state));
    if (self->wakers)
        add_waker(self, &key, place->sleep);
    return key;
}

void offcpu_start(struct profile *self, pt_run *run, const char *name, const char *title)
{
    *self = (struct profile){
        .run = run,
        .collapsed = pt_option_flag(run, "collapsed"),
        .by_thread = strcmp(pt_option_text(run, "by"), "thread") == 0,
        .wakers = pt_option_flag(run, "wakers"),
        .wall = pt_option_flag(run, "wall"),
    };
    self->groups = pt_map_new(self->wakers ? 7 : 4, sizeof(pt_group *));
    struct key key =
        key_of(self, &(struct place){.sleep = &(struct sched_sleep){.waker_tid = PT_UNKNOWN}});
    bool of_open_sleeps = strcmp(name, "open") == 0;
    if (self->collapsed)
        self->result = pt_stacks(run, "stacks", title, key.columns, PT_UNIT_NS);
    else if (self->wall)
        self->result = pt_counts(run, name, title, key.columns, PT_UNIT_NS, "total_ns",
                                 .hide_empty = of_open_sleeps);
    else
        self->result =
            pt_stats(run, name, title, key.columns, PT_UNIT_NS, .hide_empty = of_open_sleeps);
}

void offcpu_add(struct profile *self, const struct place *place, uint64_t duration)
{
    uint64_t words[7] = {(uintptr_t)place->comm, self->by_thread ? (uint32_t)place->tid : 0,
                         (uintptr_t)place->state, (uintptr_t)place->stack};
    if (self->wakers) {
        words[4] = (uintptr_t)place->sleep->waker_comm;
        words[5] = (uintptr_t)place->sleep->waker_stack;
        words[6] = (uintptr_t)place->sleep->cause;
    }
    pt_group **group = pt_map_insert(self->groups, words, NULL);
    if (!*group)
        *group = pt_group_of(self->result, key_of(self, place).values);
    pt_group_add(*group, (int64_t)PT_MIN(duration, (uint64_t)INT64_MAX));
}

void offcpu_release(struct profile *self)
{
    pt_map_free(self->groups);
}
