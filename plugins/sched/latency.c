/* `ptrace sched latency`: how long tasks waited for a CPU. */
#include "switches.h"
#include "worst.h"

struct latency {
    pt_run *run;
    const struct grouping *by;
    pt_result *finished, *histogram, *open;
    pt_slot last_rows;
    pt_map *processes; /* the rows of each pid, for threads that outlive their leader */
    struct worst *worst;
    uint64_t least_worst;
    bool saw_cgroup;
};

/* Where a wait is added. */
struct rows {
    pt_group *stats, *histogram;
};

/* A choice of --by. A task keeps its rows for as long as `stamp` gives the same value. */
struct grouping {
    const char *name;
    const pt_column *keys;
    intptr_t (*stamp)(const pt_event *wait);
    struct rows (*rows)(struct latency *self, const pt_event *wait);
};

struct last_rows {
    struct rows rows;
    intptr_t stamp;
};

static intptr_t comm_stamp(const pt_event *wait)
{
    return (intptr_t)wait->task->comm;
}

static intptr_t pid_stamp(const pt_event *wait)
{
    return wait->task->pid;
}

static intptr_t cgroup_stamp(const pt_event *wait)
{
    return (intptr_t)wait->task->cgroup;
}

static intptr_t cpu_stamp(const pt_event *wait)
{
    return wait->cpu;
}

static struct rows rows_for(struct latency *self, const pt_value *key)
{
    return (struct rows){pt_group_of(self->finished, key),
                         self->histogram ? pt_group_of(self->histogram, key) : NULL};
}

static struct rows comm_rows(struct latency *self, const pt_event *wait)
{
    return rows_for(self, PT_VALUES(PT_NAME(wait->task->comm)));
}

static struct rows thread_rows(struct latency *self, const pt_event *wait)
{
    return rows_for(self, PT_VALUES(PT_INT(wait->task->tid), PT_TASK(wait->task)));
}

static struct rows process_rows(struct latency *self, const pt_event *wait)
{
    int32_t pid = wait->task->pid;
    pt_task *leader = pid > 0 ? pt_find_task(self->run, pid) : NULL;
    struct rows *rows = pt_map_insert(self->processes, PT_WORDS((uint64_t)pid), NULL);
    if (leader || !rows->stats)
        *rows = rows_for(self, PT_VALUES(PT_ID(pid), leader ? PT_TASK(leader) : PT_NONE));
    return *rows;
}

static struct rows cgroup_rows(struct latency *self, const pt_event *wait)
{
    self->saw_cgroup |= wait->task->cgroup != NULL;
    return rows_for(self, PT_VALUES(PT_NAME(wait->task->cgroup)));
}

static struct rows cpu_rows(struct latency *self, const pt_event *wait)
{
    return rows_for(self, PT_VALUES(PT_ID(wait->cpu)));
}

static const struct grouping groupings[] = {
    {"comm", PT_COLUMNS({"comm"}), comm_stamp, comm_rows},
    {"thread", PT_COLUMNS({"tid"}, {"comm"}), pid_stamp, thread_rows},
    {"process", PT_COLUMNS({"pid"}, {"comm"}), pid_stamp, process_rows},
    {"cgroup", PT_COLUMNS({"cgroup"}), cgroup_stamp, cgroup_rows},
    {"cpu", PT_COLUMNS({"cpu"}), cpu_stamp, cpu_rows},
};

static struct rows rows_of(struct latency *self, const pt_event *wait)
{
    struct last_rows *last = pt_task_data(wait->task, self->last_rows);
    intptr_t stamp = self->by->stamp(wait);
    if (PT_UNLIKELY(!last->rows.stats || last->stamp != stamp))
        *last = (struct last_rows){self->by->rows(self, wait), stamp};
    return last->rows;
}

static void on_wait(void *state, const pt_event *event)
{
    struct latency *self = state;
    const pt_interval *wait = pt_interval_of(event);
    if (PT_UNLIKELY(wait->open)) {
        pt_add_row(self->open, PT_VALUES(PT_INT(event->task->tid), PT_NAME(event->task->comm),
                                         PT_UINT(wait->start), PT_UINT(wait->duration)));
        return;
    }
    struct rows rows = rows_of(self, event);
    pt_group_add(rows.stats, (int64_t)wait->duration);
    if (rows.histogram)
        pt_group_add(rows.histogram, (int64_t)wait->duration);
    if (PT_UNLIKELY(wait->duration >= self->least_worst) && self->worst)
        self->least_worst = worst_offer(self->worst, event);
}

static void start(pt_run *run, void *state)
{
    struct latency *self = state;
    const char *by = pt_option_text(run, "by");
    self->run = run;
    self->by = groupings;
    while (by && strcmp(self->by->name, by) != 0)
        self->by++;
    self->last_rows = pt_task_slot(run, sizeof(struct last_rows));
    self->processes = pt_map_new(1, sizeof(struct rows));
    const pt_type *waits =
        pt_on(run, "sched.wait", on_wait, self, .cgroup = self->by->rows == cgroup_rows);

    self->finished = pt_stats(run, "latency", .title = "Time spent waiting for a CPU",
                              .keys = self->by->keys, .unit = PT_UNIT_NS);
    if (pt_option_flag(run, "hist"))
        self->histogram = pt_histogram(run, "histogram", .title = "Waits by length",
                                       .keys = by ? self->by->keys : NULL, .unit = PT_UNIT_NS);
    int64_t worst = pt_option_int(run, "worst");
    if (worst < 0 || worst > WORST_LIMIT)
        pt_fail_usage(run, "--worst takes a number from 0 to %d", WORST_LIMIT);
    else if (worst)
        self->worst = worst_start(run, waits, (size_t)worst);
    self->open = pt_table(run, "open_waits", .title = "Still waiting at the end",
                          .columns = PT_COLUMNS({"tid"}, {"comm"}, {"start_ns", PT_UNIT_TIME},
                                                {"waited_ns", PT_UNIT_NS}),
                          .sort = "waited_ns", .hide_empty = true);
}

static void finish(pt_run *run, void *state)
{
    struct latency *self = state;
    if (self->worst)
        worst_finish(self->worst);
    if (self->by->rows == cgroup_rows && !self->saw_cgroup)
        pt_warn(run, "no waiting task's cgroup is known; record with --all-cgroups");
}

static void release(void *state)
{
    struct latency *self = state;
    pt_map_free(self->processes);
    worst_free(self->worst);
}

PT_PLUGIN(.name = "sched.latency", .summary = "How long tasks waited for a CPU",
          .help = "A wait runs from a task's wakeup or preemption until it is on a CPU.",
          .example = "perf sched record -- make\n"
                     "ptrace sched latency\n"
                     "ptrace sched latency --by thread --sort max_ns\n"
                     "ptrace sched latency --hist --comm nginx -a --duration 10s",
          .options = PT_OPTIONS(
              {"by", PT_OPTION_TEXT, "what a row stands for (default: comm)", "KEY",
               .choices = "comm|thread|process|cgroup|cpu"},
              {"hist", PT_OPTION_FLAG, "add a histogram of the waits; with --by, one for each row"},
              {"worst", PT_OPTION_INT, "explain this many of the longest waits", "N", "5"}),
          .state_size = sizeof(struct latency), .start = start, .finish = finish,
          .release = release);
