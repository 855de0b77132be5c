/* A timeline for Perfetto: which event becomes which slice, arrow or instant. */
#include "perfetto/trace.h"

#include <fnmatch.h>

struct timeline {
    struct trace trace;
    bool has_states, has_calls, calls_chosen;
    const pt_field *sleep_state, *preempted, *waker_tid, *by_interrupt, *call_name;
    uint64_t last_id, *untimed;
};

/* The events that are drawn as states or calls, rather than by themselves. */
static const char *const STATE_PARTS[] = {"sched:sched_switch", "sched:sched_waking",
                                          "sched:sched_wakeup", "sched:sched_wakeup_new", NULL};
static const char *const CALL_PARTS[] = {"raw_syscalls:sys_enter", "raw_syscalls:sys_exit",
                                         "syscalls:sys_*", NULL};

static bool is_among(const pt_type *type, const char *const *globs)
{
    while (*globs && fnmatch(*globs, type->name, 0) != 0)
        globs++;
    return *globs != NULL;
}

/* An interval's start and duration, its first two fields, are the slice's own. */
static void end_with_fields(struct trace *trace, const pt_event *event)
{
    const pt_type *type = event->type;
    bool derived = type->kind == PT_TYPE_DERIVED;
    for (size_t i = derived ? 2 : 0; i < type->field_count; i++) {
        const pt_field *field = &type->fields[i];
        pt_value value =
            field->common ? PT_NONE : export_field(trace->run, event, field, &trace->scratch);
        if (value.kind != PT_VALUE_BOOL || value.bits || !derived)
            put_argument(trace, field->name, value);
    }
    end_event(trace);
}

static void begin_slice(struct trace *trace, const pt_event *event, pt_text name,
                        struct track track)
{
    begin_event(trace, 'X', name, track, pt_interval_of(event)->start);
    put_duration(trace, pt_interval_of(event)->duration);
}

static struct track put_state(struct trace *trace, const pt_event *event, const char *name)
{
    struct track track = task_track(trace, event->task, event->cpu, LANE_STATES);
    begin_slice(trace, event, pt_text_of(name), track);
    put_argument(trace, "cpu", PT_ID(event->cpu));
    end_with_fields(trace, event);
    return track;
}

static void on_run(void *state, const pt_event *event)
{
    struct trace *trace = &((struct timeline *)state)->trace;
    const pt_task *task = event->task;
    if (task->tid <= 0)
        return;
    put_state(trace, event, "Running");
    begin_slice(trace, event, task->comm ? pt_name_text(task->comm) : pt_text_of("[unknown]"),
                cpu_track(trace, event->cpu));
    put_argument(trace, "tid", PT_INT(task->tid));
    end_with_fields(trace, event);
}

static void on_sleep(void *state, const pt_event *event)
{
    struct timeline *self = state;
    pt_text letter = pt_string(event, self->sleep_state);
    bool blocked = letter.length && letter.data[0] == 'D';
    put_state(&self->trace, event, blocked ? "Uninterruptible sleep" : "Sleeping");
}

/* The arrow leads from the waker, at the wakeup, to the slice in which the woken task runs. */
static void on_wait(void *state, const pt_event *event)
{
    struct timeline *self = state;
    struct trace *trace = &self->trace;
    const pt_interval *wait = pt_interval_of(event);
    struct track from,
        to = put_state(trace, event,
                       pt_int(event, self->preempted) ? "Runnable (preempted)" : "Runnable");
    int64_t waker = pt_int(event, self->waker_tid);
    if (wait->open || waker <= 0 || pt_int(event, self->by_interrupt) ||
        !find_state_track(trace, (int32_t)waker, &from))
        return;
    begin_event(trace, 's', pt_text_of("wakeup"), from, wait->start);
    put_id(trace, "wakeup", ++self->last_id);
    end_event(trace);
    begin_event(trace, 'f', pt_text_of("wakeup"), to, wait->start + wait->duration);
    put_id(trace, "wakeup", self->last_id);
    end_event(trace);
}

static void on_call(void *state, const pt_event *event)
{
    struct timeline *self = state;
    struct trace *trace = &self->trace;
    begin_slice(trace, event, pt_string(event, self->call_name),
                task_track(trace, event->task, event->cpu, LANE_CALLS));
    end_with_fields(trace, event);
}

