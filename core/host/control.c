/* How a handler warns, fails and stops. */
#include "host/session.h"

void pt_warn(pt_run *run, const char *format, ...)
{
    if (run->session->output->is_terminal)
        output_flush(run->session->output);
    va_list arguments;
    va_start(arguments, format);
    vwarning(format, arguments);
    va_end(arguments);
}

/* Stopping every run keeps further events from handlers that may be half set up. */
static void stop_all(struct session *session)
{
    session->sink.stop = session->choosy = true;
    for (size_t i = 0; i < session->runs.count; i++)
        session->runs.items[i]->stopped = true;
}

void pt_fail(pt_run *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_vset(run->session->error, STATUS_FAILED, format, arguments);
    va_end(arguments);
    stop_all(run->session);
}

void pt_fail_usage(pt_run *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_vset(run->session->error, STATUS_USAGE, format, arguments);
    va_end(arguments);
    stop_all(run->session);
}

bool pt_failed(pt_run *run)
{
    return session_failed(run->session);
}

void pt_stop(pt_run *run)
{
    struct session *session = run->session;
    if (!run->stopped)
        run->stopped_at = session->timeline.now;
    run->stopped = session->choosy = true;
    for (size_t i = 0; i < session->runs.count; i++)
        if (session->runs.items[i]->named && !session->runs.items[i]->stopped)
            return;
    session->sink.stop = true;
}
