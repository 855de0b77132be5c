/* Gathers the events of each kind that this machine has. */
#include "base/intern.h"
#include "base/text.h"
#include "cli/list.h"
#include "event/local.h"
#include "host/bundled.h"
#include "live/names/generic.h"
#include "live/names/pfm.h"
#include "live/names/pmu.h"
#include "live/probes/temporary.h"

#include <stdlib.h>

const char EVENT_KINDS[] = "hw|cache|sw|pmu|pfm|tracepoint|probe|derived";

struct gathering {
    struct listing *listing;
    const char *kinds;
};

static bool wants(const struct gathering *gathering, const char *kind)
{
    return list_contains(gathering->kinds, '|', kind);
}

static void add(const struct gathering *gathering, struct listed_event event)
{
    if (wants(gathering, event.kind))
        *PT_PUSH(gathering->listing->events) = event;
}

static void add_generic(void *context, const struct generic_event *event)
{
    const struct gathering *gathering = context;
    const char *kind = event->type == PERF_TYPE_SOFTWARE   ? "sw"
                       : event->type == PERF_TYPE_HARDWARE ? "hw"
                                                           : "cache";
    if (!wants(gathering, kind))
        return;
    bool supported = can_count(event->type, event->config);
    const char *description = !supported     ? "not supported here"
                              : event->alias ? intern_format("also %s", event->alias)
                                             : "";
    if (supported || gathering->listing->unsupported)
        add(gathering, (struct listed_event){event->name, kind, description, event->alias});
}

static void add_pmu_event(void *context, const struct pmu *pmu, const char *event)
{
    const char *terms = pmu_event_terms(pmu, event);
    add(context, (struct listed_event){intern_format("%s/%s/", pmu->name, event), "pmu",
                                       terms ? terms : "", event});
}

static void add_pfm_event(void *context, const char *name, const char *description)
{
    add(context,
        (struct listed_event){name, "pfm", description ? description : "", strstr(name, "::") + 2});
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct listed_event *)a)->name, ((const struct listed_event *)b)->name);
}

/* One file names them all, which is far quicker than a walk through their folders. */
static void add_tracepoints(const struct gathering *gathering)
{
    struct listing *listing = gathering->listing;
    pt_buffer text = {0};
    if (!local_tracing_folder(&listing->no_tracefs))
        return;
    if (!put_tracing_file(&text, "available_events"))
        error_set(&listing->no_tracefs, STATUS_FAILED,
                  "tracefs's available_events cannot be read: %m; run ptrace with sudo");
    struct placed_probes probes = read_probes();
    pt_map *definitions = pt_map_new(1, sizeof(const char *));
    for (const struct placed_probe *probe = probes.items; probes.count--; probe++)
        *(const char **)pt_map_insert(
            definitions, PT_WORDS((uintptr_t)intern_format("%s:%s", probe->group, probe->event)),
            NULL) = is_temporary_group(probe->group) ? NULL : probe->definition;
    size_t first = listing->events.count;
    pt_text line;
    for (pt_text rest = pt_buffer_text(&text); rest.length && text_split(&rest, '\n', &line);) {
        const char *name = pt_intern(line)->data;
        const char **probe = pt_map_find(definitions, PT_WORDS((uintptr_t)name));
        if (!probe || *probe)
            add(gathering,
                (struct listed_event){name, probe ? "probe" : "tracepoint", probe ? *probe : ""});
    }
    if (listing->events.count > first)
        qsort(listing->events.items + first, listing->events.count - first,
              sizeof *listing->events.items, by_name);
    pt_map_free(definitions);
    free(probes.items);
    free(text.data);
}

static void add_derived(const struct gathering *gathering)
{
    for (const pt_plugin *const *plugin = bundled_plugins; *plugin; plugin++)
        for (const pt_derived *event = (*plugin)->publishes; event && event->name; event++)
            add(gathering,
                (struct listed_event){event->name, "derived", event->summary ? event->summary : "",
                                      NULL, event});
}

void gather_events(struct listing *listing, const char *kinds)
{
    struct gathering gathering = {listing, kinds};
    each_generic_event(add_generic, &gathering);
    if (wants(&gathering, "pmu"))
        each_pmu_event(add_pmu_event, &gathering);
    if (wants(&gathering, "pfm"))
        each_pfm_event(add_pfm_event, &gathering);
    if (wants(&gathering, "tracepoint") || wants(&gathering, "probe"))
        add_tracepoints(&gathering);
    add_derived(&gathering);
}
