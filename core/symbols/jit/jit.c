/*
 * A jitdump is replayed in step with the samples, so one address may be two functions in a run.
 * Where its times cannot serve, an address has a name only if it never had another.
 */
#include "symbols/jit/jit.h"

#include "base/clock.h"
#include "base/intern.h"
#include "base/text.h"
#include "symbols/find/paths.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

/* Each process that maps a dump gets its own copy, so without a limit the cost is a product. */
enum { MAX_READ_AGAIN = 2 << 20 };

static struct runtime *runtime_of(struct jit *jit, int32_t pid)
{
    if (!jit->runtimes)
        jit->runtimes = pt_map_new(1, sizeof(struct runtime *));
    struct runtime **runtime = pt_map_insert(jit->runtimes, PT_WORDS((uint32_t)pid), NULL);
    if (!*runtime) {
        *runtime = pt_alloc(1, sizeof **runtime);
        **runtime = (struct runtime){.pid = pid, .first_code = UINT64_MAX};
    }
    return *runtime;
}

static bool is_live(const struct jit *jit)
{
    return jit->origin->source->input.live;
}

/* Frames may still point at the functions of an earlier dump, so those stay in memory. */
static void begin_dump(struct runtime *runtime, const struct image *image)
{
    struct arena memory = runtime->dump.memory;
    runtime->dump.memory = (struct arena){0};
    jit_file_release(&runtime->dump);
    spaces_free(runtime->now.spaces);
    spaces_free(runtime->ever.spaces);
    runtime->now = runtime->ever = (struct jit_layout){0};
    runtime->dump = (struct jit_file){.image = image, .memory = memory};
    runtime->dump_image = image;
    runtime->dump_read_at = 0;
}

void jit_note_mapping(struct jit *jit, const struct sideband *change, const struct mapping *mapping)
{
    const struct image *image = mapping->image;
    if (image->anonymous) {
        struct runtime *runtime = runtime_of(jit, image->pid);
        if (runtime->first_code == UINT64_MAX) {
            runtime->first_code = change->time;
            if (is_live(jit))
                meet_runtime(jit, runtime);
        }
    } else if (ends_with(image->path->data, ".dump") &&
               fnmatch("*/jit-[0-9]*.dump", image->path->data, 0) == 0) {
        struct runtime *runtime = runtime_of(jit, change->pid);
        if (runtime->dump_image != image)
            begin_dump(runtime, image);
        jit->has_dumps = true;
    }
}

/* A stream at the part of the file that has not been read. NULL if there is none. */
static FILE *open_rest(const char *path, struct jit_file *file)
{
    struct stat status;
    int descriptor;
    if (!path || file->problem || (file->problem = open_regular_file(path, &descriptor, &status)))
        return NULL;
    FILE *stream = NULL;
    if ((uint64_t)status.st_size > file->position &&
        lseek(descriptor, (off_t)file->position, SEEK_SET) >= 0)
        stream = fdopen(descriptor, "r");
    if (!stream)
        close(descriptor);
    return stream;
}

static bool was_read_before(struct jit *jit, const struct image *image)
{
    if (!jit->dumps_read)
        jit->dumps_read = pt_map_new(3, 0);
    bool is_new;
    pt_map_insert(jit->dumps_read, PT_WORDS((uintptr_t)image->path, image->device, image->inode),
                  &is_new);
    return !is_new;
}

static void read_dump(struct jit *jit, struct runtime *runtime)
{
    bool again = !runtime->dump_read_at && was_read_before(jit, runtime->dump_image);
    if (again && jit->read_again > MAX_READ_AGAIN)
        runtime->dump.problem = "too many processes share it";
    else if (!runtime->dump_read_at && !stored_jitdump(jit->stored, &runtime->dump))
        runtime->dump_path = find_jitdump(jit, runtime->dump_image);
    runtime->dump_read_at = is_live(jit) ? monotonic_ns() : UINT64_MAX;
    FILE *stream = open_rest(runtime->dump_path, &runtime->dump);
    if (stream) {
        jitdump_read(&runtime->dump, stream);
        fclose(stream);
    }
    for (size_t i = 0; again && i < runtime->dump.functions.count; i++)
        jit->read_again += 1 + runtime->dump.functions.items[i]->line_count;
}

