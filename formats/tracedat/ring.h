/* Reads one extent: its chunks, their pages, and the records of those. */
#ifndef TRACEDAT_RING_H
#define TRACEDAT_RING_H

#include "tracedat/trace.h"

/* How far a stack may be from its event, as interrupts put their own between the two. */
enum { LOOKAHEAD = 64 };

/* The fields that every event starts with. */
enum { COMMON_FLAGS = 2, COMMON_PID = 4, COMMON_SIZE = 8 };

struct record {
    uint64_t time;
    uint64_t lost;        /* how many events were dropped just before it; zero when unknown */
    uint32_t start, size; /* of its payload, in the ring's `bytes` */
    int32_t tid;
    uint16_t id;
    bool after_loss;
};

struct ring {
    struct trace *trace;
    const struct extent *extent;
    const struct instance *instance;
    struct kbuffer *parser;
    struct cursor file, pages; /* what is left of the extent, and of the current chunk */
    const uint8_t *released;   /* the file's memory up to here has been let go */
    uint64_t offset;           /* of the current page, or of its chunk */
    uint32_t chunks_left;
    pt_buffer chunk, bytes;
    PT_ARRAY(struct record) records;
    size_t next;   /* the current record */
    size_t memory; /* its share of the trace's `ring_memory` */
    bool ended;    /* there are no more pages */
    bool losing;   /* events are missing after the last record */
    uint64_t lost;
    uint64_t last_time; /* for its user */
};

void ring_open(struct ring *ring, struct trace *trace, const struct extent *extent);
void ring_close(struct ring *ring);
void ring_refill(struct ring *ring);

/* The current record, followed by some more; NULL at the end. Good until the next call. */
static inline const struct record *ring_peek(struct ring *ring)
{
    if (PT_UNLIKELY(ring->records.count - ring->next < LOOKAHEAD) && !ring->ended)
        ring_refill(ring);
    return ring->next < ring->records.count ? &ring->records.items[ring->next] : NULL;
}

static inline const uint8_t *ring_payload(const struct ring *ring, const struct record *record)
{
    return (const uint8_t *)ring->bytes.data + record->start;
}

/* The record as an event of its type, for reading fields. False if it cannot be one. */
static inline bool ring_event(const struct ring *ring, const struct record *record, pt_event *event)
{
    const struct kind *kind = ring->trace->kinds[record->id];
    if (!kind || !kind->type || record->size < kind->type->min_payload)
        return false;
    *event = (pt_event){.type = &kind->type->public,
                        .time = record->time,
                        .period = 1,
                        .payload = ring_payload(ring, record),
                        .payload_size = record->size,
                        .cpu = ring->extent->cpu};
    return true;
}

#endif
