/* Matches subscriptions to types, and so builds each type's route and tells the source what to
 * read. */
#include "base/intern.h"
#include "base/memory.h"
#include "base/text.h"
#include "event/filter.h"
#include "host/session.h"

#include <stdlib.h>

/* The kernel takes a page of text, and the live source adds terms of its own. */
enum { MAX_KERNEL_FILTER = 3500 };

bool require_starting(pt_run *run, const char *what)
{
    if (run->session->phase != STARTING)
        pt_fail(run, "%s can %s only while it starts", run->plugin->name, what);
    return run->session->phase == STARTING;
}

struct route *route_of(struct event_type *type)
{
    if (!type->route)
        type->route = pt_alloc(1, sizeof *type->route);
    return type->route;
}

void release_routes(struct session *session)
{
    const struct catalog *catalog = &session->source->catalog;
    for (size_t i = 0; i < catalog->types.count; i++) {
        struct route *route = route_of(catalog->types.items[i]);
        for (size_t j = 0; j < route->subscribers.count; j++)
            if (route->subscribers.items[j].filter)
                filter_free(route->subscribers.items[j].filter);
        free(route->subscribers.items);
        free(route->fields);
        free(route);
        catalog->types.items[i]->route = NULL;
    }
}

/* A glob reaches derived events only if it has their dot, so that "sched*" does not count twice. */
static bool glob_reaches(const struct session *session, const struct event_type *type,
                         const char *glob)
{
    if (type->public.kind == PT_TYPE_DERIVED && !strchr(glob, '.'))
        return false;
    return event_type_matches(&type->public, glob) ||
           catalog_has_alias(&session->source->catalog, type, glob);
}

static bool is_chosen(const struct session *session, const struct event_type *type)
{
    const struct job *job = session->job;
    for (size_t i = 0; i < job->event_count; i++)
        if (glob_reaches(session, type, job->events[i]))
            return true;
    if (session->source->input.live)
        return catalog_has_alias(&session->source->catalog, type, "*");
    return !job->event_count && type->public.kind != PT_TYPE_DERIVED && !type->auxiliary;
}

static bool matches(struct session *session, struct event_type *type, const char *glob)
{
    if (!(strcmp(glob, "*") == 0 ? is_chosen(session, type) : glob_reaches(session, type, glob)))
        return false;
    const pt_derived *derived = route_of(type)->derived;
    return !derived || derived_is_available(session, derived);
}

static bool load_types(struct session *session, const char *glob)
{
    struct source *source = session->source;
    bool is_known = strcmp(glob, "*") == 0
                        ? session->job->event_count > 0
                        : catalog_find(&source->catalog, glob) && !is_probe_name(glob);
    return !source->ops->load_types || is_known || session->phase != STARTING ||
           source->ops->load_types(source, glob, session->error);
}

static struct event_type *first_match(struct session *session, const char *glob)
{
    struct source *source = session->source;
    if (!load_types(session, glob))
        return NULL;
    for (size_t i = 0; i < source->catalog.types.count; i++)
        if (matches(session, source->catalog.types.items[i], glob))
            return source->catalog.types.items[i];
    return NULL;
}

/* The first of the pattern's alternatives that matches anything, or else its first. */
static const char *choose_glob(struct session *session, const char *pattern)
{
    pt_text alternative;
    for (pt_text rest = pt_text_of(pattern); text_split(&rest, '|', &alternative);)
        if (first_match(session, pt_intern(alternative)->data))
            return pt_intern(alternative)->data;
    const char *first = pt_intern((pt_text){pattern, strcspn(pattern, "|")})->data;
    if (session->source->ops->load_unfired && session->phase == STARTING)
        session->source->ops->load_unfired(session->source, first);
    return first;
}

struct event_type *find_type(struct session *session, const char *pattern)
{
    return first_match(session, choose_glob(session, pattern));
}

/* What the kernel cannot filter is captured, as each subscriber's own filter has the last word. */
static void widen_capture(struct capture *capture, const pt_subscription *spec,
                          const struct filter *parsed)
{
    const char *filter = parsed ? filter_for_kernel(parsed) : NULL;
    if (!capture->wanted)
        capture->filter = filter;
    else if (capture->filter)
        capture->filter = filter ? intern_format("%s||%s", capture->filter, filter) : NULL;
    if (capture->filter && strlen(capture->filter) > MAX_KERNEL_FILTER)
        capture->filter = NULL;
    capture->wanted = true;
    capture->stack |= spec->stack;
    capture->system_wide |= spec->system_wide;
    capture->cgroup |= spec->cgroup;
    capture->user_abi |= spec->user_abi;
    capture->details |= !spec->times_only;
}

