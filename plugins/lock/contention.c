/* `ptrace lock contention`: how long tasks waited for kernel locks. */
#include "../common/callers.h"
#include "wait.h"

enum by { BY_CALLER, BY_LOCK, BY_THREAD, BY_STACK };

static const struct {
    const char *name;
    const pt_column *keys;
} groupings[] = {
    [BY_CALLER] = {"caller", PT_COLUMNS({"caller"}, {"type"})},
    [BY_LOCK] = {"lock", PT_COLUMNS({"address"}, {"lock"}, {"type"})},
    [BY_THREAD] = {"thread", PT_COLUMNS({"tid"}, {"comm"}, {"type"})},
    [BY_STACK] = {"stack", PT_COLUMNS({"caller"}, {"type"}, {"stack"})},
};

struct contention {
    pt_run *run;
    enum by by;
    const char *types; /* of --type-filter, or NULL */
    pt_map *rows;      /* a subject and a type to their pt_group *; NULL if they are left out */
    pt_result *finished, *open;
};

/* "rwsem" stands for "rwsem:R" and "rwsem:W". */
static bool type_is_wanted(const struct contention *self, const pt_name *type)
{
    if (!self->types || !type)
        return !self->types;
    for (const char *item = self->types; *item; item += strspn(item, ",")) {
        size_t length = strcspn(item, ",");
        if (strncmp(item, type->data, length) == 0 && strchr(":", type->data[length]))
            return true;
        item += length;
    }
    return false;
}

static uint64_t subject_of(const struct contention *self, const pt_event *event,
                           const struct lock_wait *wait)
{
    switch (self->by) {
    case BY_CALLER:
        return wait->caller;
    case BY_LOCK:
        return wait->address;
    case BY_THREAD:
        return event->task->serial;
    default:
        return (uintptr_t)pt_event_stack(self->run, event);
    }
}

static pt_group *new_row(const struct contention *self, const pt_event *event,
                         const struct lock_wait *wait)
{
    pt_value caller = caller_value(wait->caller), type = PT_NAME(wait->type);
    switch (self->by) {
    case BY_CALLER:
        return pt_group_of(self->finished, PT_VALUES(caller, type));
    case BY_LOCK:
        return pt_group_of(self->finished,
                           PT_VALUES(PT_ADDRESS(wait->address),
                                     PT_NAME(pt_variable_at(self->run, NULL, wait->address)),
                                     type));
    case BY_THREAD:
        return pt_group_of(self->finished,
                           PT_VALUES(PT_ID(event->task->tid), PT_TASK(event->task), type));
    default:
        return pt_group_of(self->finished,
                           PT_VALUES(caller, type, PT_STACK(pt_event_stack(self->run, event))));
    }
}

static void add_open(const struct contention *self, const pt_task *task,
                     const struct lock_wait *wait)
{
    if (type_is_wanted(self, wait->type))
        pt_add_row(self->open,
                   PT_VALUES(PT_ID(task->tid), PT_NAME(task->comm), caller_value(wait->caller),
                             PT_NAME(wait->type), PT_ADDRESS(wait->address),
                             PT_UINT(wait->interval.start), PT_UINT(wait->interval.duration)));
}

static void on_wait(void *state, const pt_event *event)
{
    struct contention *self = state;
    const struct lock_wait *wait = (const void *)pt_interval_of(event);
    if (PT_UNLIKELY(wait->interval.open)) {
        add_open(self, event->task, wait);
        return;
    }
    bool is_new;
    pt_group **row = pt_map_insert(
        self->rows, PT_WORDS(subject_of(self, event, wait), (uintptr_t)wait->type), &is_new);
    if (is_new && type_is_wanted(self, wait->type))
        *row = new_row(self, event, wait);
    if (*row)
        pt_group_add(*row, (int64_t)wait->interval.duration);
}

static enum by chosen_grouping(pt_run *run)
{
    const char *name = pt_option_text(run, "by");
    bool threads = pt_option_flag(run, "threads"), locks = pt_option_flag(run, "lock-addr");
    if (threads + locks + (name != NULL) > 1)
        pt_fail_usage(run, "give only one of --by, --threads and --lock-addr");
    enum by by = threads ? BY_THREAD : locks ? BY_LOCK : BY_CALLER;
    for (size_t i = 0; name && i < PT_COUNT(groupings); i++)
        by = strcmp(groupings[i].name, name) == 0 ? (enum by)i : by;
    return by;
}

static const char *chosen_order(pt_run *run)
{
    static const char *const columns[][2] = {{"contended", "count"},
                                             {"wait_max", "max_ns"},
                                             {"wait_min", "min_ns"},
                                             {"avg_wait", "avg_ns"}};
    for (size_t i = 0; i < PT_COUNT(columns); i++)
        if (strcmp(columns[i][0], pt_option_text(run, "key")) == 0)
            return columns[i][1];
    return "total_ns";
}

static void start(pt_run *run, void *state)
{
    struct contention *self = state;
    self->run = run;
    self->by = chosen_grouping(run);
    self->types = pt_option_text(run, "type-filter");
    self->rows = pt_map_new(2, sizeof(pt_group *));
    self->finished =
        pt_stats(run, "contention", .title = "Time spent waiting for kernel locks",
                 .keys = groupings[self->by].keys, .unit = PT_UNIT_NS, .sort = chosen_order(run));
    self->open =
        pt_table(run, "open_waits", .title = "Still waiting at the end", .hide_empty = true,
                 .columns = PT_COLUMNS({"tid"}, {"comm"}, {"caller"}, {"type"}, {"address"},
                                       {"start_ns", PT_UNIT_TIME}, {"waited_ns", PT_UNIT_NS}),
                 .sort = "waited_ns");
    pt_on(run, "lock.wait", on_wait, self, .stack = true);
}

static void release(void *state)
{
    struct contention *self = state;
    pt_map_free(self->rows);
}

PT_PLUGIN(.name = "lock.contention", .summary = "How long tasks waited for kernel locks",
          .help =
              "It needs Linux 5.19 or later. For a program's own mutexes, see `ptrace lock futex`.",
          .example = "ptrace lock contention -a --duration 10s\n"
                     "ptrace lock contention --by lock --sort max_ns\n"
                     "ptrace lock contention --by stack -Y rwsem -- make",
          .options = PT_OPTIONS(
              {"by", PT_OPTION_TEXT, "what a row stands for (default: caller)", "KEY",
               .choices = "caller|lock|thread|stack"},
              {"threads", PT_OPTION_FLAG, "the same as --by thread"},
              {"lock-addr", PT_OPTION_FLAG, "the same as --by lock", .letter = 'l'},
              {"type-filter", PT_OPTION_TEXT, "only these types, such as mutex,rwsem:W", "TYPE,...",
               .letter = 'Y'},
              {"key", PT_OPTION_TEXT, "--sort, by perf's names", "KEY", .preset = "wait_total",
               .choices = "contended|wait_total|wait_max|wait_min|avg_wait", .letter = 'k'}),
          .state_size = sizeof(struct contention), .start = start, .release = release);
