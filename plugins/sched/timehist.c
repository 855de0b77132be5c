/*
 * `ptrace sched timehist`: a row for each switch-out. Its durations are those of the published
 * intervals, so one that a gap makes doubtful stays unknown.
 */
#include "brief_stack.h"
#include "switches.h"
#include "times.h"

#include <stdlib.h>

enum column {
    TIME,
    CPU,
    TID,
    PID,
    COMM,
    OFF,
    DELAY,
    RUN,
    STATE, /* the rest are there only if asked for */
    NEXT_TID,
    NEXT_COMM,
    EVENT,
    TARGET_TID,
    TARGET_COMM,
    FROM_CPU,
    TO_CPU,
    STACK,
    NOTE,
    COLUMNS
};

static const pt_column ALL_COLUMNS[COLUMNS] = {
    [TIME] = {"time_ns", PT_UNIT_TIME, .width = 14},
    [CPU] = {"cpu", .width = 3},
    [TID] = {"tid", .width = 7},
    [PID] = {"pid", .flags = PT_COLUMN_DATA_ONLY},
    [COMM] = {"comm", .width = 15},
    [OFF] = {"off_ns", PT_UNIT_NS, .width = 8},
    [DELAY] = {"delay_ns", PT_UNIT_NS, .width = 8},
    [RUN] = {"run_ns", PT_UNIT_NS, .width = 8},
    [STATE] = {"state", .width = 5},
    [NEXT_TID] = {"next_tid", .flags = PT_COLUMN_DATA_ONLY},
    [NEXT_COMM] = {"next_comm", .flags = PT_COLUMN_DATA_ONLY},
    [EVENT] = {"event", .flags = PT_COLUMN_DATA_ONLY},
    [TARGET_TID] = {"target_tid", .flags = PT_COLUMN_DATA_ONLY},
    [TARGET_COMM] = {"target_comm", .flags = PT_COLUMN_DATA_ONLY},
    [FROM_CPU] = {"from_cpu", .flags = PT_COLUMN_DATA_ONLY},
    [TO_CPU] = {"to_cpu", .flags = PT_COLUMN_DATA_ONLY},
    [STACK] = {"stack", .flags = PT_COLUMN_DATA_ONLY},
    [NOTE] = {"note", .width = 4, .flags = PT_COLUMN_TEXT_ONLY},
};

struct thread {
    bool has_left, ran, run_selected;
    uint64_t left;       /* its last switch-out */
    uint64_t explained;  /* how much of the time since then the intervals cover */
    pt_value waited;     /* the wait that is just ending */
    pt_value off, delay; /* before the current run */
    uint64_t run;
};

/* An event that one task does to another. */
struct deed {
    struct timehist *timehist;
    const pt_field *pid, *comm, *from_cpu, *to_cpu;
};

struct timehist {
    struct switch_reader switches;
    pt_run *run;
    pt_result *table;
    struct times *times;
    bool shown[COLUMNS], idle_only;
    pt_slot threads;
    struct deed wakeups, first_wakeups, migrations;
    struct brief_stacks stacks;
    pt_buffer note;
    pt_value cells[COLUMNS];
};

static struct thread *thread_of(const struct timehist *self, pt_task *task)
{
    return pt_task_data(task, self->threads);
}

/* ---- Intervals, which come just before the switch that ends them ---- */

static void on_sleep(void *state, const pt_event *event)
{
    thread_of(state, event->task)->explained += pt_interval_of(event)->duration;
}

static void on_wait(void *state, const pt_event *event)
{
    struct thread *thread = thread_of(state, event->task);
    thread->explained += pt_interval_of(event)->duration;
    thread->waited = PT_UINT(pt_interval_of(event)->duration);
}

static void on_run(void *state, const pt_event *event)
{
    struct timehist *self = state;
    struct thread *thread = thread_of(self, event->task);
    thread->ran = true;
    thread->run = pt_interval_of(event)->duration;
    thread->run_selected = event->selected;
    if (event->task->tid > 0 && is_cpu(event->cpu))
        thread_of(self, pt_task_of(self->run, 0, event->cpu))->explained += thread->run;
}

/* ---- Rows ---- */

static void begin_row(struct timehist *self, const pt_event *event, const pt_task *task,
                      const char *kind)
{
    pt_value *cells = self->cells;
    cells[TIME] = PT_UINT(event->time);
    cells[CPU] = PT_ID(event->cpu);
    cells[TID] = PT_ID(task->tid);
    cells[PID] = PT_ID(task->pid);
    cells[COMM] = PT_NAME(task->comm);
    cells[OFF] = cells[DELAY] = cells[RUN] = cells[STATE] = PT_NONE;
    if (!self->shown[NOTE])
        return;
    for (size_t i = NEXT_TID; i < COLUMNS; i++)
        cells[i] = PT_NONE;
    cells[EVENT] = PT_STRING(kind);
    self->note.length = 0;
}

