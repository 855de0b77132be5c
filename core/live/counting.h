/* Counts events on a target, once or again and again. */
#ifndef LIVE_COUNTING_H
#define LIVE_COUNTING_H

#include "live/counts.h"
#include "live/descriptors.h"

/* What is counted apart. */
struct place {
    int32_t cpu;        /* -1 for all */
    const char *cgroup; /* or NULL */
};

struct counting;
typedef void interval_handler(void *context, const struct counting *counting);

/* Set the first group, and leave the rest zero. */
struct counting {
    struct target_options target;
    struct live_events events;
    bool per_cpu;
    uint64_t interval; /* if set, `on_interval` gets the counts of each, which are then dropped */
    uint64_t interval_limit; /* stop after this many; zero for no limit */
    interval_handler *on_interval;
    void *context;

    PT_ARRAY(struct place) places;
    struct count *counts;                /* for each place, one for each event */
    struct series elapsed, user, system; /* nanoseconds; the last two are a counted command's */
    uint64_t time;                       /* of the last reading, since the start of the run */
    int status;                          /* the command's last that was not zero */
    struct descriptors descriptors;
};

/* Adds one run to the counts. */
bool counting_run(struct counting *counting, struct error *error);
/* Frees the events too. */
void counting_release(struct counting *counting);

#endif
