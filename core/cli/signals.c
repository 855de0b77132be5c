#include "cli/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <unistd.h>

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

void set_up_signals(void)
{
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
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
