#include "live/events.h"

#include "base/text.h"
#include "event/catalog.h"
#include "event/local.h"
#include "event/perf/names.h"
#include "live/descriptors.h"

#include <stdlib.h>
#include <unistd.h>

struct event_finder {
    struct tracepoints *formats;
};

struct search {
    struct event_finder *finder;
    struct live_events *events;
    struct error *error;
};

struct event_finder *event_finder_new(void)
{
    struct event_finder *finder = pt_alloc(1, sizeof *finder);
    finder->formats = tracepoints_new(local_abi());
    return finder;
}

void event_finder_free(struct event_finder *finder)
{
    tracepoints_free(finder->formats);
    free(finder);
}

static bool add_tracepoint(void *context, const char *system, const char *name)
{
    struct search *search = context;
    struct tracepoint *format =
        load_local_tracepoint(search->finder->formats, system, name, search->error);
    if (format)
        *PT_PUSH(*search->events) = (struct live_event){
            format->name, {.type = PERF_TYPE_TRACEPOINT, .config = format->id}, format};
    return format != NULL;
}

static bool find_event(struct search *search, const char *name)
{
    size_t before = search->events->count;
    for (const struct generic_event *event = generic_events; event->name; event++)
        if (strcmp(name, event->name) == 0 || (event->alias && strcmp(name, event->alias) == 0))
            *PT_PUSH(*search->events) =
                (struct live_event){name, {.type = event->type, .config = event->config}};
    if (strchr(name, ':') && !each_local_tracepoint(name, add_tracepoint, search, search->error))
        return false;
    return search->events->count > before ||
           fail(search->error, "this kernel has no event %s; `ptrace list` shows those that it has",
                name);
}

bool find_events(struct event_finder *finder, const char *list, struct live_events *events,
                 struct error *error)
{
    struct search search = {finder, events, error};
    pt_text name;
    for (pt_text rest = pt_text_of(list); split_event_list(&rest, &name);)
        if (!find_event(&search, pt_intern(name)->data))
            return false;
    return true;
}

const char *default_profile_event(void)
{
    struct perf_event_attr cycles = {.type = PERF_TYPE_HARDWARE,
                                     .sample_period = 1000000,
                                     .disabled = 1,
                                     .exclude_kernel = 1,
                                     .exclude_hv = 1};
    int fd = perf_event_open(&cycles, 0, -1, -1, 0);
    if (fd >= 0)
        close(fd);
    return fd >= 0 ? "cycles" : "cpu-clock";
}
