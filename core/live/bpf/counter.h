/*
 * Counts events inside the kernel. Each aggregate gets a BPF program, and all share one map. The
 * sampler still runs beside them, for the side band and the notes.
 */
#ifndef LIVE_BPF_COUNTER_H
#define LIVE_BPF_COUNTER_H

#include "base/quality.h"
#include "event/aggregate.h"
#include "live/sampler.h"

struct kernel_counter;

/* `events` has one for each aggregate. NULL, with the reason, if the kernel cannot count them. */
struct kernel_counter *kernel_counter_new(const struct aggregation *aggregation,
                                          const struct live_event *events, struct target *target,
                                          struct error *refusal);
/* If so, the sampler must open note_event(). */
bool kernel_counter_needs_notes(const struct kernel_counter *counter);
struct live_event note_event(void);

/* The sampler is enabled. Intervals are counted from `origin`, on the monotonic clock. */
bool kernel_counter_start(struct kernel_counter *counter, const struct sampler *sampler,
                          uint64_t origin, struct error *error);
void kernel_counter_stop(struct kernel_counter *counter);
/* As source_ops.collect. */
void kernel_counter_collect(struct kernel_counter *counter, uint64_t origin, uint64_t until,
                            struct quality *quality, struct error *error);
void kernel_counter_free(struct kernel_counter *counter);

#endif
