/* The command that a live run starts. It is forked first, and waits until its events are open. */
#ifndef LIVE_WORKLOAD_H
#define LIVE_WORKLOAD_H

#include "base/error.h"

#include <sys/resource.h>

/* A zeroed one is none. */
struct workload {
    int32_t pid;
    const char *name;
    int gate;  /* lets it go, and brings back the error of a failed exec; -1 once it has gone */
    int pidfd; /* readable once it has ended; -1 on a kernel that has none */
    bool ended;
    int status; /* as a shell has it, once it has ended: 128 plus the number of a fatal signal */
    struct rusage usage;
};

/* With `keep_stdout`, the command's standard output goes to standard error. */
bool workload_prepare(struct workload *workload, char *const *command, bool keep_stdout,
                      struct error *error);
/* Returns once it has been executed. If it cannot be, its status is 126 or 127. */
bool workload_start(struct workload *workload, struct error *error);
bool workload_has_ended(struct workload *workload);
/* Ends it if it still runs, which then counts as success. */
void workload_finish(struct workload *workload);

#endif
