/* Decides what to record: what -e names, and what the handlers subscribe to. */
#include "base/intern.h"
#include "cli/formats.h"
#include "cli/record.h"
#include "host/host.h"

#include <stdlib.h>

/* What perf's commands of a family use beyond what ours do. A kernel may lack any of them. */
static const struct {
    const char *family, *event;
} FOR_PERF[] = {
    {"sched", "sched:sched_stat_runtime"},
    {"sched", "sched:sched_migrate_task"},
    {"sched", "sched:sched_process_fork"},
};

static struct live_event *find_named(const struct live_events *events, const char *name)
{
    for (size_t i = 0; i < events->count; i++)
        if (strcmp(events->items[i].name, name) == 0)
            return &events->items[i];
    return NULL;
}

/* A tracepoint that was opened twice would have each of its hits counted twice. */
static void add_named(struct live_events *events, struct live_event event, bool is_grouped)
{
    struct live_event *twin =
        event.tracepoint && !is_grouped ? find_named(events, event.name) : NULL;
    if (!twin || twin->tracepoint != event.tracepoint)
        *PT_PUSH(*events) = event;
    else if (twin->filter && event.filter)
        twin->filter = intern_format("(%s) || (%s)", twin->filter, event.filter);
    else
        twin->filter = NULL;
}

static bool add_request(struct event_finder *finder, struct event_request request,
                        struct live_events *events, struct error *error)
{
    struct live_events found = {0};
    bool sound = find_events(finder, request.list, &found, error), any_tracepoint = false;
    for (size_t i = 0; sound && i < found.count; i++) {
        struct live_event event = found.items[i];
        any_tracepoint |= event.tracepoint != NULL;
        if (event.tracepoint && request.filter)
            event.filter = request.filter;
        add_named(events, event,
                  event.in_group || (i + 1 < found.count && found.items[i + 1].in_group));
    }
    free(found.items);
    return sound &&
           (any_tracepoint || !request.filter ||
            fail_usage(error, "--filter is for tracepoints, and -e %s has none", request.list));
}

static bool plan(const struct record_request *request, const struct loaded_handler *loaded,
                 size_t count, struct source *source, struct error *error)
{
    struct handler *handlers = pt_alloc(count, sizeof *handlers);
    PT_ARRAY(const char *) patterns = {0};
    bool complete = true;
    const char *format = "text";
    for (size_t i = 0; i < count; i++) {
        /* `why` records the same for any task, so the user need not name one yet. */
        const pt_option *subject = next_positional(&loaded[i].options);
        if (subject && loaded[i].plugin == find_bundled_plugin("why"))
            loaded[i].options.values[subject - loaded[i].options.options] =
                PT_NAME(pt_name_of("*"));
        format = loaded[i].plugin->format ? loaded[i].plugin->format : format;
        handlers[i] = (struct handler){loaded[i].plugin, loaded[i].options.values};
        complete = complete && check_required(&loaded[i].options, loaded[i].command, error);
    }
    pt_text event;
    for (size_t i = 0; i < request->events.count; i++)
        for (pt_text rest = pt_text_of(request->events.items[i].list);
             split_event_list(&rest, &event);)
            *PT_PUSH(patterns) = pt_intern(event)->data;
    struct job job = {handlers, count, patterns.items, patterns.count,
                      .report = {find_writer(format, error), .top = -1}};
    bool planned = complete && plan_job(&job, source, error);
    free(patterns.items);
    free(handlers);
    return planned;
}

/* One command of a family may need what this kernel lacks; the last one left reports for itself. */
static void drop_impossible_handlers(struct record_request *request)
{
    for (size_t i = request->handlers.count; i-- && request->handlers.count > 1;) {
        struct loaded_handler *handler = &request->handlers.items[i];
        struct source *trial = live_source_new(NULL, &request->sampling);
        struct error cause = {0};
        if (!plan(request, handler, 1, trial, &cause)) {
            warning("not recording for %s: %s", handler->command, cause.message);
            unload_handler(handler);
            *handler = request->handlers.items[--request->handlers.count];
        }
        trial->ops->close(trial);
    }
}

static void add_for_perf(const char *family, struct event_finder *finder,
                         struct live_events *events)
{
    for (size_t i = 0; i < PT_COUNT(FOR_PERF); i++)
        if (strcmp(FOR_PERF[i].family, family) == 0 && !find_named(events, FOR_PERF[i].event) &&
            find_events(finder, FOR_PERF[i].event, events, &(struct error){0}))
            events->items[events->count - 1].system_wide = true;
}

/* An event that -e names too keeps the filter, or the lack of one, that the user gave it. */
static bool add_subscribed(struct record_request *request, struct source *source,
                           struct live_events *events, struct error *error)
{
    if (request->family)
        drop_impossible_handlers(request);
    if (!plan(request, request->handlers.items, request->handlers.count, source, error))
        return false;
    struct live_events wanted = {0};
    live_source_wanted(source, &wanted, &request->sampling);
    for (size_t i = 0; i < wanted.count; i++) {
        struct live_event *event = find_named(events, wanted.items[i].name);
        if (!event)
            *(event = PT_PUSH(*events)) = wanted.items[i];
        event->stack |= wanted.items[i].stack;
        event->user_abi |= wanted.items[i].user_abi;
        event->system_wide |= wanted.items[i].system_wide;
    }
    free(wanted.items);
    if (request->family)
        add_for_perf(request->family, live_source_finder(source), events);
    return events->count ||
           fail_usage(error, "no handler subscribes to an event, so there is nothing to record");
}

bool choose_events(struct record_request *request, struct source *source,
                   struct live_events *events, struct error *error)
{
    struct event_finder *finder = live_source_finder(source);
    for (size_t i = 0; i < request->events.count; i++)
        if (!add_request(finder, request->events.items[i], events, error))
            return false;
    if (request->handlers.count)
        return add_subscribed(request, source, events, error);
    return events->count || find_events(finder, default_profile_event(), events, error);
}
