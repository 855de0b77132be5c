/* The path of every event: find its task, tell the trackers, call the subscribers. */
#include "event/filter.h"
#include "host/session.h"

static bool subscriber_wants(const struct subscriber *subscriber, const pt_event *event)
{
    return (event->selected || subscriber->all) && !subscriber->run->stopped &&
           (!subscriber->filter || filter_matches(subscriber->filter, event));
}

PT_INLINE void call_subscribers(const struct session *session, const struct route *route,
                                const pt_event *event)
{
    const struct subscriber *subscriber = route->subscribers.items;
    for (size_t left = route->subscribers.count; left; left--, subscriber++)
        if (!PT_UNLIKELY(session->choosy) || subscriber_wants(subscriber, event))
            subscriber->handler(subscriber->state, event);
}

static inline struct task *task_of_sample(struct session *session, const struct sample *sample)
{
    const pt_event *event = &sample->event;
    int32_t tid = sample->tid;
    /* An exiting task has lost its tid by its last events, but their payload still has it. */
    if (PT_UNLIKELY(tid < 0)) {
        const struct event_type *type = event_type_of(event->type);
        const pt_field *field =
            type->route->tracked == TRACKED_SWITCH ? session->tracker.prev_pid : type->common_pid;
        tid = field ? (int32_t)pt_int(event, field) : -1;
    }
    struct task *task = machine_task(&session->machine, tid, event->cpu);
    if (PT_UNLIKELY(task->public.pid != sample->pid))
        machine_join_process(&session->machine, task, sample->pid);
    if (PT_UNLIKELY(sample->extras))
        machine_note_cgroup(&session->machine, task, event);
    return task;
}

static void report_switch_gap(struct session *session, const pt_gap *gap)
{
    if (session->source->input.per_task)
        return;
    ++*quality_counter(&session->quality, "switch_gaps",
                       "context switches do not follow from the one before on their CPU");
    timeline_announce_gap(session, gap);
}

static inline void drain_output(struct session *session)
{
    if (PT_UNLIKELY(session->output->buffer.length >= OUTPUT_BLOCK)) {
        output_flush(session->output);
        session->sink.stop |= session->output->failure != 0;
    }
}

void dispatch_sample(struct sink *sink, struct sample *sample)
{
    struct session *session = session_of(sink);
    pt_event *event = &sample->event;
    const struct route *route = event_type_of(event->type)->route;
    if (PT_UNLIKELY(event->time >= session->timeline.next_due ||
                    event->time < session->timeline.now))
        timeline_reach_event(session, event->time);
    else
        session->timeline.now = event->time;

    event->task = &task_of_sample(session, sample)->public;
    pt_gap gap;
    if (route->tracked == TRACKED_SWITCH && tracker_switch(&session->tracker, event, &gap))
        report_switch_gap(session, &gap);
    else if (PT_UNLIKELY(route->tracked == TRACKED_FORK))
        tracker_fork(&session->tracker, event);
    else if (PT_UNLIKELY(route->tracked == TRACKED_EXEC))
        tracker_exec(&session->tracker, event);

    event->selected = !session->selection.active ||
                      selection_has_event(&session->selection, event, event->time, event->time);
    call_subscribers(session, route, event);
    if (route->tracked == TRACKED_SWITCH)
        tracker_switched(&session->tracker, event);
    else if (PT_UNLIKELY(route->tracked == TRACKED_RENAME))
        tracker_renamed(&session->tracker, event);
    drain_output(session);
}

void pt_publish(pt_run *run, const pt_type *type, pt_task *task, int32_t cpu, const pt_stack *stack,
                const pt_interval *payload)
{
    struct session *session = run->session;
    if (!type)
        return;
    /* Member by member, as compilers clear a struct of this size with a slow instruction. */
    struct sample sample;
    sample.event = (pt_event){
        .type = type,
        .task = task ? task : pt_task_of(run, -1, cpu),
        .time = session->timeline.now,
        .period = 1,
        .payload = (const uint8_t *)payload,
        .payload_size = event_type_of(type)->min_payload,
        .cpu = cpu,
    };
    sample.chain = (struct words){0};
    sample.extras = NULL;
    sample.stack = stack;
    sample.event.selected = !session->selection.active ||
                            selection_has_event(&session->selection, &sample.event, payload->start,
                                                payload->start + payload->duration);
    call_subscribers(session, event_type_of(type)->route, &sample.event);
    drain_output(session);
}

void dispatch_sideband(struct sink *sink, const struct sideband *change)
{
    struct session *session = session_of(sink);
    if (change->kind == SIDEBAND_KERNEL_SYMBOL)
        symbols_add_kernel_symbol(session->symbols, change);
    else
        machine_apply(&session->machine, change);
    if (change->kind == SIDEBAND_MAP && change->map.executable && !change->map.kernel)
        symbols_note_mapping(
            session->symbols,
            machine_find(&session->machine, change->tid > 0 ? change->tid : change->pid), change);
}

void dispatch_task_end(void *session, pt_task *task)
{
    const struct hooks *hooks = &((struct session *)session)->task_ends;
    for (size_t i = 0; i < hooks->count; i++)
        if (!hooks->items[i].run->stopped)
            hooks->items[i].on_task_end(hooks->items[i].state, task);
}
