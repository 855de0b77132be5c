/* Finds the perf map and the jitdump of a process. Neither has a build id, and pids come round. */
#include "symbols/jit/jit.h"

#include "base/clock.h"
#include "base/intern.h"
#include "symbols/find/paths.h"

/* File times and the starts of processes are kept coarsely. */
#define SLACK_NS (50 * NS_PER_MS)

static uint64_t ns_of(struct timespec time)
{
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

/* Zero if it cannot be told. */
static uint64_t date_of_first_code(const struct jit *jit, const struct runtime *runtime)
{
    const struct source *source = jit->origin->source;
    uint64_t zero =
        source->input.live ? clock_ns(CLOCK_REALTIME) - monotonic_ns() : source->clock_zero;
    return zero && runtime->first_code && runtime->first_code != UINT64_MAX
               ? zero + runtime->first_code
               : 0;
}

static bool is_recorded_process(const struct jit *jit, const struct runtime *runtime,
                                const struct process *process)
{
    uint64_t first_code = date_of_first_code(jit, runtime);
    struct timespec start = {(time_t)(process->start / NS_PER_SECOND),
                             (long)(process->start % NS_PER_SECOND)};
    return origin_is_this_host(jit->origin) != VERDICT_DIFFERENT &&
           !origin_predates(jit->origin, start) &&
           (!first_code || process->start <= first_code + SLACK_NS);
}

void meet_runtime(struct jit *jit, struct runtime *runtime)
{
    const struct kept_runtime *kept = keeper_find_runtime(jit->keeper, runtime->pid);
    if (kept) {
        runtime->process = kept->process;
        runtime->tmp = kept->tmp;
    }
    if (!runtime->tmp && read_process(runtime->pid, &runtime->process) &&
        is_recorded_process(jit, runtime, &runtime->process))
        runtime->tmp = processes_hold_tmp(&jit->origin->processes, runtime->pid);
}

static const char *objection_to_map(const struct jit *jit, const struct runtime *runtime,
                                    const struct stat *file)
{
    uint64_t written = ns_of(file->st_mtim) + SLACK_NS;
    if (written < date_of_first_code(jit, runtime) ||
        (runtime->tmp && written < runtime->process.start))
        return "left by an earlier process with this pid";
    if (runtime->tmp)
        return file->st_uid && file->st_uid != runtime->process.owner
                   ? "it belongs to another user than the process"
                   : NULL;
    struct process other;
    if (read_process(runtime->pid, &other) && !is_recorded_process(jit, runtime, &other) &&
        other.start <= written)
        return "written by another process with this pid";
    return NULL;
}

static bool try_map(const struct jit *jit, struct runtime *runtime, const char *folder, int32_t pid,
                    bool vouched_for)
{
    const char *path = intern_format("%s/perf-%d.map", folder, pid);
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    runtime->map_problem = !S_ISREG(status.st_mode) ? "not a regular file"
                           : vouched_for            ? NULL
                                                    : objection_to_map(jit, runtime, &status);
    runtime->map_path = runtime->map_problem ? NULL : path;
    return !runtime->map_problem;
}

void find_perf_map(struct jit *jit, struct runtime *runtime)
{
    if (jit->symfs && try_map(jit, runtime, path_under(jit->symfs, "/tmp"), runtime->pid, true))
        return;
    meet_runtime(jit, runtime);
    if (!runtime->tmp || !try_map(jit, runtime, runtime->tmp, runtime->process.inner_pid, false))
        try_map(jit, runtime, "/tmp", runtime->pid, false);
}

/* In a container, every run may write a jit-1.dump. A copy from another host has a new inode. */
static bool is_dump_at(const struct jit *jit, const struct image *image, const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           (!image->inode || image->inode == status.st_ino ||
            origin_is_this_host(jit->origin) == VERDICT_DIFFERENT);
}

const char *find_jitdump(struct jit *jit, const struct image *image)
{
    const char *path = image->path->data, *root;
    if (jit->symfs && is_regular_file(path_under(jit->symfs, path)))
        return path_under(jit->symfs, path);
    const char *const places[] = {image->held, path};
    for (size_t i = 0; i < PT_COUNT(places); i++)
        if (is_dump_at(jit, image, places[i]))
            return places[i];
    if (!image->inode || origin_is_this_host(jit->origin) == VERDICT_DIFFERENT)
        return NULL;
    for (size_t i = 0; (root = processes_root_at(&jit->origin->processes, i)); i++)
        if (is_dump_at(jit, image, path_under(root, path)))
            return path_under(root, path);
    return NULL;
}
