#include "reports.h"

static const struct {
    const char *family, *needs, *handler, *flag;
} COMPANIONS[] = {
    {"sched", "sched.wait", "sched.latency", "hist"},
    {"sched", "sched.run", "sched.summary"},
    {"kmem", "kmem.object|kmem.page", "kmem.stat", "caller"},
    {"lock", "lock.wait", "lock.contention"},
    {"lock", "lock.futex", "lock.futex"},
    {"syscall", "syscall.call", "syscall.summary"},
};

static const struct {
    const char *family, *event, *field, *name, *title;
    pt_unit unit;
} HISTOGRAMS[HISTOGRAM_COUNT] = {
    {"kmem", "kmem.object", "bytes_requested", "kmem.sizes", "Slab allocations by size",
     PT_UNIT_BYTES},
    {"lock", "lock.wait", "duration", "lock.lengths", "Waits for kernel locks by length",
     PT_UNIT_NS},
    {"syscall", "syscall.call", "duration", "syscall.lengths", "Calls by length", PT_UNIT_NS},
};

static bool is_due(pt_run *run, const char *family, const char *event)
{
    if (strcmp(family, "sched") != 0 && pt_option_flag(run, family))
        return true;
    return (strcmp(family, "sched") == 0 || !pt_input_of(run)->live) && pt_find_type(run, event);
}

static void on_interval(void *state, const pt_event *event)
{
    const struct histogram *histogram = state;
    int64_t amount = pt_int(event, histogram->amount);
    if (amount != PT_UNKNOWN && !(histogram->skips_open && pt_interval_of(event)->open))
        pt_add(histogram->result, NULL, amount);
}

static void start_histogram(struct histogram *self, pt_run *run, size_t index)
{
    __auto_type spec = &HISTOGRAMS[index];
    const pt_type *type =
        pt_on(run, spec->event, on_interval, self, .optional = true, .times_only = true);
    self->amount = pt_bind(run, type, spec->field);
    self->skips_open = spec->unit == PT_UNIT_NS;
    self->result =
        pt_histogram(run, spec->name, .title = spec->title, .unit = spec->unit, .hide_empty = true);
}

void reports_start(struct reports *self, pt_run *run)
{
    pt_start_companion(run, "info", NULL);
    for (size_t i = 0; i < PT_COUNT(COMPANIONS); i++)
        if (is_due(run, COMPANIONS[i].family, COMPANIONS[i].needs))
            pt_start_companion(run, COMPANIONS[i].handler, PT_STRINGS(COMPANIONS[i].flag));
    for (size_t i = 0; i < HISTOGRAM_COUNT; i++)
        if (is_due(run, HISTOGRAMS[i].family, HISTOGRAMS[i].event))
            start_histogram(&self->histograms[i], run, i);
}
