/* `ptrace syscall summary`: the count, errors and time of each system call. */
#include "../common/leaders.h"
#include "call.h"
#include "choice.h"

enum { CACHED_ROWS = 4096, MAX_KEYS = 4 };

enum grouping { BY_CALL, BY_COMM, BY_THREAD, BY_PROCESS };

static const struct {
    const char *name;
    size_t count;
    pt_column keys[2];
} groupings[] = {
    [BY_CALL] = {"call"},
    [BY_COMM] = {"comm", 1, {{"comm"}}},
    [BY_THREAD] = {"thread", 2, {{"tid"}, {"comm"}}},
    [BY_PROCESS] = {"process", 2, {{"pid"}, {"comm"}}},
};

struct cached_row {
    uint64_t owner;
    const pt_name *call;
    pt_group *row;
    pt_group *error_row; /* that of the last error, `error` */
    int64_t error;
};

struct summary {
    pt_run *run;
    enum grouping by;
    pt_result *calls, *errors, *unfinished, *in_progress;
    pt_map *leaders;
    struct cached_row cache[CACHED_ROWS];
};

/* `detail` is the key after the call's name, in the tables that have one. */
static pt_group *row_in(struct summary *self, pt_result *table, const pt_event *event,
                        pt_value detail)
{
    pt_task *task = event->task;
    pt_value key[MAX_KEYS] = {PT_NAME(task->comm)};
    if (self->by == BY_THREAD) {
        key[0] = PT_ID(task->tid);
        key[1] = PT_TASK(task);
    } else if (self->by == BY_PROCESS) {
        key[0] = PT_ID(task->pid);
        key[1] = leader_of(self->run, self->leaders, task->pid);
    }
    size_t count = groupings[self->by].count;
    key[count] = PT_NAME(syscall_call_of(event)->name);
    key[count + 1] = detail;
    return pt_group_of(table, key);
}

static struct cached_row *cached_row(struct summary *self, const pt_event *event)
{
    const struct syscall_call *call = syscall_call_of(event);
    uint64_t owner = self->by == BY_CALL   ? 0
                     : self->by == BY_COMM ? (uintptr_t)event->task->comm
                                           : event->task->serial;
    uint64_t spread = owner * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    struct cached_row *cached = &self->cache[(spread + (uint64_t)call->number) % CACHED_ROWS];
    if (PT_UNLIKELY(cached->call != call->name || cached->owner != owner))
        *cached = (struct cached_row){owner, call->name, row_in(self, self->calls, event, PT_NONE)};
    return cached;
}

static void count_error(struct summary *self, struct cached_row *cached, const pt_event *event)
{
    int64_t error = syscall_call_of(event)->ret;
    if (cached->error != error) {
        const pt_name *name = pt_errno_name(pt_local_errno(self->run, error));
        cached->error = error;
        cached->error_row =
            row_in(self, self->errors, event, name ? PT_NAME(name) : PT_INT(-error));
    }
    pt_group_sum(cached->row, 0, 1);
    pt_group_add(cached->error_row, 1);
}

static void count_unfinished(struct summary *self, const pt_event *event)
{
    const struct syscall_call *call = syscall_call_of(event);
    pt_group_add(row_in(self, self->unfinished, event, PT_NONE), 1);
    if (call->in_progress)
        pt_add_row(self->in_progress, PT_VALUES(PT_ID(event->task->tid), PT_NAME(event->task->comm),
                                                PT_NAME(call->name), PT_UINT(call->interval.start),
                                                PT_UINT(call->interval.duration)));
}

static void on_call(void *state, const pt_event *event)
{
    struct summary *self = state;
    const struct syscall_call *call = syscall_call_of(event);
    if (PT_UNLIKELY(call->interval.open)) {
        count_unfinished(self, event);
        return;
    }
    struct cached_row *cached = cached_row(self, event);
    pt_group_add(cached->row, (int64_t)call->interval.duration);
    if (call->failed)
        count_error(self, cached, event);
}

static void declare_results(pt_run *run, struct summary *self)
{
    size_t count = groupings[self->by].count;
    pt_column keys[MAX_KEYS + 1] = {0};
    memcpy(keys, groupings[self->by].keys, count * sizeof *keys);
    keys[count].name = "syscall";
    self->calls = pt_stats(run, "syscalls", .title = "System calls", .keys = keys,
                           .unit = PT_UNIT_NS, .sums = PT_COLUMNS({"errors"}));
    keys[count + 1].name = "errno";
    self->errors = pt_counts(run, "errors", .title = "Errors", .hide_empty = true, .keys = keys);
    keys[count + 1].name = NULL;
    self->unfinished = pt_counts(run, "unfinished", .title = "Calls that were not seen to return",
                                 .hide_empty = true, .keys = keys);
    self->in_progress = pt_table(
        run, "in_progress", .title = "Of those, still in progress at the end", .hide_empty = true,
        .columns = PT_COLUMNS({"tid"}, {"comm"}, {"syscall"}, {"start_ns", PT_UNIT_TIME},
                              {"elapsed_ns", PT_UNIT_NS}),
        .sort = "elapsed_ns");
}

static void start(pt_run *run, void *state)
{
    struct summary *self = state;
    self->run = run;
    self->leaders = leaders_new();
    while (strcmp(groupings[self->by].name, pt_option_text(run, "by")) != 0)
        self->by++;
    declare_results(run, self);
    pt_on(run, "syscall.call", on_call, self, .filter = choice_filter(run));
}

static void release(void *state)
{
    struct summary *self = state;
    leaders_free(self->leaders);
}

PT_PLUGIN(.name = "syscall.summary", .summary = "The count, errors and time of each system call",
          .help = "Only calls that returned are timed. The others are listed apart.",
          .example = "ptrace syscall summary -- make\n"
                     "ptrace syscall summary -a --duration 10s --by comm --sort errors",
          .options = PT_OPTIONS({"by", PT_OPTION_TEXT, "what a row stands for, with its call",
                                 "KEY", .preset = "call", .choices = "call|comm|thread|process"},
                                CHOICE_OPTIONS),
          .state_size = sizeof(struct summary), .start = start, .release = release);
