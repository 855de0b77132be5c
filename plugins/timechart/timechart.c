/* `ptrace timechart`: sorts the scheduler's intervals, clipped to --time, into a chart's rows. */
#include "../sched/sleep.h"
#include "../sched/switches.h"
#include "picture.h"

enum { LEAST_WIDTH = 600, MOST_WIDTH = 100000 };

struct timechart {
    pt_run *run;
    uint64_t from, to;
    pt_slot rows;
    const pt_name *unknown;
    pt_gap last_gap;
    struct chart chart;
};

/* False if none of it is selected. */
static bool clip(const struct timechart *self, struct piece *piece)
{
    if (piece->end < self->from || piece->start > self->to || piece->end < piece->start)
        return false;
    piece->start = PT_MAX(piece->start, self->from);
    piece->end = PT_MIN(piece->end, self->to);
    return (piece->cpu < 0 && piece->use == LOST) || pt_cpu_selected(self->run, piece->cpu);
}

static struct piece piece_of(const pt_event *event, enum use use)
{
    const pt_interval *interval = pt_interval_of(event);
    return (struct piece){interval->start,
                          interval->start + interval->duration,
                          1,
                          .use = use,
                          .open = interval->open,
                          .cpu = event->cpu};
}

static bool is_shown(const struct timechart *self, const pt_task *task)
{
    return task->tid > 0 && pt_task_selected(self->run, task);
}

static void add_to_task(struct timechart *self, pt_task *task, const struct piece *piece)
{
    struct row **row = pt_task_data(task, self->rows);
    if (PT_UNLIKELY(!*row))
        *row = chart_new_task(&self->chart, task);
    (*row)->comm = task->comm;
    (*row)->pid = task->pid;
    chart_add(&self->chart, *row, piece);
}

static void on_run(void *state, const pt_event *event)
{
    struct timechart *self = state;
    pt_task *task = event->task;
    struct piece piece = piece_of(event, RUNNING);
    if (!clip(self, &piece))
        return;
    if (is_shown(self, task))
        add_to_task(self, task, &piece);
    else
        piece.use = task->tid ? OTHER_TASK : IDLE;
    piece.tid = task->tid;
    piece.comm = task->tid ? task->comm : NULL;
    if (is_cpu(event->cpu))
        chart_add(&self->chart, chart_cpu(&self->chart, event->cpu), &piece);
}

static void on_wait(void *state, const pt_event *event)
{
    struct piece piece = piece_of(event, WAITING);
    if (clip(state, &piece) && is_shown(state, event->task))
        add_to_task(state, event->task, &piece);
}

static void on_sleep(void *state, const pt_event *event)
{
    struct timechart *self = state;
    const struct sched_sleep *sleep = sched_sleep_of(event);
    struct piece piece = piece_of(event, sched_sleep_is_blocked(sleep) ? BLOCKED : SLEEPING);
    bool woken = !piece.open && piece.end <= self->to;
    if (sleep->state->data[0] == '?' || !clip(self, &piece) || !is_shown(self, event->task))
        return;
    if (woken && sleep->waker_serial != PT_UNKNOWN) {
        piece.waker = (uint64_t)sleep->waker_serial;
        piece.tid = (int32_t)sleep->waker_tid;
        piece.comm = sleep->waker_comm;
        piece.probable = sleep->probable;
    } else if (woken && sleep->cause != self->unknown) {
        piece.cause = sleep->cause;
    }
    add_to_task(self, event->task, &piece);
}

/* Gaps of different CPUs overlap, so only what reaches past the last is added. */
static void on_gap(void *state, const pt_gap *gap)
{
    struct timechart *self = state;
    struct piece piece = {gap->start, gap->end, 1, .use = LOST, .cpu = gap->cpu};
    if (piece.start >= self->last_gap.start)
        piece.start = PT_MAX(piece.start, self->last_gap.end);
    piece.start = PT_MAX(piece.start, pt_input_of(self->run)->start_time);
    if (gap->kind != PT_GAP_LOST || !clip(self, &piece))
        return;
    self->last_gap = *gap;
    chart_add(&self->chart, &self->chart.gaps, &piece);
}

static void on_task_end(void *state, pt_task *task)
{
    struct row **row = pt_task_data(task, ((struct timechart *)state)->rows);
    if (*row)
        (*row)->ended = true;
    *row = NULL;
}

static void read_options(pt_run *run, struct chart *chart)
{
    int64_t width = pt_option_int(run, "width"), tasks = pt_option_int(run, "tasks");
    const char *format = pt_output_format(run);
    if (width < LEAST_WIDTH || width > MOST_WIDTH)
        pt_fail_usage(run, "--width takes a number from %d to %d", LEAST_WIDTH, MOST_WIDTH);
    if (tasks < 0)
        pt_fail_usage(run, "--tasks cannot be negative");
    if (strcmp(format, "svg") != 0 && strcmp(format, "text") != 0) /* `record` plans with text */
        pt_fail_usage(run, "timechart draws SVG, not %s; `sched summary` has its figures", format);
    chart->columns = (size_t)width - PLOT_LEFT - PLOT_RIGHT;
    chart->most_tasks = tasks ? (size_t)tasks : SIZE_MAX;
}

static void start(pt_run *run, void *state)
{
    struct timechart *self = state;
    self->run = run;
    self->rows = pt_task_slot(run, sizeof(struct row *));
    self->unknown = pt_name_of("unknown");
    read_options(run, &self->chart);
    pt_time_window(run, &self->from, &self->to);
    pt_output(run, true);
    pt_on(run, "sched.run", on_run, self, .all = true);
    pt_on(run, "sched.wait", on_wait, self, .all = true);
    pt_on(run, "sched.sleep", on_sleep, self, .all = true);
    pt_on_gap(run, on_gap, self);
    pt_on_task_end(run, on_task_end, self);
}

static void finish(pt_run *run, void *state)
{
    struct timechart *self = state;
    chart_finish(&self->chart, PT_MAX(self->from, pt_input_of(run)->start_time),
                 PT_MIN(self->to, pt_now(run)));
    if (!self->chart.tasks.count)
        pt_warn(run, "no selected task ran, waited or slept, so the chart has none");
    draw_chart(run, &self->chart, pt_option_text(run, "title"));
}

static void release(void *state)
{
    chart_release(&((struct timechart *)state)->chart);
}

PT_PLUGIN(.name = "timechart", .summary = "Draw CPUs and tasks over time, as SVG",
          .help = "Shows when each task ran, waited for a CPU, slept or was blocked, and who woke\n"
                  "it. What is under a pixel is merged; --time and --width show more. In place of\n"
                  "a terminal it writes timechart.svg. `timechart record` captures what it needs.",
          .example = "ptrace timechart record -- make\n"
                     "ptrace timechart\n"
                     "ptrace timechart --comm 'nginx*' --time 5.94,6.1 -o slow.svg",
          .options = PT_OPTIONS({"width", PT_OPTION_INT, "of the picture, in pixels", "N", "1200",
                                 .letter = 'w'},
                                {"tasks", PT_OPTION_INT,
                                 "show this many of the busiest tasks; 0 shows all", "N", "50"},
                                {"title", PT_OPTION_TEXT, "the heading", "TEXT", "Time chart"}),
          .state_size = sizeof(struct timechart), .start = start, .finish = finish,
          .release = release, .default_output = "timechart.svg", .format = "svg");
