/* Named counters for all that a run drops, doubts or cannot name. */
#ifndef BASE_QUALITY_H
#define BASE_QUALITY_H

#include <ptrace/base.h>

struct counter {
    const char *name;    /* in JSON: "lost_events" */
    const char *meaning; /* in text, after the number: "events were lost by the kernel" */
    uint64_t value;
};

/* A zeroed one is empty. The first counter is `events`, which is no fault; nor is one whose meaning
 * is "". */
struct quality {
    PT_ARRAY(struct counter *) counters;
};

/* The counter of that name, added if it is new. Its address does not change. */
uint64_t *quality_counter(struct quality *quality, const char *name, const char *meaning);
void quality_add(struct quality *quality, const struct quality *more);
void quality_release(struct quality *quality);

/* The counters that every run has. */
uint64_t *count_of_events(struct quality *quality);
uint64_t *count_of_lost_events(struct quality *quality);
uint64_t *count_of_discarded_intervals(struct quality *quality);

#endif
