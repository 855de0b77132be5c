/* Writes counts: in perf's layout, in its separated columns, or as a table in any other format. */
#ifndef CLI_STAT_OUTPUT_H
#define CLI_STAT_OUTPUT_H

#include "live/counting.h"
#include "results/report.h"

enum { TIME_COUNT = 3 };
/* What perf calls the elapsed, user and system times. */
extern const char *const TIME_NAMES[TIME_COUNT];

struct stat_output {
    struct output output;
    const char *separator; /* -x, or NULL */
    bool repeated;
    unsigned times;        /* bit N: show TIME_NAMES[N] among the events, as a table always does */
    struct report *report; /* NULL for text */
    pt_result *table;
    bool has_heading;
};

/* Without a path, text goes to standard error and other formats to standard output. */
bool stat_output_open(struct stat_output *out, const char *path, const char *format,
                      struct error *error);
/* An interval_handler, for a stat_output; it also writes the totals where there is no interval. */
void write_counts(void *context, const struct counting *counting);
void stat_output_close(struct stat_output *out, bool complete, struct error *error);

#endif
