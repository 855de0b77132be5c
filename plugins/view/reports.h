/*
 * The reports beside the timeline: bundled handlers, and histograms of the events that they read.
 */
#ifndef VIEW_REPORTS_H
#define VIEW_REPORTS_H

#include <ptrace/plugin.h>

enum { HISTOGRAM_COUNT = 3 };

struct reports {
    struct histogram {
        const pt_field *amount;
        pt_result *result;
        bool skips_open;
    } histograms[HISTOGRAM_COUNT];
};

/* Starts those that a recording has the events for. Live, all but sched's must be asked for. */
void reports_start(struct reports *self, pt_run *run);

#endif
