/* `ptrace record`, and each family's `record`, as their files share them. */
#ifndef CLI_RECORD_H
#define CLI_RECORD_H

#include "cli/command.h"
#include "cli/handlers.h"
#include "live/source.h"

/* One -e, and the --filter after it or NULL. */
struct event_request {
    const char *list, *filter;
};

struct record_request {
    const char *family; /* "sched" for `sched record`, or NULL */
    PT_ARRAY(struct event_request) events;
    PT_ARRAY(struct loaded_handler) handlers;
    struct target_options target;
    struct sampling_options sampling;
    const char *path;
    int compression;
    struct keeper *keeper; /* set by record(), if it is to embed symbols */
    bool quiet, no_embed;
};

/* record_options.c */
extern const struct command RECORD_COMMAND;
/* Records for all of a family's commands; with NULL it is plain `record`. Returns the status. */
int record_for_family(const char *family, char **words, struct error *error);

/* record_events.c: appends the events to record, and completes the sampling options. */
bool choose_events(struct record_request *request, struct source *source,
                   struct live_events *events, struct error *error);

/* record.c: returns the workload's status. */
int record(struct record_request *request, struct error *error);

#endif
