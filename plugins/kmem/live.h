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

enum { RECENT_BITS = 10 };

struct live {
    pt_map *map; /* address to struct allocation */
    struct recent {
        uint64_t address;
        struct allocation allocation;
    } recent[1 << RECENT_BITS];
};

static inline void live_evict(struct live *live, struct recent *place)
{
    if (place->allocation.task)
        *(struct allocation *)pt_map_insert(live->map, &place->address, NULL) = place->allocation;
    place->allocation.task = NULL;
}

/* The object at an address, or room for one. Good until the next call. */
static inline struct allocation *live_at(struct live *live, uint64_t address)
{
    struct recent *place = &live->recent[address * 0x9e3779b97f4a7c15 >> (64 - RECENT_BITS)];
    if (place->address != address) {
        live_evict(live, place);
        place->address = address;
        pt_map_remove(live->map, &address, &place->allocation);
    }
    return &place->allocation;
}

/* Moves every object into the map, for a walk over them all. */
static inline const pt_map *live_gather(struct live *live)
{
    for (size_t i = 0; i < PT_COUNT(live->recent); i++)
        live_evict(live, &live->recent[i]);
    return live->map;
}

#endif
