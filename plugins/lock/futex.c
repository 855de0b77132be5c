/* `ptrace lock futex`: how long programs waited for their own mutexes and condition variables. */
#include "wait.h"

#include "../common/leaders.h"

struct futex_report {
    pt_run *run;
    bool by_thread, by_stack;
    pt_map *leaders;
    pt_result *waits, *wakes, *open;
};

enum { SUM_TIMED_OUT, SUM_FAILED };

static pt_value address_of(const struct futex_call *call)
{
    return call->address ? PT_ADDRESS(call->address) : PT_NONE;
}

static pt_group *row_of(struct futex_report *self, const pt_event *event,
                        const struct futex_call *call)
{
    pt_task *task = event->task;
    return pt_group_of(
        call->wait ? self->waits : self->wakes,
        PT_VALUES(PT_ID(self->by_thread ? task->tid : task->pid),
                  self->by_thread ? PT_TASK(task) : leader_of(self->run, self->leaders, task->pid),
                  address_of(call), PT_NAME(call->symbol),
                  PT_STACK(self->by_stack ? pt_event_stack(self->run, event) : NULL)));
}

static void on_futex(void *state, const pt_event *event)
{
    struct futex_report *self = state;
    const struct futex_call *call = (const void *)pt_interval_of(event);
    if (call->interval.open) {
        if (call->wait)
            pt_add_row(self->open,
                       PT_VALUES(PT_ID(event->task->tid), PT_NAME(event->task->comm),
                                 address_of(call), PT_NAME(call->symbol),
                                 PT_UINT(call->interval.start), PT_UINT(call->interval.duration)));
        return;
    }
    pt_group *row = row_of(self, event, call);
    if (call->wait) {
        pt_group_add(row, (int64_t)call->interval.duration);
        pt_group_sum(row, SUM_TIMED_OUT, call->timed_out);
        pt_group_sum(row, SUM_FAILED, call->failed);
    } else {
        pt_group_add(row, 1);
        pt_group_sum(row, 0, PT_MAX(call->ret, 0));
    }
}

static void start(pt_run *run, void *state)
{
    struct futex_report *self = state;
    self->run = run;
    self->by_thread = strcmp(pt_option_text(run, "by"), "thread") == 0;
    self->by_stack = strcmp(pt_option_text(run, "by"), "stack") == 0;
    self->leaders = leaders_new();

    const pt_column *keys = PT_COLUMNS({self->by_thread ? "tid" : "pid"}, {"comm"}, {"address"},
                                       {"symbol"}, {self->by_stack ? "stack" : NULL});
    self->waits = pt_stats(run, "futex", .title = "Time spent waiting on futexes", .keys = keys,
                           .unit = PT_UNIT_NS, .sums = PT_COLUMNS({"timed_out"}, {"failed"}));
    self->wakes = pt_counts(run, "wakes", .title = "Calls to wake their waiters", .keys = keys,
                            .sums = PT_COLUMNS({"woken"}));
    self->open =
        pt_table(run, "open_waits", .title = "Still waiting at the end", .hide_empty = true,
                 .columns = PT_COLUMNS({"tid"}, {"comm"}, {"address"}, {"symbol"},
                                       {"start_ns", PT_UNIT_TIME}, {"waited_ns", PT_UNIT_NS}),
                 .sort = "waited_ns");
    pt_on(run, "lock.futex", on_futex, self, .stack = self->by_stack);
}

static void release(void *state)
{
    struct futex_report *self = state;
    leaders_free(self->leaders);
}

PT_PLUGIN(.name = "lock.futex", .summary = "How long programs waited for their own locks",
          .help =
              "Condition variables, barriers and joins wait on futexes too; a stack tells which.",
          .example = "ptrace lock futex -- ./server\n"
                     "ptrace lock futex --by stack -p 1234 --duration 10s",
          .options = PT_OPTIONS({"by", PT_OPTION_TEXT, "what a row stands for", "KEY",
                                 .preset = "address", .choices = "address|thread|stack"}),
          .state_size = sizeof(struct futex_report), .start = start, .release = release);
