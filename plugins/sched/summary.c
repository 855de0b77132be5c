/* `ptrace sched summary`: each thread's time by state, and the use of each CPU. */
#include "times.h"

struct summary {
    struct times *times;
};

static void start(pt_run *run, void *state)
{
    struct summary *self = state;
    self->times = times_start(run);
}

static void finish(pt_run *run, void *state)
{
    (void)run;
    struct summary *self = state;
    times_finish(self->times);
}

static void release(void *state)
{
    struct summary *self = state;
    times_free(self->times);
}

PT_PLUGIN(.name = "sched.summary", .summary = "Each thread's time by state, and each CPU's use",
          .help = "A thread's times add up to the span in which it was observed, within --time.",
          .example = "perf sched record -- make\n"
                     "ptrace sched summary\n"
                     "ptrace sched summary --sort blocked_ns --time 5.94,6.1",
          .state_size = sizeof(struct summary), .start = start, .finish = finish,
          .release = release);
