/* The features of a recording that is made on this machine. */
#ifndef RECORD_DESCRIBE_H
#define RECORD_DESCRIBE_H

#include "live/sampler.h"
#include "perfdata/layout.h"
#include "perfdata/put.h"

/* The section of each feature; an empty one is absent. */
struct features {
    pt_buffer sections[FEATURE_BITS];
};

/* The events: their names, groups and formats. */
void describe_events(struct features *features, const struct sampler *sampler);
/* The machine, its clock, its kernel's build ids, and ptrace's command line. */
void describe_machine(struct features *features);

/* Appends the ids of one event's descriptors. */
void put_event_ids(pt_buffer *out, const struct sampler *sampler, size_t event);

#endif
