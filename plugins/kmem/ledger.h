/*
 * An allocator's live objects, by address, and their publication. The allocator hands out again
 * what was just freed, so most events concern a few addresses. Those have places in a small table.
 * Objects that outlive their place move to a map, where equal requests are stored once.
 */
#ifndef KMEM_LEDGER_H
#define KMEM_LEDGER_H

#include "../common/callers.h"
#include "object.h"

/* What is each object's own. */
struct birth {
    pt_task *task; /* held; NULL when there is no object */
    uint64_t time;
    uint32_t origin; /* in the map: the number of its struct origin */
    int16_t cpu;
    uint8_t span; /* pages: it covers this power of two of frames */
    bool selected : 1, tail : 1;
};

struct origin {
    struct request request;
    const pt_stack *stack;
};

struct allocation {
    uint64_t address;
    struct birth birth;
    struct origin origin;
};

enum { RECENT_BITS = 12, GFP_BITS = 8 };

struct ledger {
    pt_run *run;
    pt_demand demand;
    pt_map *settled; /* address to struct birth */
    pt_map *origins; /* struct origin to its number */
    pt_map *gfp_names;
    uint64_t *frees_not_seen, *doubtful;
    bool any_loss;
    struct gfp_name {
        uint64_t flags;
        const pt_name *name;
    } recent_gfp[1 << GFP_BITS];
    struct allocation recent[1 << RECENT_BITS];
};

/* False if nobody subscribes to the event. */
bool ledger_start(struct ledger *ledger, pt_run *run, const char *event);
/* Publishes what is still live. */
void ledger_finish(struct ledger *ledger);
void ledger_release(struct ledger *ledger);

void ledger_swap_in(struct ledger *ledger, struct allocation *place, uint64_t address);
const pt_name *ledger_name_gfp(struct ledger *ledger, const pt_type *type, const pt_field *field,
                               uint64_t flags);

PT_INLINE size_t spread(uint64_t key, unsigned bits)
{
    return key * 0x9e3779b97f4a7c15 >> (64 - bits);
}

/* The object at an address, or room for one. Good until the next call. */
PT_INLINE struct allocation *ledger_at(struct ledger *ledger, uint64_t address)
{
    struct allocation *place = &ledger->recent[spread(address, RECENT_BITS)];
    if (PT_UNLIKELY(place->address != address))
        ledger_swap_in(ledger, place, address);
    return place;
}

/* The names of an allocation's GFP flags. NULL if `field` is. */
PT_INLINE const pt_name *ledger_gfp(struct ledger *ledger, const pt_event *event,
                                    const pt_field *field)
{
    if (!field)
        return NULL;
    uint64_t flags = pt_uint(event, field);
    struct gfp_name *recent = &ledger->recent_gfp[spread(flags, GFP_BITS)];
    if (PT_UNLIKELY(recent->flags != flags || !recent->name))
        *recent = (struct gfp_name){flags, ledger_name_gfp(ledger, event->type, field, flags)};
    return recent->name;
}

PT_INLINE const pt_stack *ledger_stack(const struct ledger *ledger, const pt_event *event)
{
    return ledger->demand.times_only ? NULL : recorded_stack(ledger->run, event);
}

/* Member by member, as copying a struct that was just filled stalls the processor. */
PT_INLINE void note_birth(struct birth *birth, const pt_event *event, unsigned span)
{
    birth->task = pt_task_hold(event->task);
    birth->time = event->time;
    birth->cpu = (int16_t)event->cpu;
    birth->span = (uint8_t)span;
    birth->selected = event->selected;
    birth->tail = false;
}

enum ending { FREED, REUSED, STILL_LIVE };

/* Publishes an object, which ends at `time` on `cpu`, and forgets it. */
PT_INLINE void ledger_retire(struct ledger *ledger, struct allocation *allocation,
                             enum ending ending, uint64_t time, int32_t cpu)
{
    struct birth *birth = &allocation->birth;
    struct kmem_object object;
    object.interval =
        (pt_interval){birth->time, time - PT_MIN(birth->time, time), ending == STILL_LIVE};
    object.address = allocation->address;
    object.request = allocation->origin.request;
    object.free_cpu = ending == FREED && cpu >= 0 ? cpu : PT_UNKNOWN;
    object.free_seen = ending == FREED;
    object.doubtful = ledger->any_loss && pt_lost_since(ledger->run, birth->time, PT_ANY_CPU);
    object.alloc_selected = birth->selected;
    object.tail = birth->tail;
    if (ending == REUSED)
        *ledger->frees_not_seen += birth->selected;
    else if (ending == STILL_LIVE)
        *ledger->doubtful += object.doubtful && birth->selected;
    pt_publish(ledger->run, ledger->demand.type, birth->task, birth->cpu, allocation->origin.stack,
               &object.interval);
    pt_task_drop(birth->task);
    birth->task = NULL;
}

#endif