static void note_task(struct timehist *self, const char *verb, int32_t tid, pt_text comm)
{
    pt_put_string(&self->note, verb);
    pt_put(&self->note, comm);
    pt_put_char(&self->note, '[');
    pt_put_int(&self->note, tid);
    pt_put_char(&self->note, ']');
}

static pt_text comm_of(const pt_task *task)
{
    return task->comm ? pt_name_text(task->comm) : pt_text_of("");
}

static void end_row(struct timehist *self, const pt_event *event)
{
    if (self->shown[STACK]) {
        struct brief_stack brief = brief_stack_of(&self->stacks, self->run, event);
        self->cells[STACK] = PT_STACK(brief.stack);
        if (brief.line) {
            pt_put_string(&self->note, self->note.length ? "  " : "");
            pt_put(&self->note, pt_name_text(brief.line));
        }
    }
    self->cells[NOTE] = PT_TEXT(pt_buffer_text(&self->note));
    for (size_t from = NEXT_TID, to = NEXT_TID; self->shown[NOTE] && from < COLUMNS; from++)
        if (self->shown[from])
            self->cells[to++] = self->cells[from];
    pt_add_row(self->table, self->cells);
}

static void show_switch(struct timehist *self, const pt_event *event, pt_task *prev,
                        const pt_task *next)
{
    const struct thread *thread = thread_of(self, prev);
    begin_row(self, event, prev, "switch");
    if (thread->ran) { /* or else the others may belong to an earlier run */
        self->cells[OFF] = thread->off;
        self->cells[DELAY] = thread->delay;
        self->cells[RUN] = PT_UINT(thread->run);
    }
    pt_task_state state =
        pt_decode_task_state(self->run, pt_uint(event, self->switches.prev_state));
    const char letters[] = {state.letter, '+'};
    if (state.letter != '?')
        self->cells[STATE] = PT_TEXT(((pt_text){letters, state.preempted ? 2 : 1}));
    if (self->shown[NEXT_TID]) {
        self->cells[NEXT_TID] = PT_ID(next->tid);
        self->cells[NEXT_COMM] = PT_NAME(next->comm);
        note_task(self, "next ", next->tid, comm_of(next));
    }
    end_row(self, event);
}

static void on_switch(void *state, const pt_event *event)
{
    struct timehist *self = state;
    pt_task *prev = switch_prev(&self->switches, event);
    pt_task *next = switch_next(&self->switches, event);
    struct thread *leaving = thread_of(self, prev), *coming = thread_of(self, next);
    if ((event->selected || leaving->run_selected) &&
        (!self->idle_only || !prev->tid || !next->tid))
        show_switch(self, event, prev, next);
    *leaving = (struct thread){.has_left = true, .left = event->time};

    bool explained = coming->has_left && coming->explained == event->time - coming->left;
    coming->off = explained ? PT_UINT(coming->explained) : PT_NONE;
    coming->delay = coming->waited;
    coming->waited = PT_NONE;
    coming->has_left = false;
}

static void on_deed(void *state, const pt_event *event)
{
    const struct deed *deed = state;
    struct timehist *self = deed->timehist;
    const pt_task *target = task_named(self->run, event, deed->pid);
    if (!event->selected &&
        !(in_selected_place(self->run, event) && pt_task_selected(self->run, target)))
        return;
    pt_text comm = deed->comm ? pt_string(event, deed->comm) : comm_of(target);
    pt_context context = pt_event_context(event);
    bool interrupt = context == PT_IN_HARDIRQ || context == PT_IN_SOFTIRQ;
    begin_row(self, event, event->task,
              deed->from_cpu ? "migration"
              : interrupt    ? "irq_wakeup"
                             : "wakeup");
    self->cells[TARGET_TID] = PT_ID(target->tid);
    self->cells[TARGET_COMM] = PT_TEXT(comm);
    note_task(self,
              deed->from_cpu ? "moved "
              : interrupt    ? "an interrupt woke "
                             : "woke ",
              target->tid, comm);
    if (deed->from_cpu && deed->to_cpu) {
        self->cells[FROM_CPU] = PT_INT(pt_int(event, deed->from_cpu));
        self->cells[TO_CPU] = PT_INT(pt_int(event, deed->to_cpu));
        pt_put_string(&self->note, " from cpu ");
        pt_put_int(&self->note, self->cells[FROM_CPU].integer);
        pt_put_string(&self->note, " to ");
        pt_put_int(&self->note, self->cells[TO_CPU].integer);
    }
    end_row(self, event);
}

/* ---- Setting up ---- */

static void *bind_deed(pt_run *run, void *state, const pt_type *type)
{
    struct deed *deed = state;
    deed->pid = pt_bind(run, type, "pid");
    deed->comm = pt_find_field(type, "comm");
    deed->from_cpu = pt_find_field(type, "orig_cpu");
    deed->to_cpu = pt_find_field(type, "dest_cpu");
    return deed;
}

