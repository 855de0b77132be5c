/* The arithmetic of counting: scaling, the spread of repeated runs, and derived ratios. */
#ifndef LIVE_COUNTS_H
#define LIVE_COUNTS_H

#include "live/events.h"

/* As the kernel gives it. The times are nanoseconds. */
struct reading {
    uint64_t value, enabled, running;
};

/* A running mean and variance. A zeroed one is empty. */
struct series {
    uint64_t count;
    double mean, squares;
};

void series_add(struct series *series, double value);
/* The sample standard deviation, and the standard error of the mean. NAN for fewer than two. */
double series_deviation(const struct series *series);
double series_error(const struct series *series);

/* One event in one place, over one or more runs. */
struct count {
    bool supported;
    struct series value; /* scaled; empty if it never got a counter */
    struct series enabled, running;
};

void count_add(struct count *count, struct reading reading);
/* The share of its time in which it had a counter, from 0 to 100. */
double count_running_percent(const struct count *count);

/* Whether it counts nanoseconds. */
bool is_clock(const struct perf_event_attr *attr);

struct ratio {
    double value;
    const char *unit; /* NULL when there is no ratio */
    int decimals;
    bool is_percent;
};

/* What is derived from one event. `counts` has an entry for each, all from the same place. */
struct ratio derive_ratio(const struct live_events *events, const struct count *counts,
                          size_t event, double elapsed_ns);

#endif
