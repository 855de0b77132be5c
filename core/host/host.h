/* Runs handlers over a source, in one pass, and writes their results. */
#ifndef HOST_HOST_H
#define HOST_HOST_H

#include "event/source.h"
#include "host/selection.h"
#include "results/report.h"
#include "symbols/symbols.h"

#include <ptrace/plugin.h>

/* A plugin, and the value of each of its options. */
struct handler {
    const pt_plugin *plugin;
    const pt_value *options;
};

/* What passes from one input to the next, for a plugin that `compares`. The caller owns it. */
struct comparison {
    void *state;
    bool started, has_baseline;
    struct quality quality; /* of the baseline, which counts in the report too */
};

struct job {
    const struct handler *handlers;
    size_t handler_count;
    const char *const *events; /* -e: the patterns that "*" stands for */
    size_t event_count;
    struct selection_options selection;
    struct symbol_options symbols;
    const char *arch; /* of an input that names none; or NULL */
    struct report_options report;
    struct comparison *comparison; /* NULL for a job of one input */
};

/* True once the results are written, also if `source->damage` says that they cover only part. */
bool run_job(const struct job *job, struct source *source, struct output *output,
             struct error *error);

/* The same, but writes neither results nor warnings about them. */
bool run_job_silently(const struct job *job, struct source *source, struct error *error);

/* Runs a comparison's plugin over its first input, and writes nothing. */
bool run_baseline(const struct job *job, struct source *source, struct error *error);

/* Only starts the handlers, which leaves what they want in the source's catalog. */
bool plan_job(const struct job *job, struct source *source, struct error *error);

/* Loads a shared object's plugin, for good. NULL on error. */
const pt_plugin *load_plugin(const char *path, struct error *error);

/* Reads an option's value from text. */
bool parse_option_value(const pt_option *option, const char *text, pt_value *value,
                        struct error *error);

/* What every derived event has, before its own fields. */
enum { INTERVAL_FIELD_COUNT = 3 };
extern const pt_field INTERVAL_FIELDS[INTERVAL_FIELD_COUNT];

#endif
