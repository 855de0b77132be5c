#include "live/existing.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/kernel_table.h"
#include "base/text.h"
#include "live/bpf_programs.h"

#include <ptrace/input.h>

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_NAME = 4096 };

struct describer {
    const struct sampler *sampler;
    struct descriptor dummy;
    pt_map *build_ids; /* by device and inode */
    pt_buffer records, text;
};

struct map_start {
    int32_t pid, tid;
    uint64_t start, length, offset;
};

struct map_body {
    struct map_start range;
    union {
        struct {
            uint32_t major, minor;
            uint64_t inode, generation;
        } file;
        struct {
            uint8_t length, reserved[3], bytes[PT_MAX_BUILD_ID];
        } build_id;
    };
    uint32_t protection, flags;
};

void put_made_up_record(pt_buffer *out, const struct descriptor *descriptor,
                        struct perf_event_header header, pt_text body, const char *name)
{
    const struct {
        int32_t pid, tid;
        uint64_t time;
        uint32_t cpu, reserved;
        uint64_t id;
    } trailer = {.cpu = (uint32_t)descriptor->cpu, .id = descriptor->id};
    pt_text text = name ? text_until_nul(name, MAX_NAME) : (pt_text){"", 0};
    size_t padding = name ? 8 - text.length % 8 : 0;
    header.size = (uint16_t)(sizeof header + body.length + text.length + padding + sizeof trailer);
    pt_put(out, BYTES_OF(header));
    pt_put(out, body);
    pt_put(out, text);
    pt_put_repeated(out, '\0', padding);
    pt_put(out, BYTES_OF(trailer));
}

static void put_record(struct describer *self, uint32_t type, unsigned misc, pt_text body,
                       const char *name)
{
    put_made_up_record(&self->records, &self->dummy,
                       (struct perf_event_header){type, (uint16_t)misc}, body, name);
}

static void put_kernel_map(struct describer *self, struct map_start range, const char *name)
{
    put_record(self, PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL, BYTES_OF(range), name);
}

/* The bounds of its code tell a reader which build and which boot this is. */
static void describe_kernel(struct describer *self)
{
    uint64_t start = 0, end = 0;
    char line[256];
    FILE *kallsyms = fopen(kernel_table_path(), "re");
    for (bool done = !kallsyms; !done && fgets(line, sizeof line, kallsyms);) {
        if (ends_with(line, " _text\n") || (!start && ends_with(line, " _stext\n")))
            done = !(start = strtoull(line, NULL, 16));
        else if ((done = ends_with(line, " _etext\n")))
            end = strtoull(line, NULL, 16);
    }
    if (kallsyms)
        fclose(kallsyms);
    if (start && end > start)
        put_kernel_map(self, (struct map_start){-1, 0, start, end - start, start},
                       "[kernel.kallsyms]_text");
}

static char *read_text(struct describer *self, const char *path)
{
    self->text.length = 0;
    put_file(&self->text, "%s", path);
    pt_buffer_string(&self->text);
    return self->text.data;
}

static void describe_modules(struct describer *self)
{
    char *rest = read_text(self, "/proc/modules");
    for (char *line; (line = strsep(&rest, "\n")) && strstr(line, " 0x");) {
        uint64_t start = strtoull(strstr(line, " 0x"), NULL, 16);
        const char *name = strsep(&line, " ");
        if (start && line)
            put_kernel_map(self, (struct map_start){-1, 0, start, strtoull(line, NULL, 10)},
                           intern_format("[%s]", name));
    }
}

static void describe_bpf_function(void *self, uint64_t start, uint32_t length, const char *name)
{
    const struct {
        uint64_t start;
        uint32_t length;
        uint16_t kind, flags;
    } symbol = {start, length, PERF_RECORD_KSYMBOL_TYPE_BPF};
    put_record(self, PERF_RECORD_KSYMBOL, 0, BYTES_OF(symbol), name);
}

static pt_build_id read_build_id(const char *path, uint64_t inode)
{
    pt_build_id id = {0};
    struct stat status;
    bool same_file = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_ino == inode;
    int fd = same_file ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (fd < 0)
        return id;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    const void *bytes;
    ssize_t length = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
    if (length > 0 && length <= PT_MAX_BUILD_ID)
        memcpy(id.bytes, bytes, id.length = (uint8_t)length);
    elf_end(elf);
    close(fd);
    return id;
}

/*
 * Like the kernel's own records, these carry a build id in place of the inode where there is one.
 */
static unsigned add_build_id(struct describer *self, struct map_body *map, const char *path)
{
    if (*path != '/')
        return 0;
    bool is_new;
    pt_build_id *id = pt_map_insert(
        self->build_ids,
        PT_WORDS((uint64_t)map->file.major << 32 | map->file.minor, map->file.inode), &is_new);
    if (is_new)
        *id =
            read_build_id(intern_format("/proc/%d/root%s", map->range.tid, path), map->file.inode);
    if (!id->length)
        return 0;
    memset(&map->build_id, 0, sizeof map->build_id);
    memcpy(map->build_id.bytes, id->bytes, map->build_id.length = id->length);
    return PERF_RECORD_MISC_MMAP_BUILD_ID;
}

