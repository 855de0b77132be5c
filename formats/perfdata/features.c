/* The optional sections of the header: formats, names, build ids, and facts about the machine. */
#include "base/clock.h"
#include "base/text.h"
#include "perfdata/recording.h"

#include <inttypes.h>
#include <stdlib.h>

/* Appends a fact's value. */
typedef void fact_reader(struct cursor *section, pt_buffer *value);

static pt_text read_string(struct cursor *section)
{
    return cursor_text(section, cursor_u32(section));
}

static void put_string(struct cursor *section, pt_buffer *value)
{
    pt_put(value, read_string(section));
}

static void put_list(struct cursor *section, pt_buffer *value, const char *separator,
                     fact_reader *put_item)
{
    for (uint32_t i = 0, count = cursor_u32(section); i < count && !section->overrun; i++) {
        pt_put_string(value, i ? separator : "");
        put_item(section, value);
    }
}

static void put_command_line(struct cursor *section, pt_buffer *value)
{
    put_list(section, value, " ", put_string);
}

static void put_cpus_available(struct cursor *section, pt_buffer *value)
{
    pt_put_uint(value, cursor_u32(section));
}

static void put_cpus_online(struct cursor *section, pt_buffer *value)
{
    cursor_u32(section);
    pt_put_uint(value, cursor_u32(section));
}

static void put_kilobytes(struct cursor *section, pt_buffer *value)
{
    pt_put_format(value, "%" PRIu64 " kB", cursor_u64(section));
}

static void put_pmu(struct cursor *section, pt_buffer *value)
{
    uint32_t type = cursor_u32(section);
    put_string(section, value);
    pt_put_format(value, " = %" PRIu32, type);
}

static void put_pmus(struct cursor *section, pt_buffer *value)
{
    put_list(section, value, ", ", put_pmu);
}

static void put_pair(struct cursor *section, pt_buffer *value)
{
    put_string(section, value);
    pt_put_string(value, " = ");
    put_string(section, value);
}

static void put_pairs(struct cursor *section, pt_buffer *value)
{
    put_list(section, value, ", ", put_pair);
}

static void put_sockets(struct cursor *section, pt_buffer *value)
{
    put_list(section, value, "; ", put_string);
}

static void put_cores(struct cursor *section, pt_buffer *value)
{
    put_sockets(section, value);
    value->length = 0;
    put_sockets(section, value);
}

static void put_node(struct cursor *section, pt_buffer *value)
{
    pt_put_format(value, "node%" PRIu32 ": ", cursor_u32(section));
    put_kilobytes(section, value);
    cursor_u64(section); /* free memory */
    pt_put_string(value, ", cpus ");
    put_string(section, value);
}

static void put_nodes(struct cursor *section, pt_buffer *value)
{
    put_list(section, value, "; ", put_node);
}

static void put_group(struct cursor *section, pt_buffer *value)
{
    put_string(section, value);
    uint64_t leader = cursor_u32(section), members = cursor_u32(section);
    pt_put_format(value, " is events %" PRIu64 " to %" PRIu64, leader + 1, leader + members);
}

static void put_groups(struct cursor *section, pt_buffer *value)
{
    put_list(section, value, ", ", put_group);
}

static void put_compression(struct cursor *section, pt_buffer *value)
{
    cursor_take(section, 8); /* version and algorithm */
    uint32_t level = cursor_u32(section);
    pt_put_format(value, "zstd, level %" PRIu32 ", ratio %" PRIu32, level, cursor_u32(section));
}

static void put_reference_time(struct cursor *section, pt_buffer *value)
{
    cursor_u32(section); /* version */
    uint32_t clock = cursor_u32(section);
    time_t wall = (time_t)(cursor_u64(section) / NS_PER_SECOND);
    char date[32];
    pt_put(value, (pt_text){date, strftime(date, sizeof date, "%F %T UTC",
                                           gmtime_r(&wall, &(struct tm){0}))});
    pt_put_string(value, " = ");
    pt_put_time(value, cursor_u64(section), 9);
    pt_put_format(value, " on clock %" PRIu32, clock);
}

