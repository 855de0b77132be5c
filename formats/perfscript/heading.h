/* The line that begins a sample: "comm pid/tid [cpu] time: period event: rest", or part of that. */
#ifndef PERFSCRIPT_HEADING_H
#define PERFSCRIPT_HEADING_H

#include "base/lines.h"

#include <ptrace/event.h>

struct heading {
    uint32_t has; /* PT_HAS_* */
    pt_text comm, event, rest;
    int32_t pid, tid, cpu; /* -1 when absent */
    uint64_t time, period;
};

/* perf prints a newline in a task's name as it is. Joins such a line to the next, in `joined`. */
pt_text mend_heading(struct lines *lines, pt_text line, pt_buffer *joined);

/* One with a time, which is hard to mistake. */
bool parse_timed_heading(pt_text line, struct heading *heading);
/* One without; it needs a thread id, or else an event. */
bool parse_untimed_heading(pt_text line, struct heading *heading);

/* Cuts the sampled address and its names off what follows the event. Empty if there is none. */
pt_text cut_location(pt_text *rest, bool after_payload);

#endif
