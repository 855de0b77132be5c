#include "symbols/find/keeper.h"

#include "base/text.h"

#include <stdlib.h>
#include <sys/mman.h>

struct keeper {
    struct processes processes;
    pt_map *by_file;    /* path, and build id or inode -> const char * */
    pt_map *by_mapping; /* path, pid and start -> const char * */
    pt_map *runtimes;   /* pid -> struct kept_runtime */
};

struct keeper *keeper_new(void)
{
    struct keeper *keeper = pt_alloc(1, sizeof *keeper);
    keeper->by_file = pt_map_new(4, sizeof(const char *));
    keeper->by_mapping = pt_map_new(3, sizeof(const char *));
    keeper->runtimes = pt_map_new(1, sizeof(struct kept_runtime));
    return keeper;
}

void keeper_free(struct keeper *keeper)
{
    processes_release(&keeper->processes);
    pt_map_free(keeper->by_file);
    pt_map_free(keeper->by_mapping);
    pt_map_free(keeper->runtimes);
    free(keeper);
}

static void keep_runtime(struct keeper *keeper, int32_t pid)
{
    bool added;
    struct kept_runtime *runtime = pt_map_insert(keeper->runtimes, PT_WORDS((uint32_t)pid), &added);
    if (added && read_process(pid, &runtime->process))
        runtime->tmp = processes_hold_tmp(&keeper->processes, pid);
}

void keeper_note_mapping(void *context, struct cursor body)
{
    struct keeper *keeper = context;
    uint32_t pid = cursor_u32(&body);
    cursor_u32(&body); /* the thread */
    struct mapping mapping = {cursor_u64(&body)};
    mapping.end = mapping.start + cursor_u64(&body);
    mapping.offset = cursor_u64(&body);
    uint64_t file[4];
    for (size_t i = 1; i < PT_COUNT(file); i++)
        file[i] = cursor_u64(&body);
    uint32_t protection = cursor_u32(&body);
    cursor_u32(&body); /* its flags */
    pt_text path = cursor_string(&body);
    if (protection & PROT_EXEC && text_equals(path, "//anon"))
        keep_runtime(keeper, (int32_t)pid);
    if (body.overrun || !(protection & PROT_EXEC) || path.data[0] != '/' || path.data[1] == '/')
        return;
    struct image image = {pt_intern(path)};
    file[0] = (uintptr_t)image.path;
    const char **held = pt_map_insert(keeper->by_file, file, NULL);
    image.held = *held;
    mapping.image = &image;
    processes_hold_mapping(&keeper->processes, (int32_t)pid, &mapping);
    *held = image.held;
    *(const char **)pt_map_insert(keeper->by_mapping, PT_WORDS(file[0], pid, mapping.start), NULL) =
        image.held;
}

const char *keeper_find(const struct keeper *keeper, int32_t pid, const struct mapping *mapping)
{
    const uint64_t key[] = {(uintptr_t)mapping->image->path, (uint32_t)pid, mapping->start};
    const char **held = keeper ? pt_map_find(keeper->by_mapping, key) : NULL;
    return held ? *held : NULL;
}

const struct kept_runtime *keeper_find_runtime(const struct keeper *keeper, int32_t pid)
{
    const struct kept_runtime *runtime =
        keeper ? pt_map_find(keeper->runtimes, PT_WORDS((uint32_t)pid)) : NULL;
    return runtime && runtime->tmp ? runtime : NULL;
}
