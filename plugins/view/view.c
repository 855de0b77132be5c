/* `ptrace view`: gathers what the explorer page draws. formats/html/page/explorer.js reads it. */
#include "../common/profiles.h"
#include "reports.h"
#include "timeline.h"

enum { LEAST_DETAIL = 100, MOST_DETAIL = 20000000 };

struct view {
    struct timeline timeline;
    struct reports reports;
    struct profiles profiles;
    const struct profile *chosen;
    struct weights samples;
    pt_result *about;
};

/* The stacks of the scheduler's events are in the timeline already. */
static bool is_worth_drawing(const struct profile *profile)
{
    return profile->is_counter ||
           (profile->has_stacks && strncmp(profile->name->data, "sched:", strlen("sched:")) != 0);
}

static void on_sample(void *state, const pt_event *event)
{
    struct profile *profile = state;
    struct view *self = profile->owner;
    if (!profile->samples++ && is_worth_drawing(profile) &&
        (!self->chosen || profile_outranks(profile, self->chosen))) {
        self->chosen = profile;
        pt_map_clear(self->samples.sums);
    }
    if (profile != self->chosen)
        return;
    const struct lane *lane = timeline_lane_of(&self->timeline, event->task);
    weights_add(&self->samples,
                (struct weighted_stack){event->time, (uint64_t)lane->number, event->task->comm,
                                        pt_event_functions(self->timeline.run, event)},
                event->period);
}

static bool check_options(pt_run *run, int64_t detail)
{
    if (strcmp(pt_output_format(run), "html") != 0)
        pt_fail_usage(run, "view writes only HTML, as in `ptrace view -o report.html`");
    if (pt_output_is_terminal(run))
        pt_fail_usage(run, "view writes a page for a browser; name it with -o report.html");
    if (detail < LEAST_DETAIL || detail > MOST_DETAIL)
        pt_fail_usage(run, "--detail takes a number from %d to %d", LEAST_DETAIL, MOST_DETAIL);
    return !pt_failed(run);
}

static void start(pt_run *run, void *state)
{
    struct view *self = state;
    int64_t detail = pt_option_int(run, "detail");
    if (!check_options(run, detail))
        return;
    self->about =
        pt_table(run, "explorer",
                 .columns = PT_COLUMNS({"start"}, {"end"}, {"grain"}, {"wait_grain"},
                                       {"sleep_grain"}, {"sample_grain"}, {"event"}, {"is_clock"}));
    timeline_start(&self->timeline, run, (size_t)detail);
    weights_start(&self->samples, run, "samples", (size_t)detail / 2);
    profiles_subscribe(&self->profiles, run, on_sample, self);
    reports_start(&self->reports, run);
}

static void finish(pt_run *run, void *state)
{
    const struct view *self = state;
    const struct lanes *lanes = &self->timeline.lanes;
    const struct profile *chosen = self->chosen;
    uint64_t start, end;
    pt_time_window(run, &start, &end);
    start = PT_MAX(start, pt_input_of(run)->start_time);
    end = PT_MAX(start, PT_MIN(end, pt_now(run)));
    pt_add_row(self->about,
               PT_VALUES(PT_UINT(start), PT_UINT(end), PT_UINT(lanes->grain),
                         PT_UINT(lanes->grain / WAIT_FINENESS), PT_UINT(lanes->merged_sleeps.grain),
                         PT_UINT(self->samples.grain), PT_NAME(chosen ? chosen->name : NULL),
                         PT_BOOL(chosen && profile_is_clock(chosen))));
    lanes_write(lanes);
    weights_write(&self->samples);
}

static void release(void *state)
{
    struct view *self = state;
    lanes_release(&self->timeline.lanes);
    weights_release(&self->samples);
    profiles_release(&self->profiles);
}

PT_PLUGIN(.name = "view",
          .summary = "One page to explore a recording: timeline, flame graph, reports",
          .help =
              "The page shows whatever the input has the events for, and needs no network. Live,\n"
              "it follows the scheduler and samples stacks; the other reports are asked for.",
          .example = "ptrace view -i perf.data -o report.html\n"
                     "ptrace view -i perf.data --time 12.5,12.6 -o closer.html\n"
                     "ptrace view --syscall -o report.html -- make",
          .options = PT_OPTIONS({"detail", PT_OPTION_INT,
                                 "merge the shortest intervals, to keep about this many", "N",
                                 "400000"},
                                {"kmem", PT_OPTION_FLAG, "when live, add the kernel's allocations"},
                                {"lock", PT_OPTION_FLAG, "when live, add kernel locks and futexes"},
                                {"syscall", PT_OPTION_FLAG, "when live, add system calls"}),
          .state_size = sizeof(struct view), .start = start, .finish = finish, .release = release,
          .format = "html");
