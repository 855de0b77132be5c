/* pt_count(): a handler of the host's own, which count_offer.c may hand over to the source. */
#include "host/count.h"

#include "base/intern.h"
#include "base/text.h"
#include "results/group.h"

#include <stdlib.h>

void count_event(void *state, const pt_event *event)
{
    const struct counted_type *counted = state;
    const struct count *count = counted->count;
    pt_value key[PT_MAX_KEYS];
    for (size_t i = 0; i < count->key_count; i++)
        key[i] = read_key(counted, i, event);
    __int128 amount = 0;
    if (count->amount.column && !read_amount(&counted->aggregate.amount, event, &amount)) {
        ++*count->unknown_amounts;
        if (counted->aggregate.histogram)
            return;
    }
    int32_t octave = amount > INT64_MAX ? LAST_OCTAVE : octave_of((int64_t)amount);
    group_add_many(pt_group_of(count->result, key), 1, amount, octave);
}

static void bind_keys(struct counted_type *counted)
{
    const struct count *count = counted->count;
    struct aggregate *aggregate = &counted->aggregate;
    const pt_type *type = &aggregate->type->public;
    aggregate->key_count = count->key_count;
    for (size_t i = 0; i < count->key_count; i++) {
        aggregate->keys[i] = bind_count_term(count->run, &count->keys[i], type, false);
        counted->styles[i] = style_of(&count->keys[i], &aggregate->keys[i], type);
    }
}

/* A type that two of the patterns match is counted once. */
static void *bind_type(pt_run *run, void *state, const pt_type *type)
{
    struct count *count = state;
    bool is_new;
    pt_map_insert(count->bound, PT_WORDS((uintptr_t)type), &is_new);
    if (!is_new)
        return NULL;
    struct counted_type *counted = *PT_PUSH(count->types) = pt_alloc(1, sizeof *counted);
    counted->count = count;
    counted->name = pt_name_of(type->name);
    counted->aggregate.type = event_type_of(type);
    counted->aggregate.type->capture.every_hit = true;
    counted->aggregate.amount = bind_count_term(run, &count->amount, type, true);
    counted->aggregate.histogram = count->spec.hist;
    bind_keys(counted);
    for (size_t i = 0; i < count->key_count; i++)
        counted->aggregate.type->capture.user_abi |= counted->aggregate.keys[i].with_abi;
    return counted;
}

static bool has_key(const struct count *count, enum operand_kind kind)
{
    for (size_t i = 0; i < count->key_count; i++)
        if (count->keys[i].kind == kind)
            return true;
    return false;
}

static void subscribe(struct count *count)
{
    pt_text pattern;
    for (pt_text rest = pt_text_of(count->spec.events); split_event_list(&rest, &pattern);)
        pt_on(count->run, pt_intern(text_trim(pattern))->data, count_event, count, bind_type,
              .filter = count->spec.filter, .optional = count->spec.optional,
              .stack = has_key(count, OPERAND_STACK), .cgroup = has_key(count, OPERAND_CGROUP));
}

/* By what was asked for rather than by what was found, so that all inputs give the same columns. */
static bool needs_event_key(const struct count *count)
{
    const struct job *job = count->run->session->job;
    const char *events = count->spec.events;
    if (strcmp(events, "*") == 0 && job->event_count == 1)
        events = job->events[0];
    /* Brackets among a probe's arguments make no glob. */
    const pt_name *name = pt_intern((pt_text){events, strcspn(events, " (")});
    return !has_key(count, OPERAND_EVENT) &&
           (!count->key_count || count->types.count > 1 || is_glob(name->data));
}

static void add_event_key(struct count *count)
{
    if (count->key_count == PT_MAX_KEYS) {
        pt_fail_usage(count->run, "a count has at most %d keys, and the event is one", PT_MAX_KEYS);
        return;
    }
    memmove(count->keys + 1, count->keys, count->key_count++ * sizeof *count->keys);
    count->keys[0] = (struct count_term){"event", OPERAND_EVENT};
    for (size_t i = 0; i < count->types.count; i++)
        bind_keys(count->types.items[i]);
}

