/* All the results of a run, on their way to one writer. */
#ifndef RESULTS_REPORT_H
#define RESULTS_REPORT_H

#include "base/output.h"
#include "base/quality.h"

#include <ptrace/count.h>
#include <ptrace/stack.h>

/* An output format; see results/writer.h. */
struct writer_format;

/* Names what results hold unnamed until it is shown. */
struct result_namer {
    pt_frames (*frames)(void *context, const pt_stack *stack);
    const pt_frame *(*kernel_frame)(void *context, uint64_t address);
    void *context;
};

/* How a flame graph is drawn. */
struct flame_options {
    const char *title; /* NULL for the result's own */
    size_t width;      /* this and `min_width` are in pixels */
    double min_width;
    bool inverted, reverse;
};

#define USUAL_FLAME ((struct flame_options){.width = 1200, .min_width = 0.1})

struct report_options {
    const struct writer_format *format;
    const char *sort; /* --sort, or NULL */
    int64_t top;      /* --top, where zero means all rows; -1 when not given */
    struct flame_options flame;
};

struct report;

struct report *report_new(const struct report_options *options, struct output *output,
                          struct result_namer namer);
void report_free(struct report *report);

/*
 * `handler` is what the table's name is prefixed with, or NULL. A faulty spec sets the error, and
 * still gives a result that is safe to add to.
 */
pt_result *report_add(struct report *report, const char *handler, const pt_result_spec *spec,
                      struct error *error);
/* Checks the options against the results, once the handlers have started. */
bool report_check(struct report *report, struct error *error);
/* Gives `each` the rows that a result holds, in its own order, and empties it. */
void result_hand_over(pt_result *result, pt_row_handler *each, void *state, uint64_t time);
/* Fails if the format would have nothing to show of these results. */
bool report_check_format(const struct report *report, struct error *error);
/* Writes every result, and then the counters. */
void report_write(struct report *report, const struct quality *quality);

#endif
