/* The events that the kernel numbers alike on every machine. */
#ifndef LIVE_NAMES_GENERIC_H
#define LIVE_NAMES_GENERIC_H

#include "event/perf/names.h"

typedef void generic_visitor(void *context, const struct generic_event *event);

/* Hardware, software and cache events. Their names last for ever. */
void each_generic_event(generic_visitor *visit, void *context);
/* One without a name if there is none. */
struct generic_event generic_event_named(const char *name);
/* Whether this machine counts it. Where the kernel will not say, whether it has a PMU for it. */
bool can_count(uint32_t type, uint64_t config);

#endif
