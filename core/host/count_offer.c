/*
 * Hands counts over to a source that can keep them itself, and adds what it finds to the results.
 */
#include "base/intern.h"
#include "base/text.h"
#include "host/count.h"
#include "results/group.h"

static const pt_stack *without_kernel(pt_run *run, const pt_stack *stack)
{
    pt_frames frames = pt_stack_frames(run, stack);
    for (; frames.count && frames.items[0]->flags & PT_FRAME_KERNEL; frames.count--)
        frames.items++;
    return pt_stack_of(run, frames);
}

static pt_value read_note(pt_run *run, const pt_event *event, uint64_t id)
{
    if ((id & NOTE_KIND_BITS) == NOTE_OF_STRING)
        return PT_NAME(
            pt_intern(text_until_nul(event->payload + sizeof id, event->payload_size - sizeof id)));
    const pt_stack *stack = pt_event_functions(run, event);
    return PT_STACK((id & NOTE_KIND_BITS) == NOTE_OF_STACK ? stack : without_kernel(run, stack));
}

static void keep_note(void *state, const pt_event *event)
{
    pt_run *run = state;
    uint64_t id = load_u64(event->payload);
    pt_value *value = pt_map_insert(run->session->counts.notes, &id, NULL);
    if (value->kind == PT_VALUE_NONE)
        *value = read_note(run, event, id);
}

static pt_value noted_key(struct session *session, const struct subtotal *subtotal, size_t index)
{
    const pt_value *value = pt_map_find(session->counts.notes, &subtotal->keys[index].bits);
    if (!value)
        *quality_counter(&session->quality, "lost_keys",
                         "events are counted without their stack or string, which was lost") +=
            subtotal->count;
    return value ? *value : PT_NONE;
}

static pt_value key_of(const struct counted_type *counted, const struct subtotal *subtotal,
                       size_t index)
{
    struct session *session = counted->count->run->session;
    const struct operand *operand = &counted->aggregate.keys[index];
    pt_value given = subtotal->keys[index];
    if (operand->kind == OPERAND_EVENT)
        return PT_NAME(counted->name);
    if (given.kind != PT_VALUE_UINT)
        return given.kind == PT_VALUE_TEXT ? PT_NAME(pt_intern((pt_text){given.text, given.length}))
                                           : given;
    if (operand->kind == OPERAND_CGROUP) {
        const pt_name *const *path = pt_map_find(session->machine.cgroup_paths, &given.bits);
        return path ? PT_NAME(*path) : PT_NONE;
    }
    if (operand->kind == OPERAND_STACK ||
        (operand->field && operand->field->kind == PT_FIELD_CHARS))
        return noted_key(session, subtotal, index);
    return operand->field ? number_key(counted, index, given.bits) : given;
}

static void add_subtotal(struct aggregate *aggregate, const struct subtotal *subtotal)
{
    const struct counted_type *counted = (struct counted_type *)aggregate;
    const struct count *count = counted->count;
    if (count->run->stopped && subtotal->since >= count->run->stopped_at)
        return;
    pt_value key[MAX_OPERANDS];
    const pt_name *comm = NULL, *cgroup = NULL;
    for (size_t i = 0; i < aggregate->key_count; i++) {
        key[i] = key_of(counted, subtotal, i);
        comm = aggregate->keys[i].kind == OPERAND_COMM ? key[i].name : comm;
        cgroup = aggregate->keys[i].kind == OPERAND_CGROUP ? key[i].name : cgroup;
    }
    if (!selection_has_names(&count->run->session->selection, comm, cgroup))
        return;
    bool lacks_amount = count->amount.column && aggregate->amount.kind == OPERAND_ABSENT;
    if (lacks_amount)
        *count->unknown_amounts += subtotal->count;
    if (!lacks_amount || !aggregate->histogram)
        group_add_many(pt_group_of(count->result, key), subtotal->count, subtotal->sum,
                       subtotal->octave);
}

