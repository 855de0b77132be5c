/* The live source's catalog, which grows as handlers ask for events. */
#include "live/source.h"

#include "base/intern.h"
#include "live/state.h"

#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

static const uint32_t ALWAYS_SAMPLED =
    PT_HAS_TIME | PT_HAS_CPU | PT_HAS_TID | PT_HAS_IP | PT_HAS_PERIOD;

static bool add_type(struct live_source *live, const struct live_event *event, const char *pattern,
                     struct error *error)
{
    struct catalog *catalog = &live->source.catalog;
    struct event_type *type = catalog_add(
        catalog, event->name, event->tracepoint ? PT_TYPE_TRACEPOINT : PT_TYPE_COUNTER, error);
    if (!type)
        return false;
    catalog_add_alias(catalog, type, pattern);
    if (type->public.has)
        return type->tracepoint == event->tracepoint ||
               fail_usage(error, "%s is asked for twice, with different arguments", event->name);
    type->public.has = ALWAYS_SAMPLED | (event->tracepoint ? PT_HAS_PAYLOAD : 0U) |
                       (live->options.call_graph ? PT_HAS_STACK : 0U);
    *PT_PUSH(live->known) = (struct known_event){*event, type};
    return !event->tracepoint || event_type_set_format(type, event->tracepoint, error);
}

/* An event that cannot be had is only missing, as its subscriber may do without it. */
static bool load_types(struct source *source, const char *pattern, struct error *error)
{
    struct live_source *live = (struct live_source *)source;
    bool is_new;
    const char **problem =
        pt_map_insert(live->asked, PT_WORDS((uintptr_t)pt_name_of(pattern)), &is_new);
    struct live_events found = {0};
    struct error cause = {0};
    if (is_new &&
        !find_events(live->finder, strcmp(pattern, "*") ? pattern : default_profile_event(), &found,
                     &cause)) {
        *problem = pt_name_of(cause.message)->data;
        found.count = 0;
    }
    for (size_t i = 0; i < found.count && add_type(live, &found.items[i], pattern, error); i++)
        continue;
    free(found.items);
    return error->status == STATUS_OK;
}

static const char *why_missing(struct source *source, const char *pattern)
{
    const char **problem = pt_map_find(((struct live_source *)source)->asked,
                                       PT_WORDS((uintptr_t)pt_name_of(pattern)));
    return problem ? *problem : NULL;
}

/* Such as page faults, which can all be taken, where a clock or a PMU can only be sampled. */
static bool may_take_every_hit(const struct perf_event_attr *attr,
                               const struct sampling_options *options)
{
    return attr->type == PERF_TYPE_SOFTWARE && attr->config > PERF_COUNT_SW_TASK_CLOCK &&
           !attr->sample_period && !options->frequency && !options->period;
}

void live_source_wanted(struct source *source, struct live_events *events,
                        struct sampling_options *options)
{
    struct live_source *live = (struct live_source *)source;
    bool leader_wanted = false;
    for (size_t i = 0; i < live->known.count; i++) {
        const struct known_event *known = &live->known.items[i];
        const struct capture *capture = &known->type->capture;
        bool in_group = known->event.in_group && leader_wanted;
        leader_wanted = in_group || capture->wanted;
        if (!capture->wanted)
            continue;
        struct live_event *event = PT_PUSH(*events);
        *event = known->event;
        event->in_group = in_group;
        event->stack |= capture->stack;
        if (capture->every_hit && may_take_every_hit(&event->attr, options))
            event->attr.sample_period = 1;
        event->user_abi = capture->user_abi;
        event->system_wide = capture->system_wide;
        event->filter = event->tracepoint ? capture->filter : NULL;
    }
    for (size_t i = 0; i < source->catalog.types.count; i++)
        options->cgroups |= source->catalog.types.items[i]->capture.cgroup;
}

struct event_finder *live_source_finder(struct source *source)
{
    return ((struct live_source *)source)->finder;
}

static bool takes_every_hit(const struct live_source *live, const struct live_event *event)
{
    return live->options.period <= 1 && event->attr.sample_period <= 1 && !event->explicit_modes;
}

static bool find_counted(const struct live_source *live, const struct aggregate *aggregate,
                         struct live_event *event, struct error *refusal)
{
    for (size_t i = 0; i < live->known.count; i++)
        if (live->known.items[i].type == aggregate->type)
            *event = live->known.items[i].event;
    if (aggregate->type->capture.stack && live->options.call_graph == CALL_GRAPH_DWARF)
        return fail(refusal, "BPF cannot unwind stacks by DWARF");
    return takes_every_hit(live, event) || fail(refusal, "%s is sampled", event->name);
}

static bool add_notes(struct live_source *live, struct aggregation *aggregation,
                      struct error *error)
{
    struct live_event event = note_event();
    if (!add_type(live, &event, event.name, error))
        return false;
    struct event_type *type = aggregation->notes = catalog_find(&live->source.catalog, event.name);
    type->public.has |= PT_HAS_STACK | PT_HAS_PAYLOAD;
    type->min_payload = sizeof(uint64_t);
    type->auxiliary = true;
    type->capture = (struct capture){.wanted = true, .system_wide = true};
    return true;
}

static bool aggregate(struct source *source, struct aggregation *aggregation, struct error *refusal)
{
    struct live_source *live = (struct live_source *)source;
    struct live_event *events = pt_alloc(aggregation->aggregates.count, sizeof *events);
    for (size_t i = 0; i < aggregation->aggregates.count; i++)
        find_counted(live, aggregation->aggregates.items[i], &events[i], refusal);
    if (refusal->status == STATUS_OK)
        live->counter = kernel_counter_new(aggregation, events, live->target, refusal);
    free(events);
    if (live->counter && kernel_counter_needs_notes(live->counter) &&
        !add_notes(live, aggregation, refusal)) {
        kernel_counter_free(live->counter);
        live->counter = NULL;
    }
    return live->counter;
}

static void collect(struct source *source, uint64_t until, struct quality *quality,
                    struct error *error)
{
    struct live_source *live = (struct live_source *)source;
    kernel_counter_collect(live->counter, live->origin, until, quality, error);
}

static void close_live(struct source *source)
{
    struct live_source *live = (struct live_source *)source;
    if (live->sampler.target)
        sampler_close(&live->sampler);
    kernel_counter_free(live->counter);
    event_finder_free(live->finder);
    pt_map_free(live->asked);
    free(live->known.items);
    source_release(source);
    free(live);
}

struct source *live_source_new(struct target *target, const struct sampling_options *options)
{
    static const struct source_ops ops = {load_types, why_missing, stream_live,
                                          close_live, aggregate,   collect};
    struct live_source *live = pt_alloc(1, sizeof *live);
    live->target = target;
    live->options = *options;
    live->finder = event_finder_new();
    live->asked = pt_map_new(1, sizeof(const char *));
    struct utsname host;
    uname(&host);
    live->source.ops = &ops;
    live->source.input = (pt_input){.name = "the running kernel",
                                    .format = "live",
                                    .arch = pt_name_of(host.machine)->data,
                                    .page_size = (uint32_t)getpagesize(),
                                    .live = true};
    source_add_fact(&live->source, "hostname", pt_text_of(host.nodename));
    source_add_fact(&live->source, "os release", pt_text_of(host.release));
    source_add_fact(&live->source, "arch", pt_text_of(host.machine));
    return &live->source;
}
