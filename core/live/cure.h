/* Turns the kernel's refusals into messages that name the cure. */
#ifndef LIVE_CURE_H
#define LIVE_CURE_H

#include "live/events.h"

/* perf_event_open() failed with `number`, for a thread or, with a `tid` of -1, a whole CPU. */
void explain_open_failure(struct error *error, int number, const struct live_event *event,
                          int32_t tid);
/* A ring buffer of this many bytes for each of `cpus` could not be mapped. */
void explain_map_failure(struct error *error, int number, size_t bytes, size_t cpus);
/* Whether the failure means only that this machine cannot count the event. */
bool means_unsupported(int number, const struct live_event *event);

#endif
