/* The records that describe the recording. In a pipe they stand in for the header. */
#include "base/text.h"
#include "perfdata/recording.h"

static bool read_attr(struct recording *recording, struct cursor body, struct error *error)
{
    struct cursor start = body;
    cursor_u32(&start); /* its type */
    uint32_t size = cursor_u32(&start);
    struct cursor attr = cursor_slice(&body, size ? size : PERF_ATTR_SIZE_VER0);
    if (attr.left < PERF_ATTR_SIZE_VER0)
        return fail(error, "an event's description does not fit its record");
    return declare_event(recording, attr, body, error);
}

static void read_event_update(struct recording *recording, struct cursor body)
{
    uint64_t kind = cursor_u64(&body), id = cursor_u64(&body);
    if (kind == EVENT_UPDATE_NAME)
        name_event_by_id(recording, id, cursor_text(&body, body.left));
}

/*
 * Says which CPU and thread (-1 for all) each event was opened on. Side-band events do not count.
 */
static void read_id_index(struct recording *recording, struct cursor body)
{
    pt_map *cpus = recording->indexed_cpus;
    for (uint64_t count = cursor_u64(&body); count && !body.overrun; count--) {
        uint64_t id = cursor_u64(&body);
        cursor_u64(&body); /* its buffer */
        uint64_t cpu = cursor_u64(&body);
        int32_t tid = (int32_t)cursor_u64(&body);
        const size_t *index = pt_map_find(recording->event_by_id, &id);
        if (body.overrun || !index)
            continue;
        const struct perf_event_attr *attr = &recording->events.items[*index].attr;
        if (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY)
            continue;
        bool so_far = !recording->scope_known || recording->source.input.per_task;
        recording->source.input.per_task = so_far && tid != -1;
        recording->scope_known = true;
        if (cpu < PT_MAX_CPUS)
            pt_map_insert(cpus, &cpu, NULL);
    }
    int64_t online;
    const char *fact = source_fact(&recording->source, "nrcpus online");
    if (pt_map_count(cpus) && fact && parse_int(fact, &online))
        recording->source.input.some_cpus = (int64_t)pt_map_count(cpus) < online;
}

static void read_thread_map(struct recording *recording, struct cursor body)
{
    uint64_t count = cursor_u64(&body);
    int32_t first = (int32_t)cursor_u64(&body);
    if (count && !body.overrun && !recording->scope_known)
        recording->source.input.per_task = first != -1;
}

static bool read_trailing_formats(struct recording *recording, uint64_t size, struct error *error)
{
    if (size > MAX_TRACING_DATA)
        return fail(error, "the tracing data is larger than %d MiB, which is the limit",
                    MAX_TRACING_DATA >> 20);
    struct cursor rest = input_peek(recording->part, size);
    struct cursor formats = cursor_slice(&rest, size);
    if (formats.overrun)
        return fail(error, "the input ends inside the tracing data");
    return read_feature(recording, FEATURE_TRACING_DATA, formats, error) &&
           input_skip(recording->part, size);
}

static bool skip_hardware_trace(struct recording *recording, uint64_t size, struct error *error)
{
    recording->hardware_trace_bytes += size;
    return input_skip(recording->part, size) ||
           fail(error, "the input ends inside a hardware trace");
}

/* Two kinds are followed by a payload outside their stated size, which may replace `body`. */
static bool apply(struct recording *recording, struct perf_event_header header, struct cursor body,
                  struct error *error)
{
    switch (header.type) {
    case RECORD_TRACING_DATA:
        return body.left > 8 ? apply_simpleperf_record(recording, header.type, body, error)
                             : read_trailing_formats(recording, cursor_u32(&body), error);
    case RECORD_AUXTRACE:
        return skip_hardware_trace(recording, cursor_u64(&body), error);
    case RECORD_ATTR:
        return read_attr(recording, body, error);
    case RECORD_FEATURE: {
        uint64_t feature = cursor_u64(&body);
        return read_feature(recording, feature, body, error);
    }
    case RECORD_BUILD_ID:
        read_build_id(recording, header.misc, body);
        break;
    case RECORD_EVENT_UPDATE:
        read_event_update(recording, body);
        break;
    case RECORD_ID_INDEX:
        read_id_index(recording, body);
        break;
    case RECORD_THREAD_MAP:
        read_thread_map(recording, body);
        break;
    default:
        return apply_simpleperf_record(recording, header.type, body, error);
    }
    return true;
}

void apply_control_record(struct recording *recording)
{
    uint64_t offset = recording->part->position;
    struct cursor record = peek_record(recording);
    if (!record.left)
        return;
    input_skip(recording->part, record.left);
    struct error error = {0};
    struct cursor body = {record.at + RECORD_HEADER_SIZE, record.left - RECORD_HEADER_SIZE,
                          recording->swapped};
    if (!apply(recording, header_of(recording, record.at), body, &error))
        note_damage(recording, offset, error.message);
}