/* A line is "start-end rwxp offset major:minor inode path". */
static void describe_map(struct describer *self, int32_t pid, int32_t tid, char *line)
{
    const char *modes = strchr(line, ' ');
    if (!modes || strlen(modes) < strlen(" rwxp 0 0:0 0") || modes[3] != 'x')
        return;
    struct map_body map = {{pid, tid}, .flags = modes[4] == 's' ? MAP_SHARED : MAP_PRIVATE};
    map.protection =
        PROT_EXEC | (modes[1] == 'r' ? PROT_READ : 0U) | (modes[2] == 'w' ? PROT_WRITE : 0U);
    map.range.start = strtoull(line, &line, 16);
    map.range.length = strtoull(line + 1, &line, 16) - map.range.start;
    map.range.offset = strtoull(line + strlen(" rwxp"), &line, 16);
    map.file.major = (uint32_t)strtoul(line, &line, 16);
    map.file.minor = (uint32_t)strtoul(line + 1, &line, 16);
    map.file.inode = strtoull(line, &line, 10);
    const char *path = line + strspn(line, " ");
    unsigned misc = PERF_RECORD_MISC_USER | add_build_id(self, &map, path);
    put_record(self, PERF_RECORD_MMAP2, misc, BYTES_OF(map), *path ? path : "//anon");
}

static char *read_task_file(struct describer *self, int32_t pid, int32_t tid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", pid, tid, name);
    return read_text(self, path);
}

/* False if there are none, as for a leader that has exited before its threads. */
static bool describe_maps(struct describer *self, int32_t pid, int32_t tid)
{
    char *rest = read_task_file(self, pid, tid, "maps");
    for (char *line; (line = strsep(&rest, "\n"));)
        describe_map(self, pid, tid, line);
    return self->text.length > 0;
}

static void put_comm(struct describer *self, int32_t pid, int32_t tid, const char *comm)
{
    const int32_t ids[] = {pid, tid};
    put_record(self, PERF_RECORD_COMM, 0, BYTES_OF(ids), comm);
}

static void describe_process(struct describer *self, int32_t pid)
{
    char folder[32];
    snprintf(folder, sizeof folder, "/proc/%d/task", pid);
    struct ids threads = {0};
    list_numbered(&threads, folder);
    bool has_maps = !needs_maps(self->sampler);
    for (size_t i = 0; i < threads.count; i++) {
        char *comm = read_task_file(self, pid, threads.items[i], "comm");
        if (!self->text.length)
            continue;
        comm[PT_MIN(self->text.length - 1, 15)] = '\0';
        put_comm(self, pid, threads.items[i], comm);
        has_maps = has_maps || describe_maps(self, pid, threads.items[i]);
    }
    free(threads.items);
}

static int32_t process_of(struct describer *self, int32_t tid)
{
    const char *line = strstr(read_task_file(self, tid, tid, "status"), "\nTgid:");
    return line ? (int32_t)strtol(line + strlen("\nTgid:"), NULL, 10) : tid;
}

static void describe_tasks(struct describer *self)
{
    const struct target *target = self->sampler->target;
    struct ids pids = {0};
    if (self->sampler->sees_all_tasks)
        list_numbered(&pids, "/proc");
    for (size_t i = 0; !self->sampler->sees_all_tasks && i < target->threads.count; i++) {
        int32_t pid = process_of(self, target->threads.items[i]);
        if (!ids_contain(&pids, pid))
            *PT_PUSH(pids) = pid;
    }
    for (size_t i = 0; i < pids.count; i++)
        describe_process(self, pids.items[i]);
    free(pids.items);
}

/* A cgroup's id is the number of its folder's inode. */
static void describe_cgroups(struct describer *self)
{
    const char *mount = cgroup_mount();
    char *roots[] = {(char *)(uintptr_t)mount, NULL};
    FTS *walk = mount ? fts_open(roots, FTS_PHYSICAL | FTS_XDEV | FTS_NOCHDIR, NULL) : NULL;
    for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_info != FTS_D)
            continue;
        uint64_t id = entry->fts_statp->st_ino;
        put_record(self, PERF_RECORD_CGROUP, 0, BYTES_OF(id),
                   entry->fts_level ? entry->fts_path + strlen(mount) : "/");
    }
    if (walk)
        fts_close(walk);
}

void describe_existing(const struct sampler *sampler, record_consumer *consume, void *context)
{
    struct describer self = {sampler, .build_ids = pt_map_new(2, sizeof(pt_build_id))};
    for (size_t i = 0; i < sampler->descriptors.open.count && !self.dummy.id; i++)
        if (is_dummy(sampler, &sampler->descriptors.open.items[i]))
            self.dummy = sampler->descriptors.open.items[i];
    if (sampler->options.for_file) {
        describe_kernel(&self);
        describe_modules(&self);
        visit_bpf_functions(describe_bpf_function, &self);
    }
    describe_tasks(&self);
    if (sampler->options.cgroups)
        describe_cgroups(&self);
    consume(context, pt_buffer_text(&self.records), (pt_text){"", 0});
    pt_map_free(self.build_ids);
    free(self.records.data);
    free(self.text.data);
}
