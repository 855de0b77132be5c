/* What perf calls an event, and how it describes its configuration. */
#ifndef EVENT_PERF_NAMES_H
#define EVENT_PERF_NAMES_H

#include "event/perf/record.h"

/* The events that the kernel's generic PMUs number. */
struct generic_event {
    const char *name, *alias; /* the alias may be NULL */
    uint32_t type;
    uint64_t config;
};

/* Ended by one without a name. */
extern const struct generic_event generic_events[];

/* Appends the name of a PERF_TYPE_HW_CACHE event: "L1-dcache-load-misses". False if it has none. */
bool put_cache_event_name(pt_buffer *out, uint64_t config);
/* A name for an event that the recording did not name, with its modifiers. */
const char *attr_name(const struct perf_event_attr *attr);
/* "type: 2, size: 128, config: 0x169, ...", like `perf evlist -v`. */
const char *attr_details(const struct perf_event_attr *attr);

#endif
