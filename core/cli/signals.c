#include "cli/signals.h"

#include "base/clock.h"
#include "live/target.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <unistd.h>

enum { REPEAT_MS = 100 };

static _Atomic(const char *) unfinished_file;

static void die_cleanly(int number)
{
    const char *path = unfinished_file;
    if (path)
        unlink(path);
    signal(number, SIG_DFL);
    raise(number);
}

static void do_nothing(int number)
{
    (void)number;
}

/* `timeout` and a terminal may each deliver one signal twice, so only a later one is fatal. */
static void stop_in_order(int number)
{
    static _Atomic uint64_t first_time;
    if (!targets_interrupted())
        first_time = monotonic_ns();
    else if (monotonic_ns() - first_time > REPEAT_MS * NS_PER_MS)
        die_cleanly(number);
    interrupt_targets();
}

void stop_targets_on_signal(void)
{
    /* A shell starts background jobs with SIGINT ignored, and scripts still use it to stop them. */
    signal(SIGINT, stop_in_order);
    signal(SIGTERM, stop_in_order);
    if (signal(SIGHUP, stop_in_order) == SIG_IGN)
        signal(SIGHUP, SIG_IGN);
}

void set_up_signals(void)
{
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < PT_COUNT(fatal); i++)
        if (signal(fatal[i], die_cleanly) == SIG_IGN)
            signal(fatal[i], SIG_IGN);
    /* The write then fails and is handled. Unlike SIG_IGN, a handler does not pass to a workload.
     */
    signal(SIGPIPE, do_nothing);
    signal(SIGXFSZ, do_nothing);
}

void remove_on_fatal_signal(const char *path)
{
    unfinished_file = path;
}
