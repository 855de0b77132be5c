/* Turns what a machine of the other byte order wrote into ours, in place. Payloads stay as they
 * are. */
#ifndef PERFDATA_SWAP_H
#define PERFDATA_SWAP_H

#include "event/perf/layout.h"

struct perf_event_header swapped_header(struct perf_event_header header);
void swap_attr(struct perf_event_attr *attr);
/* Whole records, whose headers are in our order already. */
void swap_records(uint8_t *records, size_t size, const struct layouts *layouts);

#endif
