/* Where the parts of each event's records lie, worked out once from its perf_event_attr. */
#ifndef EVENT_PERF_LAYOUT_H
#define EVENT_PERF_LAYOUT_H

#include "event/catalog.h"
#include "event/perf/record.h"

/* Nearly every tracepoint without a stack is sampled with ip, tid and time in a row, and these. */
enum { USUAL_CPU = 40, USUAL_PERIOD = 48, USUAL_PAYLOAD = 60 };

struct layout {
    struct event_type *type;
    uint32_t index, min_payload;
    bool is_usual; /* it has those parts and no others, and none of the traits below */
    /* Offsets from the start of a sample; zero for a part that is absent. */
    uint8_t id, ip, tid, time, addr, stream_id, cpu, period;
    uint8_t fixed_size; /* where the parts of varying size begin */
    /* Offsets back from the end of any other record, likewise. */
    uint8_t trailer_id, trailer_time, trailer_cpu, trailer_size;
    bool has_chain, has_payload;
    bool has_extras;  /* more than those two follows, or precedes them and is not in pt_event */
    bool shares_type; /* another layout records the same tracepoint */
    bool reads_group; /* its samples stand for every counter that they read */
    bool off_cpu;
    uint64_t fixed_period;
    struct perf_event_attr attr;
};

/* A zeroed set is empty. */
struct layouts {
    PT_ARRAY(struct layout *) all;
    pt_map *by_id;
    /* The kernel numbers events in order, so a short table nearly always holds them all. */
    uint64_t first_id;
    PT_ARRAY(const struct layout *) by_near_id;
};

struct layout *layouts_add(struct layouts *layouts, const struct perf_event_attr *attr,
                           struct event_type *type);
void layouts_add_id(struct layouts *layouts, const struct layout *layout, uint64_t id);
/* Whether a new layout's samples can be told from the others'. */
bool layouts_check(const struct layouts *layouts, const struct layout *layout, struct error *error);
void layouts_release(struct layouts *layouts);

/* NULL for an id that was never declared. */
static inline const struct layout *layout_by_id(const struct layouts *layouts, uint64_t id)
{
    if (id - layouts->first_id < layouts->by_near_id.count)
        return layouts->by_near_id.items[id - layouts->first_id];
    const struct layout **entry = layouts->by_id ? pt_map_find(layouts->by_id, &id) : NULL;
    return entry ? *entry : NULL;
}

/* NULL when it is unknown. */
static inline const struct layout *layout_of_sample(const struct layouts *layouts,
                                                    const uint8_t *record, size_t size)
{
    if (layouts->all.count <= 1)
        return layouts->all.count ? layouts->all.items[0] : NULL;
    size_t at = layouts->all.items[0]->id;
    return size >= at + 8 ? layout_by_id(layouts, load_u64(record + at)) : NULL;
}

/* The layout of a record that is no sample. Those that perf makes up belong to the first. */
const struct layout *layout_of_sideband(const struct layouts *layouts, const uint8_t *record,
                                        size_t size) __attribute__((returns_nonnull));

#endif