static void want_publisher(pt_run *run, const struct event_type *type)
{
    pt_run *publisher = type->route->publisher;
    if (publisher->started)
        pt_fail(
            run,
            "%s subscribes to %s, so it must list that in the needs or uses of what it publishes",
            run->plugin->name, type->public.name);
    publisher->wanted = true;
}

/* Subscribers are called in the order in which they came, the late ones last. */
static void enlist(struct route *route, struct subscriber subscriber)
{
    struct subscriber *place = PT_PUSH(route->subscribers);
    for (; !subscriber.late && place > route->subscribers.items && place[-1].late; place--)
        *place = place[-1];
    *place = subscriber;
}

static void attach(const struct subscription *subscription, struct event_type *type)
{
    pt_run *run = subscription->run;
    const pt_subscription *spec = &subscription->spec;
    struct subscriber subscriber = {spec->handler, spec->state, run, .all = spec->all,
                                    .late = spec->late};
    if (spec->bind && !(subscriber.state = spec->bind(run, spec->state, &type->public)))
        return;
    run->session->choosy |= spec->filter || run->session->selection.active;
    if (spec->filter &&
        !(subscriber.filter = filter_parse(spec->filter, &type->public, run->session->error))) {
        run->stopped = run->session->sink.stop = true;
        return;
    }
    struct route *route = route_of(type);
    enlist(route, subscriber);
    widen_capture(&type->capture, spec, subscriber.filter);
    if (route->publisher)
        want_publisher(run, type);
}

void adopt_type(struct sink *sink, struct event_type *type)
{
    struct session *session = session_of(sink);
    route_of(type)->tracked = tracker_adopt(&session->tracker, &type->public);
    for (size_t i = 0; session->phase != STARTING && i < session->subscriptions.count; i++)
        if (matches(session, type, session->subscriptions.items[i].spec.pattern))
            attach(&session->subscriptions.items[i], type);
    /* A live source opens only what handlers ask for. */
    if (type->route->tracked != TRACKED_NOT && !session->source->input.live &&
        session->subscriptions.count)
        type->capture.wanted = true;
}

const pt_type *pt_subscribe(pt_run *run, const pt_subscription *given)
{
    struct session *session = run->session;
    struct subscription subscription = {run};
    pt_subscription *spec = &subscription.spec;
    copy_sized(spec, sizeof *spec, given, given->size);
    if (!spec->pattern || !spec->handler)
        pt_fail(run, "%s subscribes without a pattern or a handler", run->plugin->name);
    if (!spec->pattern || !spec->handler || !require_starting(run, "subscribe"))
        return NULL;
    spec->pattern = choose_glob(session, spec->pattern);
    spec->filter = spec->filter ? pt_name_of(spec->filter)->data : NULL;
    *PT_PUSH(session->subscriptions) = subscription;

    struct event_type *first = first_match(session, spec->pattern);
    session->wants_stacks |= spec->stack;
    note_request(session, spec->pattern, !first && !spec->optional);
    const struct catalog *catalog = &session->source->catalog;
    for (size_t i = 0; i < catalog->types.count && !session_failed(session); i++)
        if (matches(session, catalog->types.items[i], spec->pattern))
            attach(&subscription, catalog->types.items[i]);
    return first ? &first->public : NULL;
}

const pt_field *pt_bind(pt_run *run, const pt_type *type, const char *name)
{
    const pt_field *field = pt_find_field(type, name);
    if (field || !type)
        return field;
    const struct source *source = run->session->source;
    pt_buffer others = {0};
    for (size_t i = 0; i < type->field_count; i++)
        if (!type->fields[i].common)
            pt_put_format(&others, "%s%s", others.length ? ", " : "it has ", type->fields[i].name);
    const char *why =
        source->formats_missing ? source->formats_missing : "it was recorded without fields";
    pt_fail(run, "%s needs the field '%s' of %s, which %s lacks: %s", run->plugin->name, name,
            type->name, source->input.name, others.length ? pt_buffer_string(&others) : why);
    free(others.data);
    return NULL;
}
