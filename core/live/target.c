#include "live/target.h"

#include "base/clock.h"
#include "base/ending.h"
#include "base/file.h"
#include "base/intern.h"
#include "base/ranges.h"
#include "base/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LISTED_IDS = 1 << 16 };

bool ids_contain(const struct ids *ids, int32_t id)
{
    for (size_t i = 0; i < ids->count; i++)
        if (ids->items[i] == id)
            return true;
    return false;
}

bool list_ids(struct ids *ids, const char *text)
{
    struct ranges ranges = {0};
    bool valid = ranges_parse(&ranges, text);
    for (size_t i = 0; valid && i < ranges.count; i++)
        for (int64_t id = ranges.items[i].first; valid && id <= ranges.items[i].last; id++)
            if ((valid = ids->count < MAX_LISTED_IDS) && !ids_contain(ids, (int32_t)id))
                *PT_PUSH(*ids) = (int32_t)id;
    free(ranges.items);
    return valid;
}

void list_numbered(struct ids *ids, const char *folder)
{
    DIR *entries = opendir(folder);
    int64_t id;
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        if (parse_int(entry->d_name, &id))
            *PT_PUSH(*ids) = (int32_t)id;
    if (entries)
        closedir(entries);
}

static bool choose_cpus(struct target *target, struct error *error)
{
    const char *online = read_file_line("/sys/devices/system/cpu/online");
    if (!online || !list_ids(&target->online_cpus, online))
        return fail(error, "cannot read /sys/devices/system/cpu/online; is /sys mounted?");
    const char *chosen = target->options.cpus ? target->options.cpus : online;
    struct ids named = {0};
    bool valid = list_ids(&named, chosen);
    for (size_t i = 0; i < named.count; i++)
        if (ids_contain(&target->online_cpus, named.items[i]))
            *PT_PUSH(target->cpus) = named.items[i];
    bool all_online = named.count == target->cpus.count;
    free(named.items);
    if (!valid)
        return fail_usage(error, "-C takes CPUs such as 3 or 0-3,8, not '%s'", chosen);
    if (!target->cpus.count)
        return fail(error, "no CPU of %s is online; those that are: %s", chosen, online);
    if (!all_online)
        warning("not every CPU of %s is online; those that are: %s", chosen, online);
    return true;
}

/* A zombie has ended, unless it is a leader whose threads live on. */
static bool is_alive(int32_t id, bool whole_process)
{
    pt_buffer status = {0};
    put_file(&status, "/proc/%d/status", id);
    const char *text = pt_buffer_string(&status);
    bool alive = *text && (!strstr(text, "\nState:\tZ") ||
                           (whole_process && !strstr(text, "\nThreads:\t1\n")));
    free(status.data);
    return alive;
}

static bool choose_tasks(struct ids *ids, const char *text, bool processes, struct error *error)
{
    if (text && !list_ids(ids, text))
        return fail_usage(error, "%s takes numbers such as 12 or 12,34, not '%s'",
                          processes ? "-p" : "-t", text);
    for (size_t i = 0; i < ids->count; i++)
        if (!is_alive(ids->items[i], processes))
            return fail(error, "there is no %s %d", processes ? "process" : "thread",
                        ids->items[i]);
    return true;
}

