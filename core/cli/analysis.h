/* `ptrace run`, and the commands that are short for it. */
#ifndef CLI_ANALYSIS_H
#define CLI_ANALYSIS_H

#include "base/input.h"
#include "cli/handlers.h"
#include "cli/live_options.h"
#include "cli/shared_options.h"
#include "live/target.h"
#include "results/report.h"

struct analysis {
    struct option_set shared, target, sampling;
    char **command; /* after "--", or NULL */
    /* -p, -t, -C and -G name a live target, where --pid and the like only select. */
    struct target_options attach;
    PT_ARRAY(struct loaded_handler) handlers;
    struct flame_options flame;
    bool takes_handlers; /* `run`, where a bare word names another */
};

/* Rewrites what was parsed, for a command that stands for other handlers. */
typedef bool analysis_adapter(struct analysis *analysis, struct error *error);

/* Parses the words and runs them. `plugin` is the command's, or NULL for `run`; `adapt` may be
 * NULL. */
void analysis_main(const pt_plugin *plugin, analysis_adapter *adapt, char **words,
                   struct error *error);
/* execute.c */
void execute_analysis(const struct analysis *analysis, struct error *error);

/* For a command's `shares`. */
#define ANALYSIS_OPTIONS                                                                           \
    {                                                                                              \
        SHARED_OPTIONS, TARGET_OPTIONS, SAMPLING_OPTIONS                                           \
    }

/* What --help says of `run`. */
extern const pt_plugin ABOUT_RUN;

/* Fails if the output, which may be NULL, is the file that is being read. */
bool check_not_input(const char *path, const struct input *input, struct error *error);

#endif
