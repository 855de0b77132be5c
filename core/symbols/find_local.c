/* The finders that look on this machine, or under --symfs. */
#include "symbols/binary.h"

#include <stdlib.h>

static const char *open_under_root(struct elf_file *file, const struct search *search,
                                   const char *path)
{
    pt_buffer whole = {0};
    pt_put_string(&whole, search->symfs ? search->symfs : "");
    pt_put_string(&whole, path);
    const char *fault = elf_file_open(file, pt_buffer_string(&whole));
    free(whole.data);
    return fault;
}

static bool changed_since_recording(const struct search *search, const struct stat *file)
{
    const pt_input *input = &search->origin->source->input;
    struct stat recording;
    if (input->live || !input->name || stat(input->name, &recording) != 0 ||
        !S_ISREG(recording.st_mode))
        return false;
    struct timespec changed = file->st_mtim, recorded = recording.st_mtim;
    return changed.tv_sec != recorded.tv_sec ? changed.tv_sec > recorded.tv_sec
                                             : changed.tv_nsec > recorded.tv_nsec;
}

/*
 * Whether a file on this machine is the very one that was mapped. Devices are not compared, as
 * overlayfs and btrfs show stat() other ones than they show the tracer. A linker's new output often
 * gets the inode of the old, so its time counts too.
 */
static bool is_mapped_file(const struct search *search, const struct stat *file)
{
    const struct image *image = search->image;
    if (image->deleted || changed_since_recording(search, file))
        return false;
    return image->inode ? image->inode == file->st_ino
                        : origin_is_this_host(search->origin) != VERDICT_DIFFERENT;
}

/* NULL if the file may be trusted. With --symfs, the user vouches for what cannot be checked. */
static const char *objection_to(const struct search *search, const struct elf_file *file)
{
    const struct image *image = search->image;
    enum verdict build = origin_has_build_id(search->origin, image, &file->build_id);
    if (build != VERDICT_UNKNOWN)
        return build == VERDICT_SAME ? NULL : "its build id is not the recorded one";
    if (!origin_could_run(search->origin, file->header.e_machine))
        return "it is for another architecture";
    if (image->code.image && !elf_file_fits(file, &image->code))
        return "its layout is not the recorded one";
    if (!search->symfs && !is_mapped_file(search, &file->status))
        return "not the file that was mapped, and no build id was recorded";
    return NULL;
}

bool find_at_recorded_path(const struct search *search, struct binary *binary)
{
    const char *path = search->image->path->data;
    if (*path != '/')
        return false;
    binary->problem = open_under_root(&binary->file, search, path);
    if (!binary->problem)
        binary->problem = objection_to(search, &binary->file);
    if (!binary->problem)
        return true;
    binary->remedy = REMEDY_SYMFS;
    elf_file_close(&binary->file);
    return false;
}

/* A 32-bit task, whose memory is all below 4 GiB, has a vdso of its own under the same name. */
bool find_vdso(const struct search *search, struct binary *binary)
{
    const struct image *image = search->image;
    if (strcmp(image->path->data, "[vdso]") != 0)
        return false;
    bool same_width = (image->code.start > UINT32_MAX) == (UINTPTR_MAX > UINT32_MAX);
    if (same_width && elf_file_open_vdso(&binary->file)) {
        enum verdict build = origin_has_build_id(search->origin, image, &binary->file.build_id);
        if ((build == VERDICT_UNKNOWN ? origin_runs_here(search->origin) : build) == VERDICT_SAME)
            return true;
    }
    binary->problem = "not the running kernel's";
    elf_file_close(&binary->file);
    return false;
}

bool find_debug_by_build_id(const struct search *search, struct binary *binary)
{
    const pt_build_id *id = &binary->file.build_id;
    if (!id->length)
        return false;
    pt_buffer path = {0};
    pt_put_string(&path, "/usr/lib/debug/.build-id/");
    for (size_t i = 0; i < id->length; i++) {
        pt_put_hex(&path, id->bytes[i], 2, '0');
        pt_put_string(&path, i ? "" : "/");
    }
    pt_put_string(&path, ".debug");
    bool found = !open_under_root(&binary->debug, search, pt_buffer_string(&path)) &&
                 build_ids_equal(id, &binary->debug.build_id);
    free(path.data);
    if (!found)
        elf_file_close(&binary->debug);
    return found;
}