static int by_id(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

bool target_find_threads(struct target *target)
{
    struct ids found = {0}, known = target->threads;
    for (size_t i = 0; i < target->tids.count; i++)
        *PT_PUSH(found) = target->tids.items[i];
    for (size_t i = 0; i < target->pids.count; i++)
        list_numbered(&found, intern_format("/proc/%d/task", target->pids.items[i]));
    if (!found.count)
        return false;
    qsort(found.items, found.count, sizeof *found.items, by_id);
    bool any_new = false;
    target->threads = (struct ids){0};
    for (size_t i = 0; i < found.count; i++) {
        if (i && found.items[i] == found.items[i - 1])
            continue;
        *PT_PUSH(target->threads) = found.items[i];
        any_new |= !known.count ||
                   !bsearch(&found.items[i], known.items, known.count, sizeof *known.items, by_id);
    }
    free(found.items);
    free(known.items);
    return any_new;
}

bool in_pid_namespace(void)
{
    static const ino_t first_namespace = 0xeffffffc; /* the kernel's PROC_PID_INIT_INO */
    struct stat namespace;
    return stat("/proc/self/ns/pid", &namespace) == 0 && namespace.st_ino != first_namespace;
}

const char *cgroup_mount(void)
{
    const char *folder = NULL;
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    for (const struct mntent *mount; mounts && (mount = getmntent(mounts));)
        if ((strcmp(mount->mnt_type, "cgroup") == 0 && hasmntopt(mount, "perf_event")) ||
            (strcmp(mount->mnt_type, "cgroup2") == 0 && !folder))
            folder = pt_name_of(mount->mnt_dir)->data;
    if (mounts)
        endmntent(mounts);
    return folder;
}

static bool open_cgroups(struct target *target, struct error *error)
{
    const char *mount = cgroup_mount();
    if (!mount)
        return fail(error, "-G needs cgroups, and none are mounted");
    pt_text name;
    for (pt_text rest = pt_text_of(target->options.cgroups); text_split(&rest, ',', &name);) {
        const char *path = intern_format("%s/%.*s", mount, (int)name.length, name.data);
        int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (fd < 0)
            return fail(error, "cannot open the cgroup %s: %m", path);
        *PT_PUSH(target->cgroup_fds) = fd;
    }
    return true;
}

static enum target_kind kind_of(const struct target_options *options)
{
    if (options->pids || options->tids)
        return TARGET_TASKS;
    if (options->cgroups)
        return TARGET_CGROUPS;
    return options->command && !options->all && !options->cpus ? TARGET_WORKLOAD : TARGET_CPUS;
}

bool target_open(struct target *target, const struct target_options *options, struct error *error)
{
    *target = (struct target){*options, kind_of(options)};
    target->inherit = !options->no_inherit && (target->kind == TARGET_WORKLOAD || options->pids);
    if (target->kind == TARGET_TASKS && options->cgroups)
        return fail_usage(error, "-G cannot be combined with -p or -t");
    if (!choose_cpus(target, error) || !choose_tasks(&target->pids, options->pids, true, error) ||
        !choose_tasks(&target->tids, options->tids, false, error) ||
        (options->cgroups && !open_cgroups(target, error)) ||
        (options->command &&
         !workload_prepare(&target->workload, options->command, options->keep_stdout, error)))
        return false;
    if (target->kind == TARGET_WORKLOAD)
        *PT_PUSH(target->threads) = target->workload.pid;
    else
        target_find_threads(target);
    return true;
}

bool target_start(struct target *target, struct error *error)
{
    target->deadline = target->options.duration ? monotonic_ns() + target->options.duration : 0;
    return !target->workload.pid || workload_start(&target->workload, error);
}

static bool any_alive(const struct ids *ids, bool processes)
{
    for (size_t i = 0; i < ids->count; i++)
        if (is_alive(ids->items[i], processes))
            return true;
    return false;
}

bool target_is_over(struct target *target)
{
    if (asked_to_end() || (target->deadline && monotonic_ns() >= target->deadline) ||
        (target->workload.pid && workload_has_ended(&target->workload)))
        return true;
    return target->kind == TARGET_TASKS && !any_alive(&target->pids, true) &&
           !any_alive(&target->tids, false);
}

int target_patience_ms(const struct target *target, int limit_ms)
{
    uint64_t now = monotonic_ns();
    if (!target->deadline)
        return limit_ms;
    uint64_t left = target->deadline > now ? target->deadline - now : 0;
    return (int)PT_MIN((left + NS_PER_MS - 1) / NS_PER_MS, (uint64_t)limit_ms);
}

void target_close(struct target *target)
{
    workload_finish(&target->workload);
    for (size_t i = 0; i < target->cgroup_fds.count; i++)
        close(target->cgroup_fds.items[i]);
    struct ids *lists[] = {&target->online_cpus, &target->cpus,    &target->pids,
                           &target->tids,        &target->threads, &target->cgroup_fds};
    for (size_t i = 0; i < PT_COUNT(lists); i++) {
        free(lists[i]->items);
        *lists[i] = (struct ids){0};
    }
}
