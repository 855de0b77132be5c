/*
 * The live objects, by address. The allocator hands out again what was just freed, so most events
 * concern a few addresses. Those have places in a small table, and are then never in the map.
 */
#ifndef KMEM_LIVE_H
#define KMEM_LIVE_H

#include <ptrace/plugin.h>

struct allocation {
    pt_task *task; /* held; NULL when there is no object */
    uint64_t time, caller;
    int64_t bytes_requested, bytes_allocated;
    const pt_stack *stack;
    const pt_name *cache;
    int32_t cpu;
    bool selected;
};

enum { RECENT_BITS = 12, RECENT_PLACES = 1 << RECENT_BITS };

struct live {
    pt_map *map; /* address to struct allocation */
    uint64_t addresses[RECENT_PLACES];
    struct allocation recent[RECENT_PLACES];
};

static inline void live_evict(struct live *live, size_t place)
{
    struct allocation *allocation = &live->recent[place];
    if (allocation->task)
        *(struct allocation *)pt_map_insert(live->map, &live->addresses[place], NULL) = *allocation;
    allocation->task = NULL;
}

/* The object at an address, or room for one. Good until the next call. */
static inline struct allocation *live_at(struct live *live, uint64_t address)
{
    size_t place = address * 0x9e3779b97f4a7c15 >> (64 - RECENT_BITS);
    if (PT_UNLIKELY(live->addresses[place] != address)) {
        live_evict(live, place);
        live->addresses[place] = address;
        pt_map_remove(live->map, &live->addresses[place], &live->recent[place]);
    }
    return &live->recent[place];
}

/* Moves every object into the map, for a walk over them all. */
static inline const pt_map *live_gather(struct live *live)
{
    for (size_t place = 0; place < RECENT_PLACES; place++)
        live_evict(live, place);
    return live->map;
}

#endif
