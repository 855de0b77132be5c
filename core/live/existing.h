/* Makes up the records that the kernel would have written, had it been watching all along. */
#ifndef LIVE_EXISTING_H
#define LIVE_EXISTING_H

#include "live/sampler.h"

/*
 * For a file the kernel, its modules and BPF programs; then every task or only the target's, with
 * their executable maps; and the cgroups if those are sampled. Each record has time zero.
 */
void describe_existing(const struct sampler *sampler, record_consumer *consume, void *context);

/* Appends a record: its header, its body, the name unless NULL, and the descriptor's trailer. */
void put_made_up_record(pt_buffer *out, const struct descriptor *descriptor,
                        struct perf_event_header header, pt_text body, const char *name);

#endif