/* The unit of a term's field. Only some of the types need have that field, but one must. */
static pt_unit check_field(const struct count *count, const struct count_term *term)
{
    if (term->kind < OPERAND_FIELD || !count->types.count)
        return PT_UNIT_NONE;
    const pt_field *field = NULL;
    for (size_t i = 0; !field && i < count->types.count; i++)
        field = pt_find_field(&count->types.items[i]->aggregate.type->public, term->field);
    if (!field)
        pt_bind(count->run, &count->types.items[0]->aggregate.type->public, term->field);
    return field ? field->unit : PT_UNIT_NONE;
}

/* A field may have the name of one of the result's own columns, as write's `count` has. */
static const char *key_column(const struct count *count, const struct count_term *term)
{
    const char *own = count->spec.hist ? "count|low|high" : count->spec.sum ? "count|sum" : "count";
    return list_contains(own, '|', term->column) ? intern_format("args.%s", term->column)
                                                 : term->column;
}

static void declare_result(struct count *count)
{
    const pt_count_spec *spec = &count->spec;
    pt_column keys[PT_MAX_KEYS + 1] = {0};
    for (size_t i = 0; i < count->key_count; i++)
        keys[i] =
            (pt_column){key_column(count, &count->keys[i]), check_field(count, &count->keys[i])};
    pt_unit unit = check_field(count, &count->amount);
    unit = spec->unit ? spec->unit : unit;
    const pt_column sums[] = {{unit == PT_UNIT_NS ? "sum_ns" : "sum", unit}, {0}};
    pt_result_spec result = {sizeof result,
                             spec->hist ? PT_RESULT_HISTOGRAM : PT_RESULT_COUNTS,
                             spec->name ? spec->name : "counts",
                             spec->title,
                             keys,
                             spec->hist ? unit : PT_UNIT_NONE,
                             .sums = spec->sum ? sums : NULL,
                             .sort = spec->sum ? sums->name : NULL};
    struct session *session = count->run->session;
    if (spec->each)
        count->own_report =
            report_new(&session->job->report, session->output,
                       (struct result_namer){name_stack, name_kernel_address, session});
    count->result = spec->each ? report_add(count->own_report, NULL, &result, session->error)
                               : pt_result_new(count->run, &result);
}

static void flush(void *state, uint64_t time)
{
    const struct count *count = state;
    if (count->spec.each)
        result_hand_over(count->result, count->spec.each, count->spec.state, time);
    else
        pt_result_flush(count->result, time);
}

pt_result *pt_count_new(pt_run *run, const pt_count_spec *given)
{
    struct count *count = pt_alloc(1, sizeof *count);
    *PT_PUSH(run->session->counts.all) = count;
    count->run = run;
    count->bound = pt_map_new(1, 0);
    copy_sized(&count->spec, sizeof count->spec, given, given->size);
    count->spec.events = count->spec.events ? count->spec.events : "";
    if (!*count->spec.events)
        pt_fail(run, "%s counts without naming an event", run->plugin->name);
    else if (require_starting(run, "count") && parse_count_terms(count))
        subscribe(count);
    if (!pt_failed(run) && needs_event_key(count))
        add_event_key(count);
    if (count->amount.column)
        count->unknown_amounts = pt_counter(
            run, "unknown_amounts", "events lack the number to sum or to put in the histogram");
    declare_result(count);
    if (count->spec.interval)
        pt_every(run, count->spec.interval, flush, count);
    return count->result;
}

void counts_finish(struct session *session)
{
    counts_collect(session, UINT64_MAX);
    for (size_t i = 0; i < session->counts.all.count && !session_failed(session); i++) {
        struct count *count = session->counts.all.items[i];
        if (count->spec.each || count->spec.interval)
            flush(count, session->timeline.now);
    }
}

void counts_release(struct counts_of_run *counts)
{
    for (size_t i = 0; i < counts->all.count; i++) {
        struct count *count = counts->all.items[i];
        for (size_t j = 0; j < count->types.count; j++)
            free(count->types.items[j]);
        free(count->types.items);
        pt_map_free(count->bound);
        report_free(count->own_report);
        free(count);
    }
    free(counts->all.items);
    free(counts->offer.aggregates.items);
    pt_map_free(counts->notes);
}
