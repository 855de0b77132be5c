/* An index's name for a file proves nothing, so each is checked by the build id within it. */
#include "symbols/find/id_index.h"

#include <stdlib.h>

bool open_with_id(struct elf_file *file, const char *path, const pt_build_id *id)
{
    if (path && id->length && !elf_file_open(file, path) && build_ids_equal(id, &file->build_id))
        return true;
    elf_file_close(file);
    return false;
}

static const char *path_by_id(const char *folder, const pt_build_id *id, const char *suffix)
{
    pt_buffer path = {0};
    pt_put_format(&path, "%s/.build-id/", folder);
    for (size_t i = 0; i < id->length; i++) {
        pt_put_hex(&path, id->bytes[i], 2, '0');
        pt_put_string(&path, i ? "" : "/");
    }
    pt_put_string(&path, suffix);
    const char *interned = pt_intern(pt_buffer_text(&path))->data;
    free(path.data);
    return interned;
}

const char *cached_path(const char *root, const pt_build_id *id, const char *entry)
{
    const char *folder = getenv("PERF_BUILDID_DIR"), *home = root ? root : getenv("HOME");
    if (!folder || !*folder)
        folder = home ? path_under(home, ".debug") : NULL;
    return folder && id->length ? path_under(path_by_id(folder, id, ""), entry) : NULL;
}

bool open_indexed_code(struct elf_file *file, const char *root, const pt_build_id *id)
{
    return open_with_id(file, cached_path(root, id, "elf"), id) ||
           open_with_id(file, cached_path(root, id, "vdso"), id) ||
           open_with_id(file, path_by_id(path_under(root, "/usr/lib"), id, ""), id);
}

bool open_indexed_debug(struct elf_file *file, const char *root, const pt_build_id *id)
{
    return open_with_id(file, path_by_id(path_under(root, "/usr/lib/debug"), id, ".debug"), id) ||
           open_with_id(file, cached_path(root, id, "debug"), id);
}
