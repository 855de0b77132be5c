/* Decides what each event's samples hold, and how much room they get. */
#ifndef LIVE_SAMPLING_H
#define LIVE_SAMPLING_H

#include "live/sampler.h"

/* Fills the sampler's own list of events from those given. */
bool plan_sampling(struct sampler *sampler, const struct live_events *events,
                   const struct sampling_options *options, struct error *error);
size_t ring_size_for(const struct sampler *sampler, const struct sampling_options *options);

#endif
