/* `ptrace sched latency`: how long tasks waited for a CPU. */
#include <ptrace/plugin.h>

struct latency {
    pt_run *run;
    const struct grouping *by;
    pt_result *finished, *open;
    pt_slot last_rows;
    pt_map *processes; /* the row of each pid, for threads that outlive their leader */
};

/* A choice of --by. A task keeps its row for as long as `stamp` gives the same value. */
struct grouping {
    const char *name;
    const pt_column *keys;
    intptr_t (*stamp)(const pt_event *wait);
    pt_group *(*row)(struct latency *self, const pt_event *wait);
};

struct last_row {
    pt_group *row;
    intptr_t stamp;
};

static pt_value id_value(int32_t id)
{
    return id < 0 ? PT_NONE : PT_INT(id);
}

static intptr_t comm_stamp(const pt_event *wait)
{
    return (intptr_t)wait->task->comm;
}

static intptr_t pid_stamp(const pt_event *wait)
{
    return wait->task->pid;
}

static intptr_t cpu_stamp(const pt_event *wait)
{
    return wait->cpu;
}

static pt_group *comm_row(struct latency *self, const pt_event *wait)
{
    return pt_group_of(self->finished, PT_VALUES(PT_NAME(wait->task->comm)));
}

static pt_group *thread_row(struct latency *self, const pt_event *wait)
{
    return pt_group_of(self->finished, PT_VALUES(PT_INT(wait->task->tid), PT_TASK(wait->task)));
}

static pt_group *process_row(struct latency *self, const pt_event *wait)
{
    int32_t pid = wait->task->pid;
    pt_task *leader = pid > 0 ? pt_find_task(self->run, pid) : NULL;
    pt_group **row = pt_map_insert(self->processes, PT_WORDS((uint64_t)pid), NULL);
    if (leader || !*row)
        *row = pt_group_of(self->finished,
                           PT_VALUES(id_value(pid), leader ? PT_TASK(leader) : PT_NONE));
    return *row;
}

static pt_group *cpu_row(struct latency *self, const pt_event *wait)
{
    return pt_group_of(self->finished, PT_VALUES(id_value(wait->cpu)));
}

static const struct grouping groupings[] = {
    {"comm", PT_COLUMNS({"comm"}), comm_stamp, comm_row},
    {"thread", PT_COLUMNS({"tid"}, {"comm"}), pid_stamp, thread_row},
    {"process", PT_COLUMNS({"pid"}, {"comm"}), pid_stamp, process_row},
    {"cpu", PT_COLUMNS({"cpu"}), cpu_stamp, cpu_row},
};

static pt_group *row_of(struct latency *self, const pt_event *wait)
{
    struct last_row *last = pt_task_data(wait->task, self->last_rows);
    intptr_t stamp = self->by->stamp(wait);
    if (PT_UNLIKELY(!last->row || last->stamp != stamp))
        *last = (struct last_row){self->by->row(self, wait), stamp};
    return last->row;
}

static void on_wait(void *state, const pt_event *event)
{
    struct latency *self = state;
    const pt_interval *wait = pt_interval_of(event);
    if (PT_UNLIKELY(wait->open))
        pt_add_row(self->open, PT_VALUES(PT_INT(event->task->tid), PT_NAME(event->task->comm),
                                         PT_UINT(wait->start), PT_UINT(wait->duration)));
    else
        pt_group_add(row_of(self, event), (int64_t)wait->duration);
}

static void start(pt_run *run, void *state)
{
    struct latency *self = state;
    self->run = run;
    self->by = groupings;
    while (strcmp(self->by->name, pt_option_text(run, "by")) != 0)
        self->by++;
    self->last_rows = pt_task_slot(run, sizeof(struct last_row));
    self->processes = pt_map_new(1, sizeof(pt_group *));

    self->finished = pt_stats(run, "latency", .title = "Time spent waiting for a CPU",
                              .keys = self->by->keys, .unit = PT_UNIT_NS);
    self->open = pt_table(run, "open_waits", .title = "Still waiting at the end",
                          .columns = PT_COLUMNS({"tid"}, {"comm"}, {"start_ns", PT_UNIT_TIME},
                                                {"waited_ns", PT_UNIT_NS}),
                          .sort = "waited_ns");
    pt_on(run, "sched.wait", on_wait, self);
}

static void release(void *state)
{
    struct latency *self = state;
    pt_map_free(self->processes);
}

PT_PLUGIN(.name = "sched.latency", .summary = "How long tasks waited for a CPU",
          .help = "A wait runs from a task's wakeup or preemption until it is on a CPU.",
          .example = "perf sched record -- make\n"
                     "ptrace sched latency\n"
                     "ptrace sched latency --by thread --sort max_ns",
          .options = PT_OPTIONS({"by", PT_OPTION_TEXT, "what a row stands for", "KEY",
                                 .preset = "comm", .choices = "comm|thread|process|cpu"}),
          .state_size = sizeof(struct latency), .start = start, .release = release);
