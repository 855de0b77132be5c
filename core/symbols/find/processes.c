/* Files are held with O_PATH, which does not open them, and are later named by /proc/self/fd. */
#include "symbols/find/processes.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/intern.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { START_TIME_FIELD = 22 };

static uint64_t start_of(const char *stat_line)
{
    const char *field = strrchr(stat_line, ')');
    for (int number = 2; field && number < START_TIME_FIELD; number++)
        field = strchr(field + 1, ' ');
    uint64_t ticks = field ? strtoull(field, NULL, 10) : 0;
    uint64_t boot = clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_BOOTTIME);
    return boot + ticks * (NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
}

/* The last number on the line of that name. */
static uint32_t last_number(const char *status, const char *name, uint32_t otherwise)
{
    const char *line = strstr(status, name);
    const char *tab = line ? memrchr(line + 1, '\t', strcspn(line + 1, "\n")) : NULL;
    return tab ? (uint32_t)strtoul(tab, NULL, 10) : otherwise;
}

bool read_process(int32_t pid, struct process *process)
{
    pt_buffer text = {0};
    bool exists = put_file(&text, "/proc/%d/stat", pid);
    pt_buffer_string(&text);
    process->start = start_of(text.data);
    text.length = 0;
    exists = exists && put_file(&text, "/proc/%d/status", pid);
    process->inner_pid = (int32_t)last_number(pt_buffer_string(&text), "\nNStgid:", (uint32_t)pid);
    process->owner = last_number(text.data, "\nUid:", 0);
    free(text.data);
    return exists;
}

const char *mapped_file_path(int32_t pid, const struct mapping *mapping)
{
    return intern_format("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, mapping->start,
                         mapping->end);
}

/* Most descriptors are left for events and for output. */
static bool may_hold_more(const struct processes *processes)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && processes->held.count < limit.rlim_cur / 4;
}

const char *processes_hold(struct processes *processes, const char *path)
{
    int descriptor = may_hold_more(processes) ? open(path, O_PATH | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return NULL;
    *PT_PUSH(processes->held) = descriptor;
    return intern_format("/proc/self/fd/%d", descriptor);
}

const char *processes_hold_tmp(struct processes *processes, int32_t pid)
{
    return processes_hold(processes, intern_format("/proc/%d/root/tmp", pid));
}

/* Two views of one folder differ in what is mounted below it, so the mount tells roots apart. */
static bool is_new_root(struct processes *processes, const char *path)
{
    struct statx root;
    bool added = false;
    if (statx(AT_FDCWD, path, AT_STATX_DONT_SYNC, STATX_INO | STATX_MNT_ID, &root) == 0)
        pt_map_insert(processes->known_roots,
                      PT_WORDS(root.stx_mnt_id, root.stx_dev_minor, root.stx_ino), &added);
    return added;
}

/* Returns whether the process is within reach. */
static bool note_root(struct processes *processes, int32_t pid)
{
    if (!processes->known_roots) {
        processes->known_roots = pt_map_new(3, sizeof(bool));
        is_new_root(processes, "/");
    }
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/root", pid);
    const char *held = is_new_root(processes, path) ? processes_hold(processes, path) : NULL;
    if (held)
        *PT_PUSH(processes->roots) = held;
    return access(path, F_OK) == 0;
}

void processes_hold_mapping(struct processes *processes, int32_t pid, const struct mapping *mapping)
{
    struct image *image = mapping->image;
    const char *path = image->path->data;
    if (image->held || *path != '/')
        return;
    if (note_root(processes, pid)) {
        image->held = processes_hold(processes, mapped_file_path(pid, mapping));
        if (!image->held)
            image->held = processes_hold(processes, intern_format("/proc/%d/root%s", pid, path));
    }
    if (!image->held)
        image->held = processes_hold(processes, path);
}

const char *processes_root_at(struct processes *processes, size_t index)
{
    if (index == processes->roots.count && !processes->listed) {
        struct names pids = list_folder("/proc", "[1-9]*");
        for (size_t i = 0; i < pids.count; i++)
            note_root(processes, (int32_t)strtol(pids.items[i], NULL, 10));
        free(pids.items);
        processes->listed = true;
    }
    return index < processes->roots.count ? processes->roots.items[index] : NULL;
}

void processes_release(struct processes *processes)
{
    for (size_t i = 0; i < processes->held.count; i++)
        close(processes->held.items[i]);
    free(processes->held.items);
    free(processes->roots.items);
    pt_map_free(processes->known_roots);
}
