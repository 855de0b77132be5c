/*
 * The finders that go by the recorded path: on this machine, in its containers, or under --symfs.
 */
#include "symbols/binary.h"

#include "symbols/find/id_index.h"

#include <linux/magic.h>
#include <sys/vfs.h>

/*
 * Devices are not compared, as overlayfs and btrfs show stat() other ones than they show the
 * tracer. Nor is an inode's upper half, in which overlayfs may number its layers.
 */
static bool has_recorded_inode(const struct image *image, const struct elf_file *file)
{
    return (uint32_t)image->inode == (uint32_t)file->status.st_ino;
}

/* A linker's new output often gets the inode of the old, so its time counts too. */
static bool is_mapped_file(const struct search *search, const struct elf_file *file, bool pinned)
{
    const struct image *image = search->image;
    if ((image->deleted && !pinned) || origin_predates(search->origin, file->status.st_mtim))
        return false;
    return image->inode ? has_recorded_inode(image, file)
                        : origin_is_this_host(search->origin) != VERDICT_DIFFERENT;
}

/*
 * NULL if the file may be trusted. With --symfs, the user vouches for what cannot be checked. A
 * `pinned` file was reached through a process, and not by its name.
 */
static const char *objection_to(const struct search *search, const struct binary *binary,
                                bool pinned)
{
    const struct image *image = search->image;
    const struct elf_file *file = &binary->file;
    if (binary->build_id.length)
        return build_ids_equal(&binary->build_id, &file->build_id)
                   ? NULL
                   : "its build id is not the recorded one";
    if (!origin_could_run(search->origin, file->header.e_machine))
        return "it is for another architecture";
    if (image->code.image && !elf_file_fits(file, &image->code))
        return "its layout is not the recorded one";
    if (!search->symfs && !is_mapped_file(search, file, pinned))
        return "not the file that was mapped, and no build id was recorded";
    return NULL;
}

/*
 * perf reads the ids for its header at the end, and reads the host's file if the container has gone
 * by then. Such a file has been at its path all along, and yet has another inode.
 */
static bool is_hosts_namesake(const struct search *search, const struct elf_file *file)
{
    const struct image *image = search->image;
    struct statfs system;
    return !search->symfs && !image->build_id.length && image->inode &&
           !has_recorded_inode(image, file) &&
           origin_is_this_host(search->origin) == VERDICT_SAME &&
           origin_runs_here(search->origin) == VERDICT_SAME &&
           !origin_predates(search->origin, file->status.st_ctim) &&
           statfs(file->path, &system) == 0 && system.f_type != OVERLAYFS_SUPER_MAGIC;
}

bool find_at_recorded_path(const struct search *search, struct binary *binary)
{
    const char *path = search->image->path->data;
    if (*path != '/')
        return false;
    binary->problem = elf_file_open(&binary->file, path_under(search->symfs, path));
    if (!binary->problem)
        binary->problem = objection_to(search, binary, false);
    if (!binary->problem && is_hosts_namesake(search, &binary->file)) {
        binary->problem = "the file that was mapped is another, perhaps a container's";
        binary->build_id.length = 0;
    }
    if (!binary->problem)
        return true;
    binary->remedy = REMEDY_SYMFS;
    elf_file_close(&binary->file);
    return false;
}

/* Many files go by one path, so it takes the mapping's own build id or its inode to choose. */
static bool open_candidate(const struct search *search, struct binary *binary, const char *path,
                           bool pinned)
{
    const struct image *image = search->image;
    if (path && !elf_file_open(&binary->file, path) && !objection_to(search, binary, pinned) &&
        (image->inode ? has_recorded_inode(image, &binary->file) : binary->build_id.length))
        return true;
    elf_file_close(&binary->file);
    return false;
}

bool find_in_processes(const struct search *search, struct binary *binary)
{
    const struct image *image = search->image;
    const char *path = image->path->data, *root;
    if (*path != '/' || search->symfs || origin_is_this_host(search->origin) == VERDICT_DIFFERENT)
        return false;
    for (size_t i = 0; (root = processes_root_at(&search->origin->processes, i)); i++) {
        if (open_candidate(search, binary, path_under(root, path), false)) {
            binary->root = root;
            return true;
        }
    }
    return open_candidate(search, binary, image->held, true) ||
           open_candidate(search, binary, mapped_file_path(image->pid, &image->code), true);
}

static bool open_running_vdso(const struct search *search, struct binary *binary)
{
    bool same =
        elf_file_open_vdso(&binary->file) &&
        (binary->build_id.length ? build_ids_equal(&binary->build_id, &binary->file.build_id)
                                 : origin_runs_here(search->origin) == VERDICT_SAME);
    if (!same)
        elf_file_close(&binary->file);
    return same;
}

/* A 32-bit task, whose memory is all below 4 GiB, has a vdso of its own under the same name. */
bool find_vdso(const struct search *search, struct binary *binary)
{
    const struct image *image = search->image;
    if (strcmp(image->path->data, "[vdso]") != 0)
        return false;
    binary->problem = "not the running kernel's; put a copy beside the --kallsyms file, as vdso.so";
    if ((image->code.start > UINT32_MAX) != (UINTPTR_MAX > UINT32_MAX)) {
        binary->problem = "that of a task of another word size";
        binary->build_id = image->build_id;
        return false;
    }
    const pt_build_id *id = &binary->build_id;
    return open_running_vdso(search, binary) ||
           open_with_id(&binary->file, path_beside(search->origin->kallsyms, "vdso.so"), id) ||
           (search->symfs && open_with_id(&binary->file, path_under(search->symfs, "vdso.so"), id));
}
