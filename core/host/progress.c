/* Shows a terminal how far a long run has come. */
#include "base/clock.h"
#include "host/session.h"

#include <stdlib.h>
#include <unistd.h>

enum { QUIET_MS = 500, UPDATE_MS = 100 };

void progress_start(struct progress *progress)
{
    *progress = (struct progress){isatty(STDERR_FILENO), monotonic_ns() + QUIET_MS * NS_PER_MS};
}

void progress_show(struct sink *sink, uint64_t done, uint64_t total)
{
    struct session *session = session_of(sink);
    if (!session->progress.enabled || monotonic_ns() < session->progress.due)
        return;
    session->progress.due = monotonic_ns() + UPDATE_MS * NS_PER_MS;
    pt_buffer line = {0};
    pt_put_string(&line, "ptrace: read ");
    pt_put_bytes(&line, (int64_t)done);
    if (total) {
        pt_put_string(&line, " of ");
        pt_put_bytes(&line, (int64_t)total);
        pt_put_format(&line, " (%.0f%%)", 100.0 * (double)done / (double)total);
    }
    show_status(pt_buffer_string(&line));
    free(line.data);
}
