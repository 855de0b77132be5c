#include "record/preamble.h"

#include <stdlib.h>

enum { IDS_PER_RECORD = 2000, FEATURE_END_MARK = FEATURE_PMU_CAPS + 1 };

static size_t aligned(size_t size)
{
    return (size + 7) & ~(size_t)7;
}

static void put_aligned(pt_buffer *out, pt_text bytes)
{
    pt_put(out, bytes);
    pt_put_repeated(out, '\0', aligned(bytes.length) - bytes.length);
}

void put_record_header(pt_buffer *out, uint32_t type, size_t body_size)
{
    struct perf_event_header header = {type, .size = (uint16_t)(sizeof header + body_size)};
    pt_put(out, BYTES_OF(header));
}

static void put_id_index(pt_buffer *out, const struct descriptors *descriptors)
{
    for (size_t i = 0; i < descriptors->open.count; i++) {
        const struct descriptor *at = &descriptors->open.items[i];
        const int64_t entry[] = {(int64_t)at->id, at->cpu /* its ring */, at->cpu, at->tid};
        if (i % IDS_PER_RECORD == 0) {
            size_t count = PT_MIN(descriptors->open.count - i, IDS_PER_RECORD);
            put_record_header(out, RECORD_ID_INDEX, sizeof(uint64_t) + count * sizeof entry);
            put_u64(out, count);
        }
        pt_put(out, BYTES_OF(entry));
    }
}

static void list_features(struct file_header *header, const struct features *features)
{
    for (unsigned i = 0; i < FEATURE_BITS; i++)
        header->features[i / 64] |= (uint64_t)(features->sections[i].length != 0) << i % 64;
}

static struct file_section put_attrs(pt_buffer *out, const struct sampler *sampler)
{
    pt_buffer attrs = {0};
    for (size_t i = 0; i < sampler->events.count; i++) {
        size_t start = out->length;
        put_event_ids(out, sampler, i);
        pt_put(&attrs, BYTES_OF(sampler->events.items[i].attr));
        put_u64(&attrs, start);
        put_u64(&attrs, out->length - start);
    }
    struct file_section place = {out->length, attrs.length};
    pt_put(out, pt_buffer_text(&attrs));
    free(attrs.data);
    return place;
}

static void put_spare_features(pt_buffer *out, const struct features *features)
{
    pt_put_string(out, SPARE_MAGIC);
    put_u64(out, SPARE_VERSION);
    for (unsigned i = 0; i < FEATURE_BITS; i++) {
        if (!features->sections[i].length)
            continue;
        put_u64(out, i);
        put_u64(out, features->sections[i].length);
        put_aligned(out, pt_buffer_text(&features->sections[i]));
    }
}

struct file_header put_file_preamble(pt_buffer *out, const struct sampler *sampler,
                                     const struct features *features)
{
    struct file_header header = {.size = sizeof header,
                                 .attr_size =
                                     sizeof(struct perf_event_attr) + sizeof(struct file_section)};
    memcpy(header.magic, PERFDATA_MAGIC, sizeof header.magic);
    list_features(&header, features);
    pt_put(out, BYTES_OF(header));
    header.attrs = put_attrs(out, sampler);
    put_spare_features(out, features);
    header.data.offset = out->length;
    memcpy(out->data, &header, sizeof header);
    put_id_index(out, &sampler->descriptors);
    return header;
}

void put_file_ending(pt_buffer *out, struct file_header *header, const struct features *features)
{
    list_features(header, features);
    uint64_t offset = header->data.offset + header->data.size;
    for (unsigned i = 0; i < FEATURE_BITS; i++)
        offset += features->sections[i].length ? sizeof(struct file_section) : 0;
    for (unsigned i = 0; i < FEATURE_BITS; i++) {
        struct file_section place = {offset, features->sections[i].length};
        if (place.size)
            pt_put(out, BYTES_OF(place));
        offset += place.size;
    }
    for (unsigned i = 0; i < FEATURE_BITS; i++)
        pt_put(out, pt_buffer_text(&features->sections[i]));
}

/* An event with more ids than a record holds is declared again for the rest. */
static void put_attr_records(pt_buffer *out, const struct live_event *event, pt_text ids)
{
    const size_t most = (UINT16_MAX - RECORD_HEADER_SIZE - sizeof event->attr) & ~(size_t)7;
    pt_text name = {event->name, strlen(event->name) + 1};
    for (size_t at = 0; at < ids.length; at += most) {
        pt_text part = {ids.data + at, PT_MIN(ids.length - at, most)};
        put_record_header(out, RECORD_ATTR, sizeof event->attr + part.length);
        pt_put(out, BYTES_OF(event->attr));
        pt_put(out, part);
        put_record_header(out, RECORD_EVENT_UPDATE, 2 * sizeof(uint64_t) + aligned(name.length));
        put_u64(out, EVENT_UPDATE_NAME);
        pt_put(out, (pt_text){part.data, sizeof(uint64_t)});
        put_aligned(out, name);
    }
}

/* One that is too large for a record, such as a very long command line, is left out. */
static void put_feature_record(pt_buffer *out, unsigned feature, pt_text section)
{
    size_t size = sizeof(uint64_t) + aligned(section.length);
    if (size > UINT16_MAX - RECORD_HEADER_SIZE)
        return;
    put_record_header(out, RECORD_FEATURE, size);
    put_u64(out, feature);
    put_aligned(out, section);
}

void put_pipe_preamble(pt_buffer *out, const struct sampler *sampler,
                       const struct features *features)
{
    pt_put_string(out, PERFDATA_MAGIC);
    put_u64(out, PIPE_HEADER_SIZE);
    for (size_t i = 0; i < sampler->events.count; i++) {
        pt_buffer ids = {0};
        put_event_ids(&ids, sampler, i);
        put_attr_records(out, &sampler->events.items[i], pt_buffer_text(&ids));
        free(ids.data);
    }
    for (unsigned i = FEATURE_HOSTNAME; i < FEATURE_END_MARK; i++)
        if (features->sections[i].length)
            put_feature_record(out, i, pt_buffer_text(&features->sections[i]));
    put_feature_record(out, FEATURE_END_MARK, pt_text_of(""));
    pt_text formats = pt_buffer_text(&features->sections[FEATURE_TRACING_DATA]);
    if (formats.length) {
        put_record_header(out, RECORD_TRACING_DATA, 2 * sizeof(uint32_t));
        put_u32(out, aligned(formats.length));
        put_u32(out, 0);
        put_aligned(out, formats);
    }
    pt_put(out, pt_buffer_text(&features->sections[FEATURE_BUILD_ID]));
    put_id_index(out, &sampler->descriptors);
}
