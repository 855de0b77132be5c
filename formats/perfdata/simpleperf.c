/* What Android's simpleperf says in its own way: names, formats and ids of events. */
#include "base/text.h"
#include "perfdata/recording.h"

#include <stdlib.h>

/* "event_type_info" has a line "name,type,config" for each event. */
static void name_events(struct recording *recording, pt_text lines)
{
    pt_text line, name;
    for (size_t i = 0; i < recording->events.count && text_split(&lines, '\n', &line); i++)
        if (text_split(&line, ',', &name) && name.length &&
            recording->events.items[i].attr.type == PERF_TYPE_TRACEPOINT)
            recording->events.items[i].name = pt_intern(name);
}

void read_simpleperf_facts(struct recording *recording, struct cursor section)
{
    while (section.left) {
        pt_text key = cursor_string(&section), value = cursor_string(&section);
        if (text_equals(key, "event_type_info"))
            name_events(recording, value);
        else if (text_equals(key, "system_wide_collection"))
            recording->source.input.per_task = text_equals(value, "false");
        else if (text_equals(key, "simpleperf_version") || text_equals(key, "product_props"))
            source_add_fact(&recording->source,
                            key.data[0] == 's' ? "simpleperf version" : "product", value);
    }
}

static void read_event_ids(struct recording *recording, struct cursor body)
{
    for (uint64_t count = cursor_u64(&body); count && !body.overrun; count--) {
        uint64_t index = cursor_u64(&body), id = cursor_u64(&body);
        if (index < recording->layouts.all.count)
            layouts_add_id(&recording->layouts, recording->layouts.all.items[index], id);
        else if (index < recording->events.count)
            *PT_PUSH(recording->events.items[index].ids) = id;
    }
}

static bool apply_whole(struct recording *recording, uint32_t type, struct cursor body,
                        struct error *error)
{
    if (type == RECORD_SIMPLEPERF_EVENT_IDS)
        read_event_ids(recording, body);
    if (type != RECORD_SIMPLEPERF_TRACING_DATA && type != RECORD_TRACING_DATA)
        return true;
    uint32_t size = cursor_u32(&body);
    return read_feature(recording, FEATURE_TRACING_DATA, cursor_slice(&body, size), error);
}

/* A record of over 64 KiB comes in pieces. */
bool apply_simpleperf_record(struct recording *recording, uint32_t type, struct cursor body,
                             struct error *error)
{
    pt_buffer *pieces = &recording->pieces;
    if (type == RECORD_SIMPLEPERF_PIECE) {
        pt_put(pieces, (pt_text){(const char *)body.at, body.left});
        return pieces->length <= MAX_TRACING_DATA ||
               fail(error, "a record in pieces is larger than %d MiB, which is the limit",
                    MAX_TRACING_DATA >> 20);
    }
    if (type != RECORD_SIMPLEPERF_LAST_PIECE)
        return apply_whole(recording, type, body, error);
    struct cursor whole = {(const uint8_t *)pieces->data, pieces->length};
    type = cursor_u32(&whole);
    cursor_u32(&whole); /* its size */
    bool sound = apply_whole(recording, type, whole, error);
    free(pieces->data);
    *pieces = (pt_buffer){0};
    return sound;
}
