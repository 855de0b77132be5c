/* The options that say what to trace on the running kernel, and how. */
#ifndef CLI_LIVE_OPTIONS_H
#define CLI_LIVE_OPTIONS_H

#include "cli/arguments.h"
#include "live/sampler.h"

/* -a and --duration; with the shared -p, -t, -C and -G they make a target. */
extern const pt_option TARGET_OPTIONS[];
/* -F, -c, -g, --call-graph, -m and --all-cgroups. */
extern const pt_option SAMPLING_OPTIONS[];

bool read_sampling_options(const struct option_set *set, struct sampling_options *options,
                           struct error *error);

#endif
