/* Decodes one record. Each function says why it cannot, or returns NULL. */
#ifndef EVENT_PERF_DECODE_H
#define EVENT_PERF_DECODE_H

#include "event/perf/layout.h"
#include "event/source.h"

/* Reads the parts that follow the fixed ones, for a layout with `has_extras`. */
void decode_extras(const struct layout *layout, const uint8_t *record, struct cursor *rest,
                   struct sample *sample, struct sample_extras *extras);

static inline struct words decode_words(struct cursor *cursor, uint64_t count)
{
    const uint8_t *data = cursor_take_array(cursor, count, sizeof(uint64_t));
    return (struct words){data, data ? count : 0};
}

PT_INLINE void decode_chain_and_payload(const struct layout *layout, struct cursor *rest,
                                        struct sample *sample)
{
    if (layout->has_chain)
        sample->chain = decode_words(rest, cursor_u64(rest));
    if (layout->has_payload) {
        sample->event.payload_size = cursor_u32(rest);
        sample->event.payload = cursor_take(rest, sample->event.payload_size);
    }
}

PT_INLINE void decode_fixed(const struct layout *layout, const uint8_t *record,
                            struct sample *sample)
{
    pt_event *event = &sample->event;
    event->time = layout->time ? load_u64(record + layout->time) : 0;
    event->period = layout->period ? load_u64(record + layout->period) : layout->fixed_period;
    event->ip = layout->ip ? load_u64(record + layout->ip) : 0;
    event->cpu = layout->cpu ? (int32_t)load_u32(record + layout->cpu) : -1;
    sample->pid = layout->tid ? (int32_t)load_u32(record + layout->tid) : -1;
    sample->tid = layout->tid ? (int32_t)load_u32(record + layout->tid + 4) : -1;
}

/* The same and the payload, for a layout that `is_usual`. False if the sample is not sound. */
PT_INLINE bool decode_usual(const struct layout *layout, const uint8_t *record, size_t size,
                            struct sample *sample)
{
    if (PT_UNLIKELY(size < USUAL_PAYLOAD))
        return false;
    const uint8_t *ip = record + layout->ip;
    uint32_t cpu = load_u32(record + USUAL_CPU),
             payload_size = load_u32(record + USUAL_PAYLOAD - 4);
    sample->event.type = &layout->type->public;
    sample->event.time = load_u64(ip + 16);
    sample->event.period = load_u64(record + USUAL_PERIOD);
    sample->event.ip = load_u64(ip);
    sample->event.payload = record + USUAL_PAYLOAD;
    sample->event.payload_size = payload_size;
    sample->event.cpu = (int32_t)cpu;
    sample->pid = (int32_t)load_u32(ip + 8);
    sample->tid = (int32_t)load_u32(ip + 12);
    sample->mode = record_header(record).misc & PERF_RECORD_MISC_CPUMODE_MASK;
    sample->chain = (struct words){0};
    sample->extras = NULL;
    sample->stack = NULL;
    return payload_size <= size - USUAL_PAYLOAD && payload_size >= layout->min_payload &&
           cpu < PT_MAX_CPUS;
}

/* Always inlined, so that a caller that only checks a record pays for nothing else. */
PT_INLINE const char *decode_sample(const struct layout *layout, const uint8_t *record, size_t size,
                                    struct sample *sample, struct sample_extras *extras)
{
    if (layout->is_usual && decode_usual(layout, record, size, sample))
        return NULL;
    if (PT_UNLIKELY(size < layout->fixed_size))
        return "a sample is shorter than the parts that its event records";
    pt_event *event = &sample->event;
    event->type = &layout->type->public;
    event->payload = NULL;
    event->payload_size = 0;
    decode_fixed(layout, record, sample);
    sample->mode = record_header(record).misc & PERF_RECORD_MISC_CPUMODE_MASK;
    sample->chain = (struct words){0};
    sample->extras = NULL;
    sample->stack = NULL;

    struct cursor rest = {record + layout->fixed_size, size - layout->fixed_size};
    if (PT_UNLIKELY(layout->has_extras)) {
        /* Copies, so that the usual path can keep its own in registers. */
        struct cursor full_rest = rest;
        struct sample full = *sample;
        decode_extras(layout, record, &full_rest, &full, extras);
        rest = full_rest;
        *sample = full;
    } else {
        decode_chain_and_payload(layout, &rest, sample);
    }
    if (PT_UNLIKELY(rest.overrun))
        return "a part of a sample runs past the end of its record";
    if (PT_UNLIKELY(event->payload_size < layout->min_payload))
        return "a sample's payload is shorter than its tracepoint's format";
    if (PT_UNLIKELY((uint32_t)event->cpu + 1 > PT_MAX_CPUS))
        return "a sample's CPU number is past the limit of 8191";
    return NULL;
}

/* Whether decode_sideband() makes anything of this type of record. */
bool is_sideband(uint32_t type);
const char *decode_sideband(const struct layout *layout, const uint8_t *record,
                            struct sideband *change);

/* The time and CPU at the end of a record that is no sample: `otherwise` and -1 if absent. */
uint64_t trailer_time(const struct layout *layout, const uint8_t *record, uint64_t otherwise);
int32_t trailer_cpu(const struct layout *layout, const uint8_t *record);

#endif
