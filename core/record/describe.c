#include "record/describe.h"

#include "base/clock.h"
#include "base/file.h"
#include "event/local.h"
#include "symbols/elf/elf_file.h"
#include "symbols/origin.h"

#include <glob.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

static void put_string(pt_buffer *out, const char *string)
{
    put_u32(out, padded_length(string));
    put_padded(out, string);
}

/* A list begins its section with a count, which this starts or raises. */
static void count_item(pt_buffer *section)
{
    uint32_t count = 0;
    if (!section->length)
        put_u32(section, 0);
    memcpy(&count, section->data, sizeof count);
    count++;
    memcpy(section->data, &count, sizeof count);
}

void put_event_ids(pt_buffer *out, const struct sampler *sampler, size_t event)
{
    for (size_t i = 0; i < sampler->descriptors.open.count; i++)
        if (sampler->descriptors.open.items[i].event == event)
            put_u64(out, sampler->descriptors.open.items[i].id);
}

static void put_names(pt_buffer *out, const struct sampler *sampler)
{
    pt_buffer ids = {0};
    put_u32(out, sampler->events.count);
    put_u32(out, sizeof(struct perf_event_attr));
    for (size_t i = 0; i < sampler->events.count; i++) {
        ids.length = 0;
        put_event_ids(&ids, sampler, i);
        pt_put(out, BYTES_OF(sampler->events.items[i].attr));
        put_u32(out, ids.length / sizeof(uint64_t));
        put_string(out, sampler->events.items[i].name);
        pt_put(out, pt_buffer_text(&ids));
    }
    free(ids.data);
}

static void put_groups(pt_buffer *out, const struct live_events *events)
{
    for (size_t leader = 0, end = 1; leader < events->count; leader = end++) {
        while (end < events->count && events->items[end].in_group)
            end++;
        if (end - leader == 1)
            continue;
        count_item(out);
        put_string(out, "{anon_group}");
        put_u32(out, leader);
        put_u32(out, end - leader);
    }
}

static void put_formats(pt_buffer *out, const struct live_events *events)
{
    PT_ARRAY(const struct tracepoint *) formats = {0};
    pt_map *seen = pt_map_new(1, 0);
    for (size_t i = 0; i < events->count; i++) {
        const struct tracepoint *format = events->items[i].tracepoint;
        bool is_new = false;
        if (format)
            pt_map_insert(seen, PT_WORDS(format->id), &is_new);
        if (is_new)
            *PT_PUSH(formats) = format;
    }
    if (formats.count)
        put_local_tracing_data(out, formats.items, formats.count);
    pt_map_free(seen);
    free(formats.items);
}

void describe_events(struct features *features, const struct sampler *sampler)
{
    put_names(&features->sections[FEATURE_EVENT_DESCRIPTIONS], sampler);
    put_groups(&features->sections[FEATURE_GROUPS], &sampler->events);
    put_formats(&features->sections[FEATURE_TRACING_DATA], &sampler->events);
}

/* An entry is also a record, as a pipe needs it. */
/* Those of programs and libraries are in the records that map them. */
static void put_build_ids(pt_buffer *out)
{
    put_build_id(out, KERNEL_LIBRARY, PERF_RECORD_MISC_KERNEL, running_build_id());
    struct elf_file vdso = {0};
    if (elf_file_open_vdso(&vdso))
        put_build_id(out, "[vdso]", PERF_RECORD_MISC_USER, vdso.build_id);
    elf_file_close(&vdso);
}

static void put_command_line(pt_buffer *out)
{
    pt_buffer words = {0};
    put_file(&words, "/proc/self/cmdline");
    const char *all = pt_buffer_string(&words);
    for (size_t at = 0; at < words.length; at += strlen(all + at) + 1) {
        count_item(out);
        put_string(out, all + at);
    }
    free(words.data);
}

static void put_cpu_model(pt_buffer *out)
{
    pt_buffer text = {0};
    put_file(&text, "/proc/cpuinfo");
    const char *line = strstr(pt_buffer_string(&text), "model name");
    const char *model = line ? strstr(line, ": ") : NULL;
    if (model)
        put_string(out, pt_intern((pt_text){model + 2, strcspn(model + 2, "\n")})->data);
    free(text.data);
}

static void put_pmus(pt_buffer *out)
{
    glob_t found = {0};
    glob("/sys/bus/event_source/devices/*", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        int64_t type;
        if (!read_file_int(&type, "%s/type", found.gl_pathv[i]))
            continue;
        count_item(out);
        put_u32(out, (size_t)type);
        put_string(out, strrchr(found.gl_pathv[i], '/') + 1);
    }
    globfree(&found);
}

static void describe_clock(struct features *features)
{
    struct timespec resolution = {0};
    clock_getres(CLOCK_MONOTONIC, &resolution);
    put_u64(&features->sections[FEATURE_CLOCK_RESOLUTION], (uint64_t)resolution.tv_nsec);
    pt_buffer *out = &features->sections[FEATURE_CLOCK_DATA];
    put_u32(out, 1); /* version */
    put_u32(out, CLOCK_MONOTONIC);
    put_u64(out, clock_ns(CLOCK_REALTIME));
    put_u64(out, monotonic_ns());
}

void describe_machine(struct features *features)
{
    pt_buffer *sections = features->sections;
    struct utsname host;
    uname(&host);
    put_string(&sections[FEATURE_HOSTNAME], host.nodename);
    put_string(&sections[FEATURE_OS_RELEASE], host.release);
    put_string(&sections[FEATURE_VERSION], "ptrace " PTRACE_VERSION);
    put_string(&sections[FEATURE_ARCH], host.machine);
    put_u32(&sections[FEATURE_CPU_COUNT], (size_t)sysconf(_SC_NPROCESSORS_CONF));
    put_u32(&sections[FEATURE_CPU_COUNT], (size_t)sysconf(_SC_NPROCESSORS_ONLN));
    put_u64(&sections[FEATURE_TOTAL_MEMORY],
            (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize() / 1024);
    put_cpu_model(&sections[FEATURE_CPU_DESCRIPTION]);
    put_command_line(&sections[FEATURE_COMMAND_LINE]);
    put_pmus(&sections[FEATURE_PMU_MAPPINGS]);
    put_build_ids(&sections[FEATURE_BUILD_ID]);
    describe_clock(features);
}
