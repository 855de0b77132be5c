/* The ring buffer that all of one CPU's events share. */
#ifndef LIVE_RING_H
#define LIVE_RING_H

#include "live/sampler.h"

struct ring {
    int fd; /* of the event that owns it */
    struct perf_event_mmap_page *control;
    size_t size;
};

/* False, with errno set, if it cannot be mapped. */
bool ring_map(struct ring *ring, int fd, size_t size);
void ring_unmap(struct ring *ring);
/* False if it was empty. */
bool ring_drain(struct ring *ring, record_consumer *consume, void *context);

#endif