/* Why the type's events must reach ptrace, or NULL. */
static const char *need_of_events(const struct session *session, const struct event_type *type)
{
    if (!session->source->ops->aggregate)
        return "the input is a recording";
    if (type->public.kind != PT_TYPE_TRACEPOINT)
        return intern_format("%s is not a tracepoint or a probe", type->public.name);
    if (session->job->selection.time)
        return "--time selects among the events";
    for (size_t i = 0; i < type->route->subscribers.count; i++) {
        const struct subscriber *subscriber = &type->route->subscribers.items[i];
        const struct counted_type *counted = subscriber->state;
        if (subscriber->handler != count_event || counted->count->spec.way == PT_COUNT_IN_PTRACE)
            return intern_format("%s reads each event of %s", subscriber->run->plugin->name,
                                 type->public.name);
    }
    return NULL;
}

static bool may_do_without(const struct count *count, const char *refusal)
{
    if (count->spec.way == PT_COUNT_IN_KERNEL)
        pt_fail(count->run, "cannot count in the kernel: %s", refusal);
    return count->spec.way != PT_COUNT_IN_KERNEL;
}

/* Globs over names are matched here, so the source counts by the names too. */
static void offer_type(struct session *session, struct counted_type *counted)
{
    struct aggregate *aggregate = &counted->aggregate;
    const struct route *route = aggregate->type->route;
    for (size_t i = 0; i < route->subscribers.count; i++)
        if (route->subscribers.items[i].state == counted)
            aggregate->filter = route->subscribers.items[i].filter;
    if (session->selection.comms)
        aggregate->keys[aggregate->key_count++] = (struct operand){OPERAND_COMM};
    if (session->selection.cgroups)
        aggregate->keys[aggregate->key_count++] = (struct operand){OPERAND_CGROUP};
    aggregate->add = add_subtotal;
    struct aggregation *offer = &session->counts.offer;
    *PT_PUSH(offer->aggregates) = aggregate;
    offer->max_keys = PT_MAX(offer->max_keys, counted->count->spec.max_keys);
}

/* The longest time of which every tick's interval is a multiple. */
static uint64_t common_step(const struct hooks *ticks)
{
    uint64_t step = 0;
    for (size_t i = 0; i < ticks->count; i++) {
        for (uint64_t other = ticks->items[i].interval; other;) {
            uint64_t rest = step % other;
            step = other;
            other = rest;
        }
    }
    return step;
}

static bool prepare_offer(struct session *session)
{
    struct aggregation *offer = &session->counts.offer;
    *offer = (struct aggregation){.pids = &session->selection.pids,
                                  .tids = &session->selection.tids,
                                  .cpus = &session->selection.cpus,
                                  .comms = session->selection.comms,
                                  .step = common_step(&session->timeline.ticks)};
    for (size_t i = 0; i < session->counts.all.count; i++) {
        const struct count *count = session->counts.all.items[i];
        for (size_t j = 0; j < count->types.count; j++) {
            const char *need = need_of_events(session, count->types.items[j]->aggregate.type);
            if (!need)
                offer_type(session, count->types.items[j]);
            else if (!may_do_without(count, need))
                return false;
        }
    }
    return true;
}

static void take_notes(struct session *session, pt_run *run)
{
    session->counts.notes = pt_map_new(1, sizeof(pt_value));
    if (session->counts.offer.notes)
        *PT_PUSH(route_of(session->counts.offer.notes)->subscribers) =
            (struct subscriber){keep_note, run, run, .all = true};
}

static const struct count *count_of(const struct aggregate *aggregate)
{
    return ((const struct counted_type *)aggregate)->count;
}

bool counts_offer(struct session *session)
{
    struct aggregation *offer = &session->counts.offer;
    if (!prepare_offer(session) || !offer->aggregates.count)
        return !session_failed(session);
    struct error refusal = {0};
    session->counts.handed_over = session->source->ops->aggregate(session->source, offer, &refusal);
    for (size_t i = 0; i < offer->aggregates.count; i++) {
        if (session->counts.handed_over)
            offer->aggregates.items[i]->type->capture.wanted = false;
        else if (!may_do_without(count_of(offer->aggregates.items[i]), refusal.message))
            return false;
    }
    session->counts.notes_run =
        (pt_run){session, count_of(offer->aggregates.items[0])->run->plugin};
    take_notes(session, &session->counts.notes_run);
    return true;
}

void counts_collect(struct session *session, uint64_t until)
{
    if (session->counts.handed_over)
        session->source->ops->collect(session->source, until, &session->quality, session->error);
}