static void read_map(struct jit *jit, struct runtime *runtime)
{
    if (!runtime->map_path)
        find_perf_map(jit, runtime);
    runtime->map_read = !is_live(jit);
    FILE *stream = open_rest(runtime->map_path, &runtime->map);
    if (stream) {
        perf_map_read(&runtime->map, stream, is_live(jit));
        fclose(stream);
        jit_layout_advance(&runtime->map_layout, &runtime->map, UINT64_MAX);
    }
}

static bool shares_clock(const struct jit *jit, const struct runtime *runtime)
{
    return (is_live(jit) || jit->origin->source->monotonic) && !runtime->dump.dump.own_clock;
}

/* Runtimes buffer what they write, so a live dump is sure only up to its last record. */
void jit_advance(struct jit *jit, const struct task *task, uint64_t time)
{
    struct runtime **known = pt_map_find(jit->runtimes, PT_WORDS((uint32_t)task->public.pid));
    struct runtime *runtime = known ? *known : NULL;
    if (!runtime || !runtime->dump_image || !task->space)
        return;
    if (time >= runtime->dump_read_at)
        read_dump(jit, runtime);
    if (!shares_clock(jit, runtime))
        return;
    bool changed = jit_layout_advance(&runtime->now, &runtime->dump, time);
    bool sure = !is_live(jit) || runtime->now.placed < runtime->dump.functions.count;
    if (changed || sure != runtime->now_is_known)
        space_renew(task->space);
    runtime->now_is_known = sure;
}

const struct jit_function *jit_function_now(struct jit *jit, const struct image *image,
                                            uint64_t address)
{
    const struct runtime *runtime = jit->has_dumps ? runtime_of(jit, image->pid) : NULL;
    return runtime && runtime->now_is_known
               ? jit_layout_find(&runtime->now, &runtime->dump, address)
               : NULL;
}

const struct jit_function *jit_function_ever(struct jit *jit, const struct image *image,
                                             uint64_t address)
{
    struct runtime *runtime = runtime_of(jit, image->pid);
    if (runtime->dump_image && (is_live(jit) || !runtime->now_is_known)) {
        if (runtime->dump_read_at != UINT64_MAX)
            read_dump(jit, runtime);
        jit_layout_contest(&runtime->ever, &runtime->dump);
        const struct jit_function *function =
            jit_layout_find(&runtime->ever, &runtime->dump, address);
        if (function)
            return function->contested ? NULL : function;
    }
    if (!runtime->map_read)
        read_map(jit, runtime);
    return jit_layout_find(&runtime->map_layout, &runtime->map, address);
}

const char *jit_problem(struct jit *jit, const struct image *image)
{
    const struct runtime *runtime = runtime_of(jit, image->pid);
    if (runtime->dump.problem)
        return intern_format("its jitdump: %s", runtime->dump.problem);
    if (runtime->dump_image && !runtime->dump_path && !runtime->dump.functions.count)
        return "the jitdump that its process wrote is not found";
    if (runtime->dump_image)
        return shares_clock(jit, runtime) ? "not in its jitdump"
                                          : "its jitdump has another clock, so reused addresses "
                                            "have no names; record with -k mono";
    if (runtime->map_problem || runtime->map.problem)
        return runtime->map_problem ? runtime->map_problem : runtime->map.problem;
    return runtime->map_path
               ? "it does not list every address"
               : "not found; have the runtime write it (node --perf-basic-prof, python -X perf)";
}

void jit_release(struct jit *jit)
{
    for (size_t i = 0; jit->runtimes && i < pt_map_count(jit->runtimes); i++) {
        struct runtime *runtime = *(struct runtime **)pt_map_value_at(jit->runtimes, i);
        jit_file_release(&runtime->map);
        jit_file_release(&runtime->dump);
        spaces_free(runtime->map_layout.spaces);
        spaces_free(runtime->now.spaces);
        spaces_free(runtime->ever.spaces);
        free(runtime);
    }
    pt_map_free(jit->runtimes);
    pt_map_free(jit->dumps_read);
}
