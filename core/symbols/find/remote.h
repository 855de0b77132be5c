/* Fetches files by build id from the servers in DEBUGINFOD_URLS. Without it, nothing is loaded. */
#ifndef SYMBOLS_REMOTE_H
#define SYMBOLS_REMOTE_H

#include <ptrace/input.h>

/* A zeroed one is ready. */
struct remote {
    void *library;
    struct debuginfod_client *client;
    bool started;
    unsigned failures; /* in a row, and not for want of the file */
};

enum remote_file { REMOTE_EXECUTABLE, REMOTE_DEBUG_FILE, REMOTE_SOURCE };

/* The interned path of a local copy, or NULL. `source` is the path of a REMOTE_SOURCE. */
const char *remote_fetch(struct remote *remote, enum remote_file kind, const pt_build_id *id,
                         const char *source);
void remote_release(struct remote *remote);

#endif