static void follow(struct timehist *self, const char *pattern, struct deed *deed, bool optional)
{
    deed->timehist = self;
    pt_on(self->run, pattern, on_deed, deed, bind_deed, .stack = self->shown[STACK],
          .optional = optional, .all = true, .system_wide = true);
}

static bool wants_stacks(pt_run *run)
{
    const pt_type *type = pt_input_of(run)->live ? NULL : pt_find_type(run, SCHED_SWITCH);
    bool recorded = type && type->has & PT_HAS_STACK, asked = pt_option_flag(run, "call-graph");
    if (asked && type && !recorded)
        pt_warn(run, "the recording's switches have no stacks; record with -g");
    return (asked || recorded) && !pt_option_flag(run, "no-call-graph");
}

static void declare_table(struct timehist *self, bool wakeups, bool migrations)
{
    bool *shown = self->shown;
    shown[NEXT_TID] = shown[NEXT_COMM] = pt_option_flag(self->run, "next");
    shown[EVENT] = shown[TARGET_TID] = shown[TARGET_COMM] = wakeups || migrations;
    shown[FROM_CPU] = shown[TO_CPU] = migrations;
    shown[STACK] = wants_stacks(self->run);
    shown[NOTE] = shown[NEXT_TID] || shown[EVENT] || shown[STACK];
    pt_column columns[COLUMNS + 1] = {0};
    for (size_t from = 0, to = 0; from < COLUMNS; from++)
        if (from < NEXT_TID || shown[from])
            columns[to++] = ALL_COLUMNS[from];
    self->table = pt_table(self->run, "timehist", .title = "Tasks as they left a CPU",
                           .columns = columns, .stream = true);
}

static void start_rows(struct timehist *self)
{
    pt_run *run = self->run;
    bool wakeups = pt_option_flag(run, "wakeups"), migrations = pt_option_flag(run, "migrations");
    self->idle_only = pt_option_flag(run, "idle-hist");
    self->threads = pt_task_slot(run, sizeof(struct thread));
    declare_table(self, wakeups, migrations);
    pt_on(run, SCHED_SWITCH, on_switch, self, bind_switch_reader, .stack = self->shown[STACK],
          .all = true, .system_wide = true, .late = true);
    pt_on(run, "sched.run", on_run, self, .all = true);
    pt_on(run, "sched.wait", on_wait, self, .all = true);
    pt_on(run, "sched.sleep", on_sleep, self, .all = true, .times_only = true);
    if (wakeups) {
        follow(self, SCHED_WAKEUP, &self->wakeups, false);
        follow(self, SCHED_FIRST_WAKEUP, &self->first_wakeups, true);
    }
    if (migrations)
        follow(self, SCHED_MIGRATION, &self->migrations, false);
}

static void start(pt_run *run, void *state)
{
    struct timehist *self = state;
    self->run = run;
    if (pt_option_int(run, "max-stack") < 0)
        pt_fail_usage(run, "--max-stack takes a number of frames, or 0 for all");
    self->stacks.depth = (size_t)pt_option_int(run, "max-stack");
    bool both = pt_option_flag(run, "with-summary"), summary = pt_option_flag(run, "summary");
    if (both || !summary)
        start_rows(self);
    if (both || summary)
        self->times = times_start(run);
}

static void finish(pt_run *run, void *state)
{
    (void)run;
    struct timehist *self = state;
    if (self->times)
        times_finish(self->times);
}

static void release(void *state)
{
    struct timehist *self = state;
    times_free(self->times);
    brief_stacks_release(&self->stacks);
    free(self->note.data);
}

PT_PLUGIN(.name = "sched.timehist", .summary = "A line for each time that a task left a CPU",
          .help = "`off` is the time that the task had been off the CPUs before this run, `delay` "
                  "the part of that\nin which it was runnable, and `run` the run that ends here.",
          .example = "perf sched record -g -- make\n"
                     "ptrace sched timehist -wM --comm cc1\n"
                     "ptrace sched timehist -g -- ./server",
          .options = PT_OPTIONS(
              {"wakeups", PT_OPTION_FLAG, "show wakeups too", .letter = 'w'},
              {"migrations", PT_OPTION_FLAG, "show migrations too", .letter = 'M'},
              {"next", PT_OPTION_FLAG, "show the task that got the CPU", .letter = 'n'},
              {"idle-hist", PT_OPTION_FLAG, "only switches to and from idle", .letter = 'I'},
              {"call-graph", PT_OPTION_FLAG, "show stacks (the default if a recording has them)",
               .letter = 'g'},
              {"no-call-graph", PT_OPTION_FLAG, "show no stacks"},
              {"max-stack", PT_OPTION_INT, "show this many frames; 0 shows all", "N", "5"},
              {"state", PT_OPTION_FLAG, "accepted as in perf; the state is always shown"},
              {"summary", PT_OPTION_FLAG, "show only `sched summary`", .letter = 's'},
              {"with-summary", PT_OPTION_FLAG, "end with `sched summary`", .letter = 'S'}),
          .state_size = sizeof(struct timehist), .start = start, .finish = finish,
          .release = release);
