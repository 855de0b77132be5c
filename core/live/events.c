/* Takes lists and groups apart, and asks each family of names for their events. */
#include "live/events.h"

#include "base/intern.h"
#include "base/text.h"
#include "event/catalog.h"
#include "event/local.h"
#include "live/descriptors.h"
#include "live/names/generic.h"
#include "live/names/pfm.h"
#include "live/names/pmu.h"
#include "live/probes/temporary.h"

#include <stdlib.h>
#include <unistd.h>

struct event_finder {
    struct tracepoints *formats;
    struct temporary_probes probes;
};

struct search {
    struct event_finder *finder;
    struct request request;
};

struct event_finder *event_finder_new(void)
{
    struct event_finder *finder = pt_alloc(1, sizeof *finder);
    finder->formats = tracepoints_new(local_abi());
    remove_orphaned_probes();
    return finder;
}

void event_finder_free(struct event_finder *finder)
{
    remove_temporary_probes(&finder->probes);
    tracepoints_free(finder->formats);
    free(finder);
}

static bool add_tracepoint(void *context, const char *system, const char *name)
{
    const struct search *search = context;
    const struct request *request = &search->request;
    struct tracepoint *format =
        load_local_tracepoint(search->finder->formats, system, name, request->error);
    if (!format)
        return false;
    struct live_event event = tracepoint_event(format);
    if (!apply_terms(request->terms, NULL, &event, request->error))
        return false;
    add_event(request, event, format->name);
    return true;
}

static void find_tracepoints(struct search *search)
{
    const struct request *request = &search->request;
    const char *first = pt_intern((pt_text){request->name, strcspn(request->name, ":")})->data;
    if (generic_event_named(first).name) /* with a mistyped modifier */
        return;
    size_t before = request->events->count;
    if (local_tracing_folder(&(struct error){0}))
        each_local_tracepoint(request->name, add_tracepoint, search, request->error);
    /* libpfm4's names have colons too, and need no tracefs. */
    if (request->events->count == before && !is_glob(request->name))
        find_pfm_event(request);
    if (request->events->count == before)
        local_tracing_folder(request->error);
}

static void find_counters(const struct request *request)
{
    static void (*const families[])(const struct request *) = {find_generic_events, find_pmu_events,
                                                               find_pfm_event};
    size_t before = request->events->count;
    for (size_t i = 0; i < PT_COUNT(families); i++)
        if (request->events->count == before && request->error->status == STATUS_OK)
            families[i](request);
}

static bool find_event(struct search search, const char *text, const char *group_modifiers)
{
    struct request *request = &search.request;
    if (!*text)
        return fail_usage(request->error, "a list of events has an empty name in it");
    request->modifiers = group_modifiers;
    if (is_probe_name(text))
        return find_probes(&search.finder->probes, search.finder->formats, text, request);
    if (!parse_request(text, request))
        return false;
    request->modifiers = intern_format("%s%s", request->modifiers, group_modifiers);
    if (!check_modifiers(request->modifiers, request->error)) {
        error_prefix(request->error, "%s", text);
        return false;
    }
    size_t before = request->events->count;
    if (starts_with(request->name, "mem:"))
        find_breakpoint(request);
    else if (strchr(request->name, ':'))
        find_tracepoints(&search);
    else
        find_counters(request);
    if (request->events->count == before && request->error->status == STATUS_OK)
        explain_unknown_event(request);
    return request->error->status == STATUS_OK;
}

/* The PMU that ties an event to some CPUs, or zero. */
static uint32_t bound_pmu(const struct live_event *event)
{
    const struct perf_event_attr *attr = &event->attr;
    bool generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
    return !event->cpus ? 0
           : generic    ? (uint32_t)(attr->config >> PERF_PMU_TYPE_SHIFT)
                        : attr->type;
}

/* A group cannot span kinds of core, so there is one for each. Unbound events join the first. */
static void add_groups(struct live_events *events, struct live_events *members)
{
    while (members->count) {
        size_t left = 0, leader = events->count;
        uint32_t group_pmu = 0;
        for (size_t i = 0; i < members->count; i++) {
            struct live_event event = members->items[i];
            uint32_t pmu = bound_pmu(&event);
            group_pmu = group_pmu ? group_pmu : pmu;
            if (pmu && pmu != group_pmu) {
                members->items[left++] = event;
                continue;
            }
            event.in_group = events->count > leader;
            if (event.in_group) /* the kernel takes these from the leader alone */
                event.attr.pinned = event.attr.exclusive = 0;
            *PT_PUSH(*events) = event;
        }
        members->count = left;
    }
}

static bool find_group(struct search search, const char *text)
{
    const char *open = strchr(text, '{'), *close = strrchr(text, '}');
    if (!close || close < open || strchr(open + 1, '{') || (close[1] && close[1] != ':'))
        return fail_usage(search.request.error,
                          "%s is no group; write one like {cycles,instructions}:u", text);
    const char *modifiers = close[1] ? close + 2 : "";
    struct live_events *events = search.request.events, members = {0};
    search.request.events = &members;
    bool found = check_modifiers(modifiers, search.request.error);
    pt_text rest = {open + 1, (size_t)(close - open - 1)}, member;
    while (found && split_event_list(&rest, &member))
        found = find_event(search, pt_intern(text_trim(member))->data, modifiers);
    add_groups(events, &members);
    free(members.items);
    return found;
}

bool find_events(struct event_finder *finder, const char *list, struct live_events *events,
                 struct error *error)
{
    struct search search = {finder, {.events = events, .error = error}};
    pt_text item;
    for (pt_text rest = pt_text_of(list); split_event_list(&rest, &item);) {
        const char *text = pt_intern(text_trim(item))->data;
        if (!(strchr(text, '{') ? find_group(search, text) : find_event(search, text, "")))
            return false;
    }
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
