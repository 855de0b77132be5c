/*
 * A file may have the formats of events that were never enabled, and no list of those that were. So
 * a first pass finds the ones that occur, and only their formats are parsed.
 */
#include "base/text.h"
#include "tracedat/stacks.h"

#include <stdlib.h>

static void find_role(struct kind *kind)
{
    const pt_type *type = &kind->type->public;
    const pt_field *callers = pt_find_field(type, "caller");
    if (callers && callers->kind == PT_FIELD_ARRAY) {
        kind->callers = callers;
        if (strcmp(type->name, "ftrace:kernel_stack") == 0) {
            kind->role = ROLE_KERNEL_STACK;
            kind->depth = find_int_field(type, "size");
        } else if (strcmp(type->name, "ftrace:user_stack") == 0) {
            kind->role = ROLE_USER_STACK;
            kind->process = find_int_field(type, "tgid");
        }
    } else if (strcmp(type->name, "sched:sched_process_fork") == 0) {
        kind->child = find_int_field(type, "child_pid");
        kind->role = kind->child ? ROLE_FORK : ROLE_PLAIN;
    }
}

static struct kind *add_kind(struct trace *trace, uint16_t id, uint64_t offset)
{
    struct kind *kind = trace->kinds[id] = pt_alloc(1, sizeof *kind);
    struct tracepoint *tracepoint = tracepoints_find(trace->tracepoints, id);
    struct catalog *catalog = &trace->source.catalog;
    if (!tracepoint || catalog_find(catalog, tracepoint->name))
        return kind;
    struct error fault = {0};
    if (tracepoint_load(tracepoint, &fault))
        kind->type = catalog_add(catalog, tracepoint->name, PT_TYPE_TRACEPOINT, &fault);
    if (!kind->type || !event_type_set_format(kind->type, tracepoint, &fault)) {
        trace_damaged(trace, offset, fault.message);
        return kind;
    }
    kind->type->public.has =
        PT_HAS_TIME | PT_HAS_TID | PT_HAS_PAYLOAD | (trace->cpus_unknown ? 0 : PT_HAS_CPU);
    find_role(kind);
    return kind;
}

static void survey_ring(struct trace *trace, struct ring *ring)
{
    pt_input *input = &trace->source.input;
    struct event_type *latest[CONTEXTS] = {0};
    for (const struct record *record; (record = ring_peek(ring)); ring->next++) {
        struct kind *kind = trace->kinds[record->id] ?: add_kind(trace, record->id, ring->offset);
        trace->saw_idle |= record->tid == 0;
        kind->instances |= 1ULL << ring->extent->instance;
        input->start_time = PT_MIN(input->start_time, record->time);
        input->end_time = PT_MAX(input->end_time, record->time);
        struct event_type **owner = &latest[context_of(ring, record)];
        if (!is_stack(kind))
            *owner = kind->type;
        else if (*owner && !record->after_loss)
            (*owner)->public.has |= PT_HAS_STACK;
    }
}

static const char *list_instances(const struct trace *trace, uint64_t instances)
{
    pt_buffer text = {0};
    for (size_t i = 0; i < trace->instances.count; i++) {
        const pt_name *name = trace->instances.items[i].name;
        if (instances >> i & 1)
            pt_put_format(&text, "%s%s", text.length ? ", " : "instance ",
                          name->length ? name->data : "(top)");
    }
    const char *list = pt_intern(pt_buffer_text(&text))->data;
    free(text.data);
    return list;
}

void survey_events(struct trace *trace)
{
    pt_input *input = &trace->source.input;
    input->start_time = UINT64_MAX;
    for (size_t i = 0; i < trace->extents.count; i++) {
        struct ring ring;
        ring_open(&ring, trace, &trace->extents.items[i]);
        survey_ring(trace, &ring);
        ring_close(&ring);
    }
    input->start_time = PT_MIN(input->start_time, input->end_time);
    /* -F and -P leave no mark. Where there are switches, those that are missing show as gaps. */
    input->per_task =
        !trace->saw_idle && !catalog_find(&trace->source.catalog, "sched:sched_switch");
    for (size_t id = 0; trace->instances.count > 1 && id < EVENT_IDS; id++)
        if (trace->kinds[id] && trace->kinds[id]->type)
            trace->kinds[id]->type->public.details =
                list_instances(trace, trace->kinds[id]->instances);
}

/*
 * `trace-cmd record -e` keeps the formats that it enabled; other ways of recording keep them all.
 */
void load_unfired(struct source *source, const char *name)
{
    struct trace *trace = (struct trace *)source;
    const struct tracepoints *set = trace->tracepoints;
    const struct tracepoint *tracepoint = tracepoints_named(set, name);
    bool has_all = tracepoints_named(set, "signal:signal_generate") &&
                   tracepoints_named(set, "irq:softirq_entry") &&
                   tracepoints_named(set, "timer:timer_start");
    if (tracepoint && !has_all && !source->damage.status && !starts_with(name, "ftrace:") &&
        tracepoint->id < EVENT_IDS && !trace->kinds[tracepoint->id])
        add_kind(trace, (uint16_t)tracepoint->id, 0);
}
