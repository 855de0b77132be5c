/*
 * A signal either asks for an orderly end or is fatal. A script that is in the way of either is
 * broken into, so that the error names its line; an alarm ends ptrace if even that does not help.
 */
#include "cli/signals.h"

#include "base/clock.h"
#include "base/ending.h"
#include "lua/script.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <unistd.h>

enum { REPEAT_MS = 100, PATIENCE_SECONDS = 1 };

static volatile sig_atomic_t first_signal, fatal_signal;
static _Atomic uint64_t first_time, call_at_signal;

static void die(int number)
{
    remove_unfinished();
    signal(number, SIG_DFL);
    raise(number);
}

void die_if_interrupted(void)
{
    if (fatal_signal)
        die(fatal_signal);
}

static void die_soon(int number);

static void on_alarm(int number)
{
    (void)number;
    if (fatal_signal)
        die(fatal_signal);
    else if (script_current_call() == call_at_signal)
        die_soon(first_signal);
}

static void set_alarm(void)
{
    signal(SIGALRM, on_alarm);
    alarm(PATIENCE_SECONDS);
}

static void die_soon(int number)
{
    if (fatal_signal)
        return;
    if (!script_current_call()) {
        die(number);
        return;
    }
    fatal_signal = number;
    script_interrupt();
    set_alarm();
}

static void do_nothing(int number)
{
    (void)number;
}

/* `timeout` and a terminal may each deliver one signal twice, so only a later one is fatal. */
static void stop_in_order(int number)
{
    if (!asked_to_end()) {
        first_time = monotonic_ns();
        first_signal = number;
        call_at_signal = script_current_call();
        if (call_at_signal != 0)
            set_alarm();
    } else if (monotonic_ns() - first_time > REPEAT_MS * NS_PER_MS) {
        die_soon(number);
    }
    ask_to_end();
}

static void handle_unless_ignored(int number, void (*handler)(int))
{
    if (signal(number, handler) == SIG_IGN)
        signal(number, SIG_IGN);
}

void stop_targets_on_signal(void)
{
    /* A shell starts background jobs with SIGINT ignored, and scripts still use it to stop them. */
    signal(SIGINT, stop_in_order);
    signal(SIGTERM, stop_in_order);
    handle_unless_ignored(SIGHUP, stop_in_order);
}

void finish_pipe_on_signal(void)
{
    handle_unless_ignored(SIGINT, stop_in_order);
}

void set_up_signals(void)
{
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < PT_COUNT(fatal); i++)
        handle_unless_ignored(fatal[i], die_soon);
    /* The write then fails and is handled. Unlike SIG_IGN, a handler does not pass to a workload.
     */
    signal(SIGPIPE, do_nothing);
    signal(SIGXFSZ, do_nothing);
}
