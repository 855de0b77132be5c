/* From the events that a recording declares to the types in its catalog. */
#include "base/intern.h"
#include "base/memory.h"
#include "event/perf/names.h"
#include "perfdata/recording.h"
#include "perfdata/swap.h"

#include <time.h>

bool declare_event(struct recording *recording, struct cursor attr, struct cursor ids,
                   struct error *error)
{
    size_t index = recording->events.count;
    if (index == MAX_EVENT_TYPES)
        return fail(error, "it has more than %d event types, which is the limit", MAX_EVENT_TYPES);
    struct declared_event *event = PT_PUSH(recording->events);
    copy_sized(&event->attr, sizeof event->attr, attr.at, attr.left);
    if (recording->swapped)
        swap_attr(&event->attr);
    while (ids.left >= sizeof(uint64_t)) {
        uint64_t id = cursor_u64(&ids);
        *PT_PUSH(event->ids) = id;
        *(size_t *)pt_map_insert(recording->event_by_id, &id, NULL) = index;
    }
    return true;
}

void name_event_by_id(struct recording *recording, uint64_t id, pt_text name)
{
    const size_t *index = pt_map_find(recording->event_by_id, &id);
    if (index && name.length)
        recording->events.items[*index].name = pt_intern(name);
}

/* Two counters of one name may sample at different rates, so they stay apart. */
static struct event_type *add_counter(struct recording *recording, size_t index, const char *name,
                                      struct error *error)
{
    struct catalog *catalog = &recording->source.catalog;
    while (catalog_find(catalog, name))
        name = intern_format("%s#%zu", name, index + 1);
    return catalog_add(catalog, name, PT_TYPE_COUNTER, error);
}

static struct event_type *add_tracepoint(struct recording *recording,
                                         const struct perf_event_attr *attr, const char *name,
                                         struct error *error)
{
    struct source *source = &recording->source;
    struct tracepoint *format =
        recording->tracepoints ? tracepoints_find(recording->tracepoints, attr->config) : NULL;
    struct event_type *type =
        catalog_add(&source->catalog, format && !is_probe_name(name) ? format->name : name,
                    PT_TYPE_TRACEPOINT, error);
    if (!type || type->public.has || !(attr->sample_type & PERF_SAMPLE_RAW))
        return type;
    struct error cause = {0};
    if (format && event_type_set_format(type, format, &cause))
        return type;
    if (format)
        error_set(&source->damage, STATUS_DAMAGED, "damaged in its tracing data: %s",
                  cause.message);
    source->formats_missing = recording->header_lost
                                  ? "perf writes the names and formats of tracepoints at the end "
                                    "of a file, and they are lost"
                                  : "it holds no usable format for some of its tracepoints";
    return type;
}

static bool settle_event(struct recording *recording, size_t index, struct error *error)
{
    const struct declared_event *event = &recording->events.items[index];
    const struct perf_event_attr *attr = &event->attr;
    const char *name = event->name ? event->name->data : attr_name(attr);
    struct event_type *type = attr->type == PERF_TYPE_TRACEPOINT
                                  ? add_tracepoint(recording, attr, name, error)
                                  : add_counter(recording, index, name, error);
    if (!type)
        return false;
    type->public.details = attr_details(attr);
    recording->source.monotonic = attr->use_clockid && attr->clockid == CLOCK_MONOTONIC;
    type->auxiliary = attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY;
    const struct layout *layout = layouts_add(&recording->layouts, attr, type);
    for (size_t i = 0; i < event->ids.count; i++)
        layouts_add_id(&recording->layouts, layout, event->ids.items[i]);
    /* Only an event that follows a workload waits for its exec. */
    if (!recording->scope_known && attr->enable_on_exec && !type->auxiliary)
        recording->source.input.per_task = true;
    return layouts_check(&recording->layouts, layout, error);
}

bool settle_events(struct recording *recording, struct sink *sink, struct error *error)
{
    const struct catalog *catalog = &recording->source.catalog;
    size_t known_types = catalog->types.count;
    for (size_t i = recording->layouts.all.count; i < recording->events.count; i++)
        if (!settle_event(recording, i, error))
            return false;
    for (size_t i = known_types; sink && i < catalog->types.count; i++)
        sink->new_type(sink, catalog->types.items[i]);
    return true;
}