/* Other intervals may overlap in any way, so each is a pair of asynchronous events. */
static void put_interval(struct timeline *self, const pt_event *event, struct track track)
{
    const pt_interval *interval = pt_interval_of(event);
    pt_text name = pt_text_of(event->type->name);
    begin_event(&self->trace, 'b', name, track, interval->start);
    put_id(&self->trace, event->type->name, ++self->last_id);
    end_with_fields(&self->trace, event);
    begin_event(&self->trace, 'e', name, track, interval->start + interval->duration);
    put_id(&self->trace, event->type->name, self->last_id);
    end_event(&self->trace);
}

static void put_instant(struct trace *trace, const pt_event *event, struct track track)
{
    begin_event(trace, 'i', pt_text_of(event->type->name), track, event->time);
    pt_put_string(trace->out, ",\"s\":\"t\"");
    if (event->type->kind == PT_TYPE_COUNTER) {
        const pt_frame *frame = pt_event_frame(trace->run, event);
        put_argument(trace, "period", PT_UINT(event->period));
        put_argument(trace, "symbol", PT_NAME(frame ? frame->symbol : NULL));
    }
    end_with_fields(trace, event);
}

static void on_other(void *state, const pt_event *event)
{
    struct timeline *self = state;
    struct track track = task_track(&self->trace, event->task, event->cpu, LANE_CALLS);
    if (event->type->kind == PT_TYPE_DERIVED)
        put_interval(self, event, track);
    else if (event->type->has & PT_HAS_TIME)
        put_instant(&self->trace, event, track);
    else
        ++*self->untimed;
}

static void *bind_other(pt_run *run, void *state, const pt_type *type)
{
    struct timeline *self = state;
    const pt_input *input = pt_input_of(run);
    /* A recording of some tasks has only half of their switches, so these are shown too. */
    bool drawn =
        is_among(type, PT_STRINGS("sched.run", "sched.wait", "sched.sleep")) ||
        (self->has_states && (input->live || !input->per_task) && is_among(type, STATE_PARTS));
    bool is_call =
        strcmp(type->name, "syscall.call") == 0 || (self->has_calls && is_among(type, CALL_PARTS));
    self->calls_chosen |= is_call;
    return drawn || is_call ? NULL : self;
}

static void on_gap(void *state, const pt_gap *gap)
{
    struct trace *trace = &((struct timeline *)state)->trace;
    if (gap->kind != PT_GAP_LOST)
        return;
    begin_event(trace, 'i', pt_text_of("Lost events"), cpu_track(trace, gap->cpu), gap->end);
    put_argument(trace, "lost", gap->lost ? PT_UINT(gap->lost) : PT_NONE);
    end_event(trace);
}

static void follow_states(pt_run *run, struct timeline *self)
{
    pt_on(run, "sched.run", on_run, self);
    self->sleep_state = pt_bind(run, pt_on(run, "sched.sleep", on_sleep, self), "state");
    const pt_type *wait = pt_on(run, "sched.wait", on_wait, self);
    self->preempted = pt_bind(run, wait, "preempted");
    self->waker_tid = pt_bind(run, wait, "waker_tid");
    self->by_interrupt = pt_bind(run, wait, "by_interrupt");
}

static void start(pt_run *run, void *state)
{
    struct timeline *self = state;
    trace_open(&self->trace, run);
    self->untimed = pt_counter(run, "untimed_events", "events were left out, as they have no time");
    self->has_states = pt_find_type(run, "sched.run") != NULL;
    self->has_calls = pt_find_type(run, "syscall.call") != NULL;
    pt_on(run, "*", on_other, self, .bind = bind_other, .optional = true);
    pt_on_gap(run, on_gap, self);
    if (self->has_states)
        follow_states(run, self);
    /* Tracing system calls slows a running program, so that must be asked for. */
    if (self->has_calls && (self->calls_chosen || !pt_input_of(run)->live))
        self->call_name = pt_bind(run, pt_on(run, "syscall.call", on_call, self), "name");
}

static void finish(pt_run *run, void *state)
{
    (void)run;
    trace_end(&((struct timeline *)state)->trace);
}

static void release(void *state)
{
    trace_release(&((struct timeline *)state)->trace);
}

const struct exporter perfetto_exporter = {
    PT_STRINGS(".json"), false, sizeof(struct timeline), start, finish, release};
