/* The features of a recording that is made on this machine. */
#ifndef PERFDATA_DESCRIBE_H
#define PERFDATA_DESCRIBE_H

#include "base/text.h"
#include "live/sampler.h"
#include "perfdata/layout.h"

#include <ptrace/input.h>

/* The section of each feature; an empty one is absent. */
struct features {
    pt_buffer sections[FEATURE_BITS];
};

/* The events: their names, groups and formats. */
void describe_events(struct features *features, const struct sampler *sampler);
/* The machine, its clock, its kernel's build ids, and ptrace's command line. */
void describe_machine(struct features *features);

/* Appends an entry of the list of build ids, unless the id is unknown. */
void put_build_id(pt_buffer *out, const char *path, unsigned mode, pt_build_id id);

/* Appends the ids of one event's descriptors. */
void put_event_ids(pt_buffer *out, const struct sampler *sampler, size_t event);

static inline void put_u32(pt_buffer *out, size_t value)
{
    uint32_t narrow = (uint32_t)value;
    pt_put(out, BYTES_OF(narrow));
}

static inline void put_u64(pt_buffer *out, uint64_t value)
{
    pt_put(out, BYTES_OF(value));
}

#endif
