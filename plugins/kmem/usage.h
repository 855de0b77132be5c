/* The sums behind `kmem stat`, and tables that break them down by caller, task and the like. */
#ifndef KMEM_USAGE_H
#define KMEM_USAGE_H

#include "object.h"

/* `requested` has no meaning for pages. */
struct usage {
    uint64_t count, requested, allocated, live, freed_unseen, ping_pong;
    uint64_t live_count, frees;
    bool cpu_unknown; /* and so is `ping_pong` */
};

PT_INLINE void usage_add(struct usage *usage, const pt_event *event)
{
    const struct kmem_object *object = object_of(event);
    uint64_t bytes = (uint64_t)object->request.bytes_allocated;
    usage->count += !object->tail;
    usage->requested += (uint64_t)object->request.bytes_requested;
    usage->allocated += bytes;
    if (object->free_seen) {
        usage->frees++;
        usage->cpu_unknown |= event->cpu < 0 || object->free_cpu == PT_UNKNOWN;
        usage->ping_pong += object->free_cpu != event->cpu && !object->tail;
    } else if (object->interval.open) {
        usage->live += bytes;
        usage->live_count += !object->tail;
    } else {
        usage->freed_unseen += bytes;
    }
}

int64_t usage_wasted(const struct usage *usage);
pt_value usage_fragmentation(const struct usage *usage);
pt_value usage_ping_pong(const struct usage *usage);

enum key {
    KEY_END,
    KEY_CALLER,
    KEY_ADDRESS,
    KEY_PFN,
    KEY_CACHE,
    KEY_GFP,
    KEY_ORDER,
    KEY_MIGRATE_TYPE,
    KEY_TID,
    KEY_TASK,
    KEY_COMM,
    KEY_STACK,
};

enum { MAX_KEYS = 4 };

struct view {
    const char *choice; /* of --by */
    const char *table, *title;
    enum key keys[MAX_KEYS + 1];
};

struct breakdown {
    pt_run *run;
    const struct view *view;
    size_t key_count;
    bool of_pages;
    pt_map *rows;
    pt_result *table;
};

struct breakdown breakdown_new(pt_run *run, const struct view *view, bool of_pages);
void breakdown_add(struct breakdown *breakdown, const pt_event *event);
void breakdown_report(const struct breakdown *breakdown);
void breakdown_release(struct breakdown *breakdown);

#endif
