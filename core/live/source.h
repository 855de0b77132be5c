/* The running kernel as a source. It opens exactly the events that handlers subscribe to. */
#ifndef LIVE_SOURCE_H
#define LIVE_SOURCE_H

#include "event/source.h"
#include "live/sampler.h"

/* Both outlive the source. */
struct source *live_source_new(struct target *target, const struct sampling_options *options);

/* The finder that holds the source's formats and probes. */
struct event_finder *live_source_finder(struct source *source);
/*
 * Appends what the handlers have subscribed to, with their stacks, filters and scopes, and adds
 * what else they need to `options`.
 */
void live_source_wanted(struct source *source, struct live_events *events,
                        struct sampling_options *options);

#endif
