#include "event/perf/block.h"

#include "base/input.h"
#include "base/memory.h"
#include "base/spill.h"
#include "event/perf/decode.h"

#include <stdlib.h>

enum { PREFETCH_DISTANCE = 1024, TYPICAL_RECORD_SIZE = 64 };

struct indexer {
    const struct layouts *layouts;
    struct tally *tally; /* NULL when the block has been counted before */
    struct block *block;
    size_t capacity;
    uint64_t time; /* of the record before */
};

static inline void add_entry(struct indexer *indexer, size_t offset, uint32_t layout)
{
    struct block *block = indexer->block;
    if (PT_UNLIKELY(block->count == indexer->capacity)) {
        indexer->capacity *= 2;
        block->entries = resize(block->entries, indexer->capacity * sizeof *block->entries);
    }
    block->entries[block->count++] = (struct entry){indexer->time, (uint32_t)offset, layout};
}

static inline void count_sample(struct tally *tally, const struct layout *layout,
                                const pt_event *event)
{
    tally->samples.items[layout->index]++;
    if (!event->time)
        return;
    tally->cpu_time[event->cpu + 1] = event->time;
    tally->late_samples += event->time < tally->safe_time;
    tally->last_time = PT_MAX(tally->last_time, event->time);
    if (PT_UNLIKELY(event->time < tally->first_time || !tally->first_time))
        tally->first_time = event->time;
}

PT_INLINE const char *index_sample(struct indexer *indexer, const uint8_t *record, size_t size)
{
    const struct layout *layout = layout_of_sample(indexer->layouts, record, size);
    if (PT_UNLIKELY(!layout)) {
        if (indexer->tally)
            indexer->tally->unknown_samples++;
        return NULL;
    }
    struct sample sample;
    struct sample_extras extras;
    const char *fault = decode_sample(layout, record, size, &sample, &extras);
    if (PT_UNLIKELY(fault))
        return fault;
    if (layout->time)
        indexer->time =
            PT_UNLIKELY(layout->off_cpu) && !sample.event.time ? UINT64_MAX - 1 : sample.event.time;
    if (indexer->tally)
        count_sample(indexer->tally, layout, &sample.event);
    if (!layout->type->capture.wanted && !layout->reads_group)
        return NULL;
    add_entry(indexer, (size_t)(record - indexer->block->data), layout->index);
    if (PT_UNLIKELY(chain_is_deferred(sample.chain)) && indexer->tally)
        await_chain(&indexer->tally->awaited, sample.chain, indexer->time);
    return NULL;
}

/* The kernel writes LOST when the buffer has room again, so the loss began at its last record. */
static void count_loss(struct indexer *indexer, const struct layout *layout, const uint8_t *record)
{
    struct cursor body = record_body(record);
    cursor_u64(&body); /* the event's id */
    struct loss loss = {.cpu = trailer_cpu(layout, record), .count = cursor_u64(&body)};
    loss.end = trailer_time(layout, record, indexer->time);
    uint64_t before = loss.cpu < 0 ? 0 : indexer->tally->cpu_time[loss.cpu + 1];
    loss.start = PT_MIN(before ? before : indexer->time, loss.end);
    indexer->tally->lost += loss.count;
    *PT_PUSH(indexer->block->losses) = loss;
}

static void count_other(struct indexer *indexer, const struct layout *layout, const uint8_t *record)
{
    struct tally *tally = indexer->tally;
    struct perf_event_header header = record_header(record);
    struct cursor body = record_body(record);
    if (header.type == PERF_RECORD_LOST) {
        count_loss(indexer, layout, record);
    } else if (header.type == PERF_RECORD_LOST_SAMPLES) {
        tally->lost_samples += header.misc & MISC_LOST_BY_BPF_FILTER ? 0 : cursor_u64(&body);
    } else if (header.type == RECORD_FINISHED_ROUND && !tally->without_rounds) {
        /* Each buffer has been read since the round before ended, so nothing older is to come. */
        tally->safe_time = tally->round_end;
        tally->round_end = tally->last_time;
    }
}

static void index_deferred_chain(struct indexer *indexer, const struct layout *layout,
                                 const uint8_t *record)
{
    size_t offset = (size_t)(record - indexer->block->data);
    indexer->time = trailer_time(layout, record, indexer->time);
    add_entry(indexer, offset, NO_LAYOUT);
    if (!indexer->tally)
        return;
    note_chain_arrived(&indexer->tally->awaited, record, indexer->time);
    *PT_PUSH(indexer->block->deferred_chains) = (uint32_t)offset;
}

