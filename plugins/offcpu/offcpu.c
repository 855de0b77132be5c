/* `ptrace offcpu`: where tasks slept, and for how long. */
#include "wall.h"

struct offcpu {
    struct profile finished, open;
    struct wall wall;
    const char *states; /* the letters that --state allows; NULL for all */
    uint64_t shortest;
    uint64_t *left_open;
};

static void on_sleep(void *state, const pt_event *event)
{
    struct offcpu *self = state;
    const struct sched_sleep *sleep = sched_sleep_of(event);
    if (sleep->interval.duration < self->shortest ||
        (self->states && !strchr(self->states, sleep->state->data[0])))
        return;
    struct profile *profile = sleep->interval.open ? &self->open : &self->finished;
    struct place place = {event->task->comm, event->task->tid, sleep->state,
                          pt_event_stack(self->finished.run, event), sleep};
    if (profile->result)
        offcpu_add(profile, &place, sleep->interval.duration);
    else
        ++*self->left_open;
}

static bool check_options(pt_run *run, const struct offcpu *self)
{
    const char *states = self->states;
    if (states && (!*states || states[strspn(states, "SDITtPKW,|")]))
        pt_fail_usage(run, "--state takes letters among S, D, I, T, t and P, not '%s'", states);
    if (pt_option_flag(run, "wall") && (states || self->shortest || pt_option_flag(run, "wakers")))
        pt_fail_usage(run, "--wall shows all of a thread's time, so it does not go with --state, "
                           "--min or --wakers");
    return !pt_failed(run);
}

static void start(pt_run *run, void *state)
{
    struct offcpu *self = state;
    self->states = pt_option_text(run, "state");
    self->shortest = (uint64_t)pt_option_int(run, "min");
    if (!check_options(run, self))
        return;
    if (pt_option_flag(run, "wall")) {
        offcpu_start(&self->finished, run, "wall", "Wall time by stack");
        wall_start(&self->wall, &self->finished);
        return;
    }
    offcpu_start(&self->finished, run, "offcpu", "Time asleep or blocked, by stack");
    if (!self->finished.collapsed)
        offcpu_start(&self->open, run, "open", "Still asleep at the end (at least this long)");
    self->left_open = pt_counter(run, "open_sleeps", "sleeps had not ended, and were left out");
    pt_on(run, "sched.sleep", on_sleep, self, .stack = true);
}

static void finish(pt_run *run, void *state)
{
    struct offcpu *self = state;
    const pt_type *switches = pt_find_type(run, "sched:sched_switch");
    if (self->finished.wall)
        wall_finish(&self->wall);
    if (switches && !(switches->has & PT_HAS_STACK))
        pt_warn(run, "the recording's switches have no stacks; record with -g");
}

static void release(void *state)
{
    struct offcpu *self = state;
    wall_release(&self->wall);
    offcpu_release(&self->finished);
    offcpu_release(&self->open);
}

PT_PLUGIN(.name = "offcpu", .summary = "Time asleep or blocked, by stack",
          .help =
              "A sleep lasts from a task's switch-out to its wakeup. This needs sched_switch and\n"
              "sched_waking from all CPUs, with stacks. Collapsed weights are nanoseconds.",
          .example = "ptrace offcpu -- ./server\n"
                     "ptrace offcpu -i perf.data --state D --min 1ms --wakers\n"
                     "ptrace offcpu -p 1234 --duration 10s --wall --collapsed > wall.folded",
          .options = PT_OPTIONS(
              {"collapsed", PT_OPTION_FLAG, "print collapsed stacks, for flame graphs",
               .letter = 'f'},
              {"state", PT_OPTION_TEXT, "only sleeps in these states, such as D or S,D", "LETTERS"},
              {"min", PT_OPTION_DURATION, "only sleeps at least this long"},
              {"wakers", PT_OPTION_FLAG, "join the waker and its stack to the sleeper's"},
              {"wall", PT_OPTION_FLAG, "add the time spent running and waiting for a CPU"},
              {"by", PT_OPTION_TEXT, "sum by command, or keep threads apart", "KEY",
               .preset = "comm", .choices = "comm|thread"}),
          .state_size = sizeof(struct offcpu), .start = start, .finish = finish,
          .release = release);