static const struct {
    enum feature feature;
    const char *name;
    fact_reader *put_value;
} FACTS[] = {
    {FEATURE_HOSTNAME, "hostname", put_string},
    {FEATURE_OS_RELEASE, "os release", put_string},
    {FEATURE_VERSION, "perf version", put_string},
    {FEATURE_ARCH, "arch", put_string},
    {FEATURE_CPU_COUNT, "nrcpus online", put_cpus_online},
    {FEATURE_CPU_COUNT, "nrcpus avail", put_cpus_available},
    {FEATURE_CPU_DESCRIPTION, "cpudesc", put_string},
    {FEATURE_CPU_ID, "cpuid", put_string},
    {FEATURE_TOTAL_MEMORY, "total memory", put_kilobytes},
    {FEATURE_COMMAND_LINE, "cmdline", put_command_line},
    {FEATURE_CPU_TOPOLOGY, "sibling sockets", put_sockets},
    {FEATURE_CPU_TOPOLOGY, "sibling threads", put_cores},
    {FEATURE_NUMA_TOPOLOGY, "numa nodes", put_nodes},
    {FEATURE_PMU_MAPPINGS, "pmu mappings", put_pmus},
    {FEATURE_GROUPS, "groups", put_groups},
    {FEATURE_COMPRESSED, "compressed", put_compression},
    {FEATURE_CPU_PMU_CAPS, "cpu pmu capabilities", put_pairs},
    {FEATURE_CLOCK_DATA, "reference time", put_reference_time},
    {FEATURE_HYBRID_TOPOLOGY, "hybrid cpus", put_pairs},
};

static uint64_t date_of_time_zero(struct cursor clock_data)
{
    cursor_u64(&clock_data); /* its version, and the clock */
    uint64_t date = cursor_u64(&clock_data), time = cursor_u64(&clock_data);
    return clock_data.overrun || date < time ? 0 : date - time;
}

/* Other recorders fill some of these their own way, so one that cannot be read is left out. */
static void read_facts(struct source *source, uint64_t feature, struct cursor section)
{
    pt_buffer value = {0};
    for (size_t i = 0; i < PT_COUNT(FACTS); i++) {
        if (FACTS[i].feature != feature || source_fact(source, FACTS[i].name))
            continue;
        struct cursor cursor = section;
        value.length = 0;
        FACTS[i].put_value(&cursor, &value);
        if (!cursor.overrun && value.length)
            source_add_fact(source, FACTS[i].name, pt_buffer_text(&value));
    }
    free(value.data);
    source->input.arch = source_fact(source, "arch");
    if (feature == FEATURE_CLOCK_DATA)
        source->clock_zero = date_of_time_zero(section);
}

void read_build_id(struct recording *recording, uint16_t misc, struct cursor body)
{
    unsigned mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
    cursor_u32(&body); /* the machine's pid */
    const uint8_t *bytes = cursor_take(&body, PT_MAX_BUILD_ID + 4);
    if (!bytes || mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER)
        return;
    pt_binary *binary = PT_PUSH(recording->source.input.binaries);
    binary->path = pt_intern(cursor_text(&body, body.left));
    uint8_t length = misc & MISC_BUILD_ID_SIZE ? bytes[PT_MAX_BUILD_ID] : PT_MAX_BUILD_ID;
    binary->build_id.length = PT_MIN(length, PT_MAX_BUILD_ID);
    memcpy(binary->build_id.bytes, bytes, binary->build_id.length);
}

static bool read_build_ids(struct recording *recording, struct cursor section, struct error *error)
{
    while (section.left) {
        cursor_u32(&section);
        uint16_t misc = cursor_u16(&section), size = cursor_u16(&section);
        struct cursor body = cursor_slice(&section, (uint64_t)size - RECORD_HEADER_SIZE);
        if (section.overrun)
            return fail(error, "a build id's entry has an impossible size");
        read_build_id(recording, misc, body);
    }
    return true;
}

static bool read_event_names(struct recording *recording, struct cursor section,
                             struct error *error)
{
    uint32_t count = cursor_u32(&section), attr_size = cursor_u32(&section);
    for (uint32_t i = 0; i < count; i++) {
        cursor_take(&section, attr_size);
        uint32_t id_count = cursor_u32(&section);
        pt_text name = read_string(&section);
        struct cursor ids = cursor_slice(&section, id_count * sizeof(uint64_t));
        if (section.overrun)
            return fail(error, "the names of the events run past the end of their section");
        if (id_count)
            name_event_by_id(recording, cursor_u64(&ids), name);
        else if (i < recording->events.count && name.length)
            recording->events.items[i].name = pt_intern(name);
    }
    return true;
}

static bool read_formats(struct recording *recording, struct cursor section, struct error *error)
{
    if (recording->tracepoints)
        return true;
    recording->tracepoints = read_tracing_data(&section, error);
    if (recording->tracepoints)
        recording->source.input.page_size = tracepoints_abi(recording->tracepoints).page_size;
    return recording->tracepoints != NULL;
}

bool read_feature(struct recording *recording, uint64_t feature, struct cursor section,
                  struct error *error)
{
    switch (feature) {
    case FEATURE_TRACING_DATA:
        return read_formats(recording, section, error);
    case FEATURE_SIMPLEPERF_FACTS:
        read_simpleperf_facts(recording, section);
        return true;
    case FEATURE_BUILD_ID:
        return read_build_ids(recording, section, error);
    case FEATURE_EVENT_DESCRIPTIONS:
        return read_event_names(recording, section, error);
    default:
        read_facts(&recording->source, feature, section);
        return true;
    }
}
