/* Merges the rings of all CPUs and instances in time order. */
#include "base/heap.h"
#include "tracedat/copies.h"
#include "tracedat/stacks.h"

#include <linux/perf_event.h>
#include <stdlib.h>

enum { PROGRESS_EVERY = 1 << 14 };

struct merge {
    struct trace *trace;
    struct sink *sink;
    struct quality *quality;
    struct ring *rings;
    struct heap heap;
    pt_map *copies;
    bool follows_names; /* events tell the names that tasks take */
    uint64_t events;
    struct chain chain;
};

static void give_saved_name(const struct merge *merge, uint64_t tid)
{
    const pt_name *const *name = pt_map_find(merge->trace->names, &tid);
    if (name)
        merge->sink->sideband(merge->sink, &(struct sideband){SIDEBAND_COMM, 0, -1, (int32_t)tid,
                                                              pt_name_text(*name)});
}

static void report_loss(const struct merge *merge, struct loss loss)
{
    *count_of_lost_events(merge->quality) += loss.count;
    if (!loss.count)
        ++*quality_counter(merge->quality, "uncounted_losses",
                           "stretches lack an unknown number of events");
    loss.end = PT_MAX(loss.start, loss.end);
    merge->sink->loss(merge->sink, &loss);
}

/* The ring's current record, after telling of any loss before it. NULL at the end. */
static const struct record *arrive(const struct merge *merge, struct ring *ring)
{
    const struct record *record = ring_peek(ring);
    int32_t cpu = ring->extent->cpu;
    if (PT_UNLIKELY(record && record->after_loss))
        report_loss(merge, (struct loss){cpu, ring->last_time, record->time, record->lost});
    else if (PT_UNLIKELY(!record && ring->losing))
        report_loss(merge, (struct loss){cpu, ring->last_time, merge->trace->source.input.end_time,
                                         ring->lost});
    return record;
}

static bool is_duplicate(const struct merge *merge, const struct ring *ring,
                         const struct kind *kind, const pt_event *event)
{
    if (!(kind->instances & (kind->instances - 1)))
        return false;
    /* Times on different clocks cannot be matched, so the first instance's events stand. */
    const pt_name *clock = merge->trace->instances.items[__builtin_ctzll(kind->instances)].clock;
    return (clock && ring->instance->clock && clock != ring->instance->clock) ||
           is_copy(merge->copies, event, ring->extent->instance);
}

static void deliver(struct merge *merge, const struct ring *ring, const struct record *record)
{
    struct sample sample;
    if (PT_UNLIKELY(!ring_event(ring, record, &sample.event))) {
        ++*quality_counter(merge->quality, "unknown_events",
                           "events have no format, or are too short for it");
        return;
    }
    const struct kind *kind = merge->trace->kinds[record->id];
    kind->type->public.count++;
    merge->events++;
    if (!kind->type->capture.wanted)
        return;
    if (PT_UNLIKELY(is_duplicate(merge, ring, kind, &sample.event))) {
        ++*quality_counter(merge->quality, "duplicate_events",
                           "events were also in another instance, and were used once");
        return;
    }
    sample.pid = -1;
    sample.tid = record->tid;
    sample.mode = PERF_RECORD_MISC_KERNEL;
    sample.chain = (struct words){0};
    sample.extras = NULL;
    sample.stack = NULL;
    if (kind->type->public.has & PT_HAS_STACK)
        join_stacks(ring, &sample, &merge->chain);
    merge->sink->sample(merge->sink, &sample);
    if (PT_UNLIKELY(kind->role == ROLE_FORK) && !merge->follows_names)
        give_saved_name(merge, pt_uint(&sample.event, kind->child));
}

static void show_progress(const struct merge *merge)
{
    const pt_input *input = &merge->trace->source.input;
    merge->sink->progress(merge->sink, merge->heap.items[0].key - input->start_time,
                          input->end_time - input->start_time);
}

static void run_merge(struct merge *merge)
{
    for (uint64_t step = 1; merge->heap.count && !merge->sink->stop; step++) {
        if (step % PROGRESS_EVERY == 0)
            show_progress(merge);
        struct ring *ring = merge->heap.items[0].value;
        const struct record *record = &ring->records.items[ring->next];
        deliver(merge, ring, record);
        ring->last_time = record->time;
        ring->next++;
        record = arrive(merge, ring);
        if (record) {
            merge->heap.items[0].key = record->time;
            heap_settle(&merge->heap);
        } else {
            heap_pop(&merge->heap);
        }
    }
}

static void start_merge(struct merge *merge)
{
    struct trace *trace = merge->trace;
    const struct source *source = &trace->source;
    merge->follows_names = catalog_find(&source->catalog, "task:task_rename") ||
                           catalog_find(&source->catalog, "sched:sched_switch");
    for (size_t i = 0; i < pt_map_count(trace->names); i++)
        give_saved_name(merge, *pt_map_key_at(trace->names, i));
    if (trace->cpus_unknown)
        report_loss(merge, (struct loss){-1, source->input.start_time, source->input.end_time});
    for (size_t i = 0; i < trace->extents.count; i++) {
        struct ring *ring = &merge->rings[i];
        ring_open(ring, trace, &trace->extents.items[i]);
        ring->last_time = source->input.start_time;
        const struct record *record = arrive(merge, ring);
        if (record)
            heap_push(&merge->heap, (struct heap_item){record->time, i, ring});
    }
}

bool stream_trace(struct source *source, struct sink *sink, struct quality *quality,
                  struct error *error)
{
    (void)error;
    struct trace *trace = (struct trace *)source;
    struct merge merge = {trace, sink, quality, pt_alloc(trace->extents.count, sizeof(struct ring)),
                          .copies = copies_new()};
    start_merge(&merge);
    run_merge(&merge);
    *count_of_events(quality) += merge.events;
    if (mapped_file_shrank())
        error_set(&source->damage, STATUS_DAMAGED,
                  "damaged: it was cut short while it was being read");
    for (size_t i = 0; i < trace->extents.count; i++)
        ring_close(&merge.rings[i]);
    free(merge.rings);
    free(merge.heap.items);
    pt_map_free(merge.copies);
    return true;
}
