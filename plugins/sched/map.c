/*
 * `ptrace sched map`: at each switch, what every CPU runs. A line shows one bank of CPUs, that of
 * the switch, so that its width and cost do not grow with the machine.
 */
#include "switches.h"

#include <stdlib.h>

enum { LETTERS = 26, CELL_WIDTH = 5 };

struct thread {
    uint64_t number; /* from one, in the order of appearance; zero until it is shown */
    int32_t cpu;
    bool recorded; /* its switch-outs are seen */
};

struct cpu {
    pt_task *task; /* held; NULL when unknown */
    bool selected, has_switched;
};

struct map {
    struct switch_reader switches;
    pt_run *run;
    pt_result *table;
    pt_slot threads;
    bool compact, draws, per_task;
    int32_t width, cpu_count;
    uint64_t numbered;
    pt_buffer symbol, line;
    struct cpu cpus[PT_MAX_CPUS];
};

static struct thread *thread_of(const struct map *self, pt_task *task)
{
    return pt_task_data(task, self->threads);
}

static void assign(struct cpu *cpu, pt_task *task)
{
    pt_task *before = cpu->task;
    cpu->task = task ? pt_task_hold(task) : NULL;
    if (before)
        pt_task_drop(before);
}

static void put_symbol(struct map *self, pt_buffer *out, pt_task *task)
{
    if (!task || task->tid <= 0 || !pt_task_selected(self->run, task)) {
        pt_put_string(out, !task || task->tid < 0 ? "?" : task->tid ? "-" : ".");
        return;
    }
    struct thread *thread = thread_of(self, task);
    if (!thread->number)
        thread->number = ++self->numbered;
    pt_put_char(out, (char)('A' + (thread->number - 1) % LETTERS));
    pt_put_uint(out, (thread->number - 1) / LETTERS);
}

static void draw_bank(struct map *self, int32_t switching)
{
    pt_buffer *line = &self->line;
    int32_t first = switching - switching % self->width;
    line->length = 0;
    pt_put_decimal(line, (uint64_t)first, 3, ' ');
    pt_put_string(line, ": ");
    for (int32_t number = first; number < PT_MIN(first + self->width, self->cpu_count); number++) {
        const struct cpu *cpu = &self->cpus[number];
        if (!cpu->selected || (self->compact && !cpu->has_switched))
            continue;
        size_t end = line->length + CELL_WIDTH;
        pt_put_char(line, number == switching ? '*' : ' ');
        put_symbol(self, line, cpu->task);
        pt_put_repeated(line, ' ', end - PT_MIN(line->length, end));
    }
}

static void add_row(struct map *self, const pt_event *event, const pt_task *prev, pt_task *next)
{
    self->symbol.length = 0;
    put_symbol(self, &self->symbol, next);
    if (self->draws)
        draw_bank(self, event->cpu);
    pt_add_row(self->table, PT_VALUES(PT_UINT(event->time), PT_INT(event->cpu), PT_ID(next->tid),
                                      PT_NAME(next->comm), PT_TEXT(pt_buffer_text(&self->symbol)),
                                      PT_ID(prev->tid), PT_NAME(prev->comm),
                                      PT_TEXT(pt_buffer_text(&self->line))));
}

/* A task that turns up on `cpu` has left its last one, even if that switch is missing. */
static void move(struct map *self, pt_task *task, int32_t cpu)
{
    struct thread *thread = thread_of(self, task);
    if (self->cpus[thread->cpu].task == task)
        assign(&self->cpus[thread->cpu], NULL);
    thread->cpu = cpu;
}

static void on_switch(void *state, const pt_event *event)
{
    struct map *self = state;
    if (!is_cpu(event->cpu))
        return;
    for (; self->cpu_count <= event->cpu; self->cpu_count++)
        self->cpus[self->cpu_count].selected = pt_cpu_selected(self->run, self->cpu_count);
    pt_task *prev = switch_prev(&self->switches, event);
    pt_task *next = switch_next(&self->switches, event);
    struct cpu *cpu = &self->cpus[event->cpu];
    thread_of(self, prev)->recorded = cpu->has_switched = true;
    move(self, prev, event->cpu);
    move(self, next, event->cpu);
    assign(cpu, next);
    if (event->selected ||
        (in_selected_place(self->run, event) && pt_task_selected(self->run, next)))
        add_row(self, event, prev, next);
    if (self->per_task && !thread_of(self, next)->recorded)
        assign(cpu, NULL);
}

static void forget(struct map *self, int32_t first, int32_t end)
{
    for (int32_t cpu = first; cpu < end; cpu++)
        assign(&self->cpus[cpu], NULL);
}

static void on_gap(void *state, const pt_gap *gap)
{
    struct map *self = state;
    if (is_cpu(gap->cpu))
        forget(self, gap->cpu, gap->cpu + 1);
    else
        forget(self, 0, self->cpu_count);
}

static void start(pt_run *run, void *state)
{
    struct map *self = state;
    int64_t width = pt_option_int(run, "width");
    if (width < 1 || width > PT_MAX_CPUS)
        pt_fail_usage(run, "--width takes a number of CPUs from 1 to %d", PT_MAX_CPUS);
    self->run = run;
    self->width = (int32_t)width;
    self->compact = pt_option_flag(run, "compact");
    self->per_task = pt_input_of(run)->per_task;
    self->draws = strcmp(pt_output_format(run), "text") == 0;
    self->threads = pt_task_slot(run, sizeof(struct thread));
    self->table = pt_table(
        run, "map", .title = "What each CPU runs (* switches, . idle, - not selected, ? unknown)",
        .stream = true,
        .columns = PT_COLUMNS(
            {"time_ns", PT_UNIT_TIME, .width = 14}, {"cpu", .width = 3}, {"tid", .width = 7},
            {"comm", .width = 15}, {"symbol", .label = "is", .width = 4},
            {"prev_tid", .flags = PT_COLUMN_DATA_ONLY}, {"prev_comm", .flags = PT_COLUMN_DATA_ONLY},
            {"map", .label = "CPUs from", .flags = PT_COLUMN_TEXT_ONLY}));
    pt_on(run, SCHED_SWITCH, on_switch, self, bind_switch_reader, .all = true, .system_wide = true);
    pt_on_gap(run, on_gap, self);
}

static void release(void *state)
{
    struct map *self = state;
    forget(self, 0, self->cpu_count);
    free(self->symbol.data);
    free(self->line.data);
}

PT_PLUGIN(.name = "sched.map", .summary = "What each CPU runs, switch by switch",
          .help = "Each line names the task that gets a CPU, and its symbol in the map.",
          .example = "perf sched record -- make\n"
                     "ptrace sched map --cpu 0-3 --time 5.94,6.1",
          .options = PT_OPTIONS(
              {"width", PT_OPTION_INT,
               "a line shows the bank of this many CPUs that has the switch", "N", "16"},
              {"compact", PT_OPTION_FLAG, "leave out the CPUs that have not switched yet"}),
          .state_size = sizeof(struct map), .start = start, .release = release);
