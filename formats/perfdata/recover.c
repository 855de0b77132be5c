/*
 * perf writes tracepoint formats last, so a file that was killed or cut short has none. If it was
 * recorded on the running kernel since it booted, that kernel's formats are the ones that were
 * lost.
 */
#include "base/clock.h"
#include "base/file.h"
#include "base/kernel_table.h"
#include "base/text.h"
#include "event/local.h"
#include "event/perf/decode.h"
#include "perfdata/recording.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool find_kernel_map(const struct recording *recording, struct sideband *map)
{
    static const struct layout no_trailer;
    const uint8_t *records = (const uint8_t *)recording->gathered.data;
    for (size_t at = 0; at < recording->gathered.length; at += record_header(records + at).size) {
        if (is_sideband(record_header(records + at).type) &&
            !decode_sideband(&no_trailer, records + at, map) && map->kind == SIDEBAND_MAP &&
            text_equals(map->name, "[kernel.kallsyms]_text"))
            return true;
    }
    return false;
}

static bool lists_symbol(const char *kallsyms, uint64_t address, const char *name)
{
    char start[24];
    snprintf(start, sizeof start, "%" PRIx64 " ", address);
    for (const char *line = kallsyms; (line = strstr(line, start)); line++)
        if (strnlen(line, strlen(start) + 2) == strlen(start) + 2 &&
            starts_with(line + strlen(start) + 2, name))
            return true;
    return false;
}

/* The kernel's place is drawn anew at each boot, and its length differs between builds. */
static bool is_of_this_boot(const struct recording *recording)
{
    struct stat status;
    struct sideband map;
    uint64_t booted = (clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_BOOTTIME)) / NS_PER_SECOND;
    if (fstat(recording->input->fd, &status) != 0 || (uint64_t)status.st_mtime < booted ||
        !find_kernel_map(recording, &map))
        return false;
    pt_buffer text = {0};
    put_file(&text, "%s", kernel_table_path());
    const char *kallsyms = pt_buffer_string(&text);
    uint64_t end = map.map.start + map.map.length;
    bool same =
        map.map.start && lists_symbol(kallsyms, map.map.start, "_text\n") &&
        (lists_symbol(kallsyms, end, "_etext\n") || lists_symbol(kallsyms, end, "_edata\n"));
    free(text.data);
    return same;
}

struct search {
    struct tracepoints *formats;
    const char *folder;
    pt_map *ids; /* still to be found */
};

static bool load_if_recorded(void *context, const char *system, const char *name)
{
    struct search *search = context;
    int64_t id;
    if (read_file_int(&id, "%s/events/%s/%s/id", search->folder, system, name) &&
        pt_map_remove(search->ids, PT_WORDS((uint64_t)id), NULL))
        load_local_tracepoint(search->formats, system, name, &(struct error){0});
    return pt_map_count(search->ids) > 0;
}

void recover_formats(struct recording *recording)
{
    if (!recording->header_lost || recording->tracepoints)
        return;
    struct error ignored = {0};
    struct search search = {.ids = pt_map_new(1, 0)};
    for (size_t i = 0; i < recording->events.count; i++)
        if (recording->events.items[i].attr.type == PERF_TYPE_TRACEPOINT)
            pt_map_insert(search.ids, PT_WORDS(recording->events.items[i].attr.config), NULL);
    if (pt_map_count(search.ids) && is_of_this_boot(recording) &&
        (search.folder = local_tracing_folder(&ignored))) {
        search.formats = recording->tracepoints = tracepoints_new(local_abi());
        each_local_tracepoint("*:*", load_if_recorded, &search, &ignored);
        source_add_fact(&recording->source, "tracepoint formats",
                        pt_text_of("lost, and taken from the running kernel"));
    }
    pt_map_free(search.ids);
}
