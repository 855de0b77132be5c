/* Derived events: their types, and the order in which their publishers start and finish. */
#include "base/text.h"
#include "event/filter.h"
#include "host/bundled.h"
#include "host/session.h"

#include <stdlib.h>

const pt_field INTERVAL_FIELDS[] = {
    PT_FIELD(pt_interval, start, PT_FIELD_INT, .unit = PT_UNIT_TIME),
    PT_FIELD(pt_interval, duration, PT_FIELD_INT, .unit = PT_UNIT_NS),
    PT_FIELD(pt_interval, open, PT_FIELD_BOOL),
};

static void set_fields(struct event_type *type, const pt_field *own)
{
    size_t count = PT_COUNT(INTERVAL_FIELDS);
    for (const pt_field *field = own; field && field->name; field++)
        count++;
    pt_field *fields = pt_alloc(count, sizeof *fields);
    for (size_t i = 0; i < count; i++) {
        fields[i] = i < PT_COUNT(INTERVAL_FIELDS) ? INTERVAL_FIELDS[i] : *own++;
        type->min_payload = PT_MAX(type->min_payload, fields[i].offset + fields[i].size);
    }
    type->public.fields = type->route->fields = fields;
    type->public.field_count = count;
}

static bool add_derived(pt_run *run, const pt_derived *derived)
{
    struct session *session = run->session;
    struct catalog *catalog = &session->source->catalog;
    if (!strchr(derived->name, '.'))
        return fail(session->error,
                    "%s publishes '%s', but a derived event is named like family.event",
                    run->plugin->name, derived->name);
    /* The user's plugins come first, and so replace a bundled publisher. */
    if (catalog_find(catalog, derived->name))
        return !run->named || fail(session->error, "%s publishes %s, which exists already",
                                   run->plugin->name, derived->name);
    struct event_type *type = catalog_add(catalog, derived->name, PT_TYPE_DERIVED, session->error);
    if (!type)
        return false;
    type->public.details = derived->summary;
    type->public.has = PT_HAS_TIME | PT_HAS_CPU | PT_HAS_TID | PT_HAS_PAYLOAD | PT_HAS_STACK;
    route_of(type)->publisher = run;
    type->route->derived = derived;
    set_fields(type, derived->fields);
    return true;
}

static bool add_run(struct session *session, struct handler handler, bool named)
{
    pt_run *run = pt_alloc(1, sizeof *run);
    *run = (pt_run){session, handler.plugin, handler.options, .named = named, .wanted = named};
    *PT_PUSH(session->runs) = run;
    for (const pt_derived *derived = handler.plugin->publishes; derived && derived->name; derived++)
        if (!add_derived(run, derived))
            return false;
    return true;
}

static bool is_named(const struct job *job, const pt_plugin *plugin)
{
    for (size_t i = 0; i < job->handler_count; i++)
        if (job->handlers[i].plugin == plugin)
            return true;
    return false;
}

static bool rank_run(pt_run *run, size_t *ranked);

static bool rank_publishers_of(struct session *session, const char *const *patterns, size_t *ranked)
{
    const struct catalog *catalog = &session->source->catalog;
    for (; patterns && *patterns; patterns++) {
        pt_text glob;
        for (pt_text rest = pt_text_of(*patterns); text_split(&rest, '|', &glob);) {
            for (size_t i = 0; memchr(glob.data, '.', glob.length) && i < catalog->types.count;
                 i++) {
                struct event_type *type = catalog->types.items[i];
                if (route_of(type)->publisher &&
                    event_type_matches(&type->public, pt_intern(glob)->data) &&
                    !rank_run(type->route->publisher, ranked))
                    return false;
            }
        }
    }
    return true;
}

/* Ranks the run after every publisher that it depends on. */
static bool rank_run(pt_run *run, size_t *ranked)
{
    struct session *session = run->session;
    if (run->ranking)
        return fail(session->error, "derived events form a cycle: %s depends on what it publishes",
                    run->plugin->name);
    if (run->rank)
        return true;
    run->ranking = true;
    for (const pt_derived *derived = run->plugin->publishes; derived && derived->name; derived++)
        if (!rank_publishers_of(session, derived->needs, ranked) ||
            !rank_publishers_of(session, derived->uses, ranked))
            return false;
    run->ranking = false;
    run->rank = ++*ranked;
    return true;
}

static int by_rank(const void *a, const void *b)
{
    size_t left = (*(pt_run *const *)a)->rank, right = (*(pt_run *const *)b)->rank;
    return (left > right) - (left < right);
}

bool plan_runs(struct session *session)
{
    const struct job *job = session->job;
    for (size_t i = 0; i < job->handler_count; i++)
        if (!add_run(session, job->handlers[i], true))
            return false;
    for (const pt_plugin *const *plugin = bundled_plugins; *plugin; plugin++)
        if ((*plugin)->publishes && !is_named(job, *plugin) &&
            !add_run(session, (struct handler){*plugin}, false))
            return false;

    size_t ranked = 0;
    pt_run **runs = session->runs.items;
    for (size_t i = 0; i < session->runs.count; i++)
        if (runs[i]->plugin->publishes && !rank_run(runs[i], &ranked))
            return false;
    for (size_t i = 0; i < session->runs.count; i++)
        rank_run(runs[i], &ranked);
    if (runs)
        qsort(runs, session->runs.count, sizeof *runs, by_rank);
    return true;
}

bool derived_is_available(struct session *session, const pt_derived *derived)
{
    for (const char *const *pattern = derived->needs; pattern && *pattern; pattern++)
        if (!find_type(session, *pattern))
            return false;
    return true;
}

pt_demand pt_demand_for(pt_run *run, const char *name)
{
    const struct event_type *type = catalog_find(&run->session->source->catalog, name);
    if (!type || !type->route || type->route->publisher != run || !type->capture.wanted)
        return (pt_demand){0};
    return (pt_demand){&type->public, type->capture.stack, type->capture.cgroup,
                       !type->capture.details};
}

bool pt_may_be_wanted(const pt_type *type, const pt_interval *payload, const char *const *known)
{
    const struct event_type *derived = event_type_of(type);
    pt_event event = {
        .type = type, .payload = (const uint8_t *)payload, .payload_size = derived->min_payload};
    for (size_t i = 0; i < derived->route->subscribers.count; i++) {
        const struct filter *filter = derived->route->subscribers.items[i].filter;
        if (!filter || filter_may_match(filter, &event, known))
            return true;
    }
    return false;
}
