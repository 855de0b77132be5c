#include "event/perf/layout.h"

#include <stdlib.h>

enum { NEAR_IDS = 1 << 17 };

static const uint64_t PLAIN_PARTS = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                                    PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_CPU |
                                    PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW;

/* The offset of the next 8-byte part, or zero if the sample does not have it. */
static uint8_t place(struct layout *layout, uint64_t part)
{
    if (!(layout->attr.sample_type & part))
        return 0;
    layout->fixed_size += 8;
    return (uint8_t)(layout->fixed_size - 8);
}

static uint8_t place_from_end(struct layout *layout, uint64_t part)
{
    if (!layout->attr.sample_id_all || !(layout->attr.sample_type & part))
        return 0;
    return layout->trailer_size += 8;
}

static void place_sample_parts(struct layout *layout)
{
    layout->fixed_size = RECORD_HEADER_SIZE;
    uint8_t identifier = place(layout, PERF_SAMPLE_IDENTIFIER);
    layout->ip = place(layout, PERF_SAMPLE_IP);
    layout->tid = place(layout, PERF_SAMPLE_TID);
    layout->time = place(layout, PERF_SAMPLE_TIME);
    layout->addr = place(layout, PERF_SAMPLE_ADDR);
    uint8_t id = place(layout, PERF_SAMPLE_ID);
    layout->id = identifier ? identifier : id;
    layout->stream_id = place(layout, PERF_SAMPLE_STREAM_ID);
    layout->cpu = place(layout, PERF_SAMPLE_CPU);
    layout->period = place(layout, PERF_SAMPLE_PERIOD);
}

static void place_trailer_parts(struct layout *layout)
{
    uint8_t identifier = place_from_end(layout, PERF_SAMPLE_IDENTIFIER);
    layout->trailer_cpu = place_from_end(layout, PERF_SAMPLE_CPU);
    place_from_end(layout, PERF_SAMPLE_STREAM_ID);
    uint8_t id = place_from_end(layout, PERF_SAMPLE_ID);
    layout->trailer_id = identifier ? identifier : id;
    layout->trailer_time = place_from_end(layout, PERF_SAMPLE_TIME);
    place_from_end(layout, PERF_SAMPLE_TID);
}

static uint32_t recorded_parts(const struct layout *layout)
{
    bool has_stack =
        layout->has_chain || layout->off_cpu || (layout->attr.sample_type & PERF_SAMPLE_STACK_USER);
    return (layout->time ? PT_HAS_TIME : 0U) | (layout->cpu ? PT_HAS_CPU : 0U) |
           (layout->tid ? PT_HAS_TID : 0U) | (layout->ip ? PT_HAS_IP : 0U) |
           (layout->period || !layout->attr.freq || (layout->attr.sample_type & PERF_SAMPLE_READ)
                ? PT_HAS_PERIOD
                : 0U) |
           (has_stack ? PT_HAS_STACK : 0U) | (layout->has_payload ? PT_HAS_PAYLOAD : 0U);
}

struct layout *layouts_add(struct layouts *layouts, const struct perf_event_attr *attr,
                           struct event_type *type)
{
    struct layout *layout = pt_alloc(1, sizeof *layout);
    *layout = (struct layout){
        .type = type,
        .index = (uint32_t)layouts->all.count,
        .min_payload = type->min_payload,
        .has_chain = attr->sample_type & PERF_SAMPLE_CALLCHAIN,
        .has_payload = attr->sample_type & PERF_SAMPLE_RAW,
        .has_extras = attr->sample_type & ~PLAIN_PARTS,
        .fixed_period = attr->freq || !attr->sample_period ? 1 : attr->sample_period,
        .attr = *attr,
    };
    layout->reads_group =
        (attr->sample_type & PERF_SAMPLE_READ) && (attr->read_format & PERF_FORMAT_ID);
    layout->off_cpu = attr->type == PERF_TYPE_SOFTWARE &&
                      attr->config == PERF_COUNT_SW_BPF_OUTPUT &&
                      strcmp(type->public.base_name, "offcpu-time") == 0;
    layout->has_extras |= layout->off_cpu;
    place_sample_parts(layout);
    place_trailer_parts(layout);
    layout->is_usual = layout->ip && layout->tid && layout->time && layout->cpu == USUAL_CPU &&
                       layout->period == USUAL_PERIOD && layout->has_payload &&
                       !layout->has_chain && !layout->has_extras;
    for (size_t i = 0; type->public.has && i < layouts->all.count; i++) {
        if (layouts->all.items[i]->type == type) {
            layouts->all.items[i]->shares_type = layout->shares_type = true;
            layouts->all.items[i]->is_usual = layout->is_usual = false;
            break;
        }
    }
    type->public.has |= recorded_parts(layout);
    *PT_PUSH(layouts->all) = layout;
    return layout;
}

void layouts_add_id(struct layouts *layouts, const struct layout *layout, uint64_t id)
{
    if (!layouts->by_id) {
        layouts->by_id = pt_map_new(1, sizeof layout);
        layouts->first_id = id;
    }
    uint64_t distance = id - layouts->first_id;
    if (distance >= NEAR_IDS) {
        *(const struct layout **)pt_map_insert(layouts->by_id, &id, NULL) = layout;
        return;
    }
    while (layouts->by_near_id.count <= distance)
        (void)PT_PUSH(layouts->by_near_id);
    layouts->by_near_id.items[distance] = layout;
}

bool layouts_check(const struct layouts *layouts, const struct layout *layout, struct error *error)
{
    const struct layout *first = layouts->all.items[0];
    if (layout == first || (layout->id && layout->id == first->id))
        return true;
    return fail(
        error,
        "the samples of %s and %s cannot be told apart, as they have no id in a common place",
        first->type->public.name, layout->type->public.name);
}

void layouts_release(struct layouts *layouts)
{
    for (size_t i = 0; i < layouts->all.count; i++)
        free(layouts->all.items[i]);
    free(layouts->all.items);
    free(layouts->by_near_id.items);
    pt_map_free(layouts->by_id);
}

const struct layout *layout_of_sideband(const struct layouts *layouts, const uint8_t *record,
                                        size_t size)
{
    static const struct layout without_trailer;
    if (!layouts->all.count)
        return &without_trailer;
    const struct layout *first = layouts->all.items[0], *found = NULL;
    if (first->trailer_id && size >= (size_t)RECORD_HEADER_SIZE + first->trailer_id)
        found = layout_by_id(layouts, load_u64(record + size - first->trailer_id));
    return found ? found : first;
}
