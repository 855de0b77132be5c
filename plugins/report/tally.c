/* The hot path of `report` and `diff`: one hash lookup for each sample. */
#include "tally.h"

#include <stdio.h>
#include <stdlib.h>

enum { KEY_STACK, KEY_SITE, KEY_COMM, KEY_OWNER, KEY_CPU, KEY_WORDS };

struct amount {
    uint64_t weight, samples;
};

static const pt_name *comm_of(const struct tally *tally, pt_task *task)
{
    if (task->comm)
        return task->comm;
    const pt_name **name = pt_task_data(task, tally->unnamed);
    if (!*name) {
        char text[sizeof ":-2147483648"];
        (void)snprintf(text, sizeof text, ":%d", task->tid);
        *name = pt_name_of(text);
    }
    return *name;
}

/* A process is named after its main thread, or until that is seen, after another. */
static uint64_t note_owner(struct tally *tally, pt_task *task, bool by_thread)
{
    uint64_t key = by_thread && task->tid ? task->serial << 1 | 1 : (uint64_t)task->pid << 1;
    struct owner *owner = pt_map_insert(tally->owners, &key, NULL);
    if (by_thread || !owner->comm || task->tid == task->pid)
        *owner = (struct owner){task->pid, task->tid, comm_of(tally, task)};
    return key;
}

static const pt_stack *site_of(pt_run *run, const pt_event *event, bool exact)
{
    const pt_frame *frame = exact ? pt_event_frame(run, event) : NULL;
    return frame ? pt_stack_of(run, (pt_frames){&frame, 1}) : pt_event_site(run, event);
}

static struct sums *sums_of(struct tally *tally, struct profile *profile)
{
    if (!profile->samples++) {
        tally->sums.items = pt_grow(tally->sums.items, &tally->sums.capacity, profile->index + 1,
                                    sizeof *tally->sums.items);
        tally->sums.items[profile->index].buckets = pt_map_new(KEY_WORDS, sizeof(struct amount));
    }
    return &tally->sums.items[profile->index];
}

static void on_sample(void *state, const pt_event *event)
{
    struct profile *profile = state;
    struct tally *tally = profile->owner;
    unsigned keys = tally_keys(tally, profile);
    uint64_t key[KEY_WORDS] = {0};
    if (keys & BY_CODE) {
        key[KEY_SITE] = (uintptr_t)site_of(tally->run, event, keys & BY_LINE);
        if (tally->with_stacks || !key[KEY_SITE])
            key[KEY_STACK] = (uintptr_t)pt_event_functions(tally->run, event);
    }
    if (keys & BY_COMM)
        key[KEY_COMM] = (uintptr_t)comm_of(tally, event->task);
    if (keys & (BY_THREAD | BY_PROCESS))
        key[KEY_OWNER] = note_owner(tally, event->task, keys & BY_THREAD);
    if (keys & BY_CPU)
        key[KEY_CPU] = (uint64_t)event->cpu;
    struct sums *sums = sums_of(tally, profile);
    struct amount *amount = pt_map_insert(sums->buckets, key, NULL);
    amount->samples++;
    add_weight(&amount->weight, event->period);
    add_weight(&sums->weight, event->period);
}

void tally_start(struct tally *tally, pt_run *run)
{
    tally->run = run;
    tally->owners = pt_map_new(1, sizeof(struct owner));
    tally->unnamed = pt_task_slot(run, sizeof(const pt_name *));
    profiles_subscribe(&tally->profiles, run, on_sample, tally);
}

void tally_free(struct tally *tally)
{
    for (size_t i = 0; i < tally->sums.capacity; i++)
        pt_map_free(tally->sums.items[i].buckets);
    free(tally->sums.items);
    pt_map_free(tally->owners);
    profiles_release(&tally->profiles);
}

uint64_t tally_weight(const struct tally *tally, const struct profile *profile)
{
    return tally->sums.items[profile->index].weight;
}

size_t tally_count(const struct tally *tally, const struct profile *profile)
{
    return pt_map_count(tally->sums.items[profile->index].buckets);
}

struct bucket tally_at(const struct tally *tally, const struct profile *profile, size_t index)
{
    const pt_map *buckets = tally->sums.items[profile->index].buckets;
    const uint64_t *key = pt_map_key_at(buckets, index);
    const struct amount *amount = pt_map_value_at(buckets, index);
    return (struct bucket){(const pt_stack *)(uintptr_t)key[KEY_STACK],
                           (const pt_stack *)(uintptr_t)key[KEY_SITE],
                           (const pt_name *)(uintptr_t)key[KEY_COMM],
                           key[KEY_OWNER],
                           (int64_t)key[KEY_CPU],
                           amount->weight,
                           amount->samples};
}

/*
 * The site comes first: a precise event's stack was taken a little later, and may start elsewhere.
 */
const pt_frame *sampled_frame_of(pt_run *run, const struct bucket *bucket)
{
    pt_frames site = pt_stack_frames(run, bucket->site),
              stack = pt_stack_frames(run, bucket->stack);
    if (site.count && !(site.items[0]->flags & PT_FRAME_INLINE))
        return site.items[0];
    for (size_t i = 0; i < stack.count; i++)
        if (!(stack.items[i]->flags & PT_FRAME_INLINE))
            return stack.items[i];
    return site.count ? site.items[0] : pt_named_frame(run, &(pt_frame){0});
}
