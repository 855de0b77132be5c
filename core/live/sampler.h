/* Captures samples from a target through one ring buffer for each CPU, as perf records. */
#ifndef LIVE_SAMPLER_H
#define LIVE_SAMPLER_H

#include "live/descriptors.h"

enum call_graph { CALL_GRAPH_NONE, CALL_GRAPH_FP, CALL_GRAPH_DWARF };

/* Zero is the default for each. */
struct sampling_options {
    uint64_t frequency, period; /* -F is for counters; -c for tracepoints too */
    enum call_graph call_graph; /* for every event; one that asks for stacks otherwise gets FP */
    uint32_t stack_bytes;       /* of the user's stack, copied for CALL_GRAPH_DWARF */
    uint64_t ring_bytes;        /* for each CPU; rounded up to a power of two */
    bool cgroups;
    bool for_file; /* so say what a reader cannot see for itself: where the kernel lies */
};

/* Takes whole records, in one piece or, where they wrap around a ring, in two. */
typedef void record_consumer(void *context, pt_text first, pt_text second);

struct sampler {
    struct target *target;
    /* A copy of those given, as they were opened, and last a dummy for the side-band records. */
    struct live_events events;
    struct descriptors descriptors;
    bool sees_all_tasks; /* so its side-band records cover every task too */
    struct sampling_options options;
    PT_ARRAY(struct ring) rings;
    int poll_fd;
};

/* Not so if the kernel counts all the events itself: then there is no address to name. */
static inline bool needs_maps(const struct sampler *sampler)
{
    return sampler->events.count > 1;
}

static inline bool is_dummy(const struct sampler *sampler, const struct descriptor *descriptor)
{
    return descriptor->event == sampler->events.count - 1;
}

/* Samples are timed on CLOCK_MONOTONIC. Call sampler_close() whether or not this succeeds. */
bool sampler_open(struct sampler *sampler, struct target *target, const struct live_events *events,
                  const struct sampling_options *options, struct error *error);
/*
 * Hands over records for the tasks, maps and cgroups that exist already, enables the events, and
 * starts the target. Threads of ptrace's that start later are not hidden from the trace.
 */
bool sampler_start(struct sampler *sampler, record_consumer *consume, void *context,
                   struct error *error);
/* The same, but leaves the target to be started. */
bool sampler_enable(struct sampler *sampler, record_consumer *consume, void *context,
                    struct error *error);
/* Sleeps until a ring is worth draining, or at most `limit_ms`. False once the target is over. */
bool sampler_wait(struct sampler *sampler, int limit_ms);
/* Empties each ring once, which is a round. False if all were empty. */
bool sampler_drain(struct sampler *sampler, record_consumer *consume, void *context);
/* Disables the events, drains the rings, and ends with a LOST_SAMPLES record for each loss. */
void sampler_stop(struct sampler *sampler, record_consumer *consume, void *context);
void sampler_close(struct sampler *sampler);

#endif