static const char *index_other(struct indexer *indexer, const uint8_t *record,
                               struct perf_event_header header)
{
    const struct layout *layout = layout_of_sideband(indexer->layouts, record, header.size);
    if (header.type == RECORD_DEFERRED_CALLCHAIN) {
        index_deferred_chain(indexer, layout, record);
        return NULL;
    }
    if (!is_sideband(header.type)) {
        if (indexer->tally)
            count_other(indexer, layout, record);
        return NULL;
    }
    struct sideband change;
    const char *fault = decode_sideband(layout, record, &change);
    if (fault)
        return fault;
    indexer->time = trailer_time(layout, record, indexer->time);
    add_entry(indexer, (size_t)(record - indexer->block->data), NO_LAYOUT);
    return NULL;
}

static const char *index_records(struct indexer *indexer, size_t enough)
{
    struct block *block = indexer->block;
    const uint8_t *at = block->data, *end = at + block->size;
    const uint8_t *stop = at + PT_MIN(enough, block->size);
    const char *fault = NULL;
    while (at < stop && end - at >= RECORD_HEADER_SIZE) {
        __builtin_prefetch((const void *)((uintptr_t)at + PREFETCH_DISTANCE));
        __builtin_prefetch((const void *)((uintptr_t)at + PREFETCH_DISTANCE + 64));
        struct perf_event_header header = record_header(at);
        if (PT_UNLIKELY(header.type != PERF_RECORD_SAMPLE || header.size < RECORD_HEADER_SIZE) &&
            ((fault = record_header_fault(header)) || record_is_control(header.type)))
            break;
        if (PT_UNLIKELY(header.size > end - at))
            break;
        fault = header.type == PERF_RECORD_SAMPLE ? index_sample(indexer, at, header.size)
                                                  : index_other(indexer, at, header);
        if (PT_UNLIKELY(fault))
            break;
        at += header.size;
    }
    block->size = (size_t)(at - block->data);
    return fault;
}

static const char *build_index(struct indexer *indexer, size_t enough)
{
    struct block *block = indexer->block;
    indexer->time = block->time_before;
    indexer->capacity = PT_MIN(enough, block->size) / TYPICAL_RECORD_SIZE + 1;
    block->entries = resize(NULL, indexer->capacity * sizeof *block->entries);
    block->count = 0;
    const char *fault = index_records(indexer, enough);
    /* Control records can cut a file into many tiny blocks, which may all wait their turn. */
    if (block->count < indexer->capacity / 8)
        block->entries = resize(block->entries, block->count * sizeof *block->entries);
    sort_entries(block->entries, block->count);
    block->first_time = block->count ? block->entries[0].time : 0;
    return fault;
}

const char *block_index(struct block *block, const struct layouts *layouts, struct tally *tally,
                        bool whole)
{
    while (tally->samples.count < layouts->all.count)
        (void)PT_PUSH(tally->samples);
    struct indexer indexer = {layouts, tally, block};
    block->time_before = tally->previous_time;
    const char *fault = build_index(&indexer, whole ? SIZE_MAX : BLOCK_SIZE);
    tally->previous_time = indexer.time;
    block->safe_time = time_with_whole_chains(&tally->awaited, tally->safe_time, block->size);
    return fault;
}

void block_sleep(struct block *block)
{
    free(block->entries);
    block->entries = NULL;
}

void block_wake(struct block *block, const struct layouts *layouts)
{
    build_index(&(struct indexer){layouts, NULL, block}, SIZE_MAX);
}

void block_free(struct block *block)
{
    if (block->spilled)
        spill_drop(block->data, block->size);
    if (!block->memory && block->size)
        release_mapped(block->data, block->size);
    free(block->memory);
    free(block->entries);
    free(block->losses.items);
    free(block->deferred_chains.items);
    free(block);
}

void tally_release(struct tally *tally)
{
    free(tally->samples.items);
    pt_map_free(tally->awaited.by_cookie);
}

void tally_publish(const struct tally *tally, const struct layouts *layouts, struct source *source,
                   struct quality *quality)
{
    uint64_t total = tally->unknown_samples;
    for (size_t i = 0; i < tally->samples.count; i++) {
        layouts->all.items[i]->type->public.count += tally->samples.items[i];
        total += tally->samples.items[i];
    }
    source->input.start_time = tally->first_time;
    source->input.end_time = tally->last_time;
    *count_of_events(quality) += total;
    *count_of_lost_events(quality) += PT_MAX(tally->lost, tally->lost_samples);
    if (tally->unknown_samples)
        *quality_counter(quality, "unknown_events", "samples belong to no declared event") +=
            tally->unknown_samples;
    if (tally->late_samples)
        *quality_counter(quality, "late_events",
                         "events came later than the recording's round markers promised") +=
            tally->late_samples;
}
