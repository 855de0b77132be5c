#include "profile.h"

#include <stdlib.h>

enum { KEY_WORDS = 4 };

/* What is left after each refresh, and the part of a sample below which an entry goes. */
static const double FADE = 0.875, FORGOTTEN = 0.1;

struct profile *profile_new(pt_run *run, const pt_type *type)
{
    struct profile *profile = pt_alloc(1, sizeof *profile);
    *profile = (struct profile){run, type, pt_map_new(KEY_WORDS, sizeof(struct entry))};
    return profile;
}

void profile_free(struct profile *profile)
{
    pt_map_free(profile->entries);
    free(profile);
}

static void merge(pt_map *entries, struct entry entry)
{
    struct entry *sum = pt_map_insert(entries,
                                      PT_WORDS((uintptr_t)entry.comm, (uintptr_t)entry.library,
                                               (uintptr_t)entry.symbol, entry.kernel),
                                      NULL);
    entry.weight += sum->weight;
    entry.samples += sum->samples;
    *sum = entry;
}

void profile_add(void *state, const pt_event *event)
{
    static const pt_frame unknown = {0};
    struct profile *profile = state;
    const pt_frame *frame = pt_event_frame(profile->run, event) ?: &unknown;
    merge(profile->entries,
          (struct entry){event->task->comm, frame->library, frame->symbol,
                         frame->flags & PT_FRAME_KERNEL, (double)event->period, 1});
    profile->samples++;
}

void profile_fade(struct profile *profile)
{
    for (size_t i = pt_map_count(profile->entries); i--;) {
        struct entry *entry = pt_map_value_at(profile->entries, i);
        entry->weight *= FADE;
        entry->samples *= FADE;
        uint64_t key[KEY_WORDS];
        memcpy(key, pt_map_key_at(profile->entries, i), sizeof key);
        if (entry->samples < FORGOTTEN)
            pt_map_remove(profile->entries, key, NULL);
    }
}

void profile_clear(struct profile *profile)
{
    pt_map_clear(profile->entries);
    profile->samples = 0;
}

static int heaviest_first(const void *a, const void *b)
{
    double left = ((const struct entry *)a)->weight, right = ((const struct entry *)b)->weight;
    return (left < right) - (left > right);
}

static struct entry seen_in(enum view view, struct entry entry)
{
    if (view == VIEW_COMM)
        return (struct entry){entry.comm, .weight = entry.weight, .samples = entry.samples};
    entry.comm = NULL;
    entry.symbol = view == VIEW_SYMBOL ? entry.symbol : NULL;
    return entry;
}

void profile_rank(const struct profile *profile, enum view view, struct ranking *ranking)
{
    pt_map *merged = pt_map_new(KEY_WORDS, sizeof(struct entry));
    for (size_t i = 0; i < pt_map_count(profile->entries); i++)
        merge(merged, seen_in(view, *(struct entry *)pt_map_value_at(profile->entries, i)));
    ranking->count = 0;
    ranking->total = 0;
    for (size_t i = 0; i < pt_map_count(merged); i++) {
        const struct entry *entry = pt_map_value_at(merged, i);
        if (entry->weight > 0)
            *PT_PUSH(*ranking) = *entry;
        ranking->total += entry->weight;
    }
    pt_map_free(merged);
    if (ranking->count)
        qsort(ranking->items, ranking->count, sizeof *ranking->items, heaviest_first);
}

const char *library_label(const struct entry *entry)
{
    return entry->library ? basename(entry->library->data) : "[unknown]";
}
