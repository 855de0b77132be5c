/* The finders of separate debug files. */
#include "symbols/binary.h"

#include "base/intern.h"
#include "base/text.h"
#include "symbols/find/id_index.h"

#include <elfutils/libdwelf.h>
#include <zlib.h>

static const char DEBUG_FOLDER[] = "/usr/lib/debug";

bool find_debug_by_build_id(const struct search *search, struct binary *binary)
{
    return open_indexed_debug(&binary->debug, search->symfs, &binary->build_id) ||
           (binary->root && open_indexed_debug(&binary->debug, binary->root, &binary->build_id));
}

static bool has_checksum(const struct elf_file *file, const GElf_Word *checksum)
{
    size_t size;
    const char *bytes = checksum ? elf_rawfile(file->elf, &size) : NULL;
    return bytes && crc32_z(0, (const uint8_t *)bytes, size) == *checksum;
}

/* A file without a build id is known by the checksum in its link, if it has one. */
static bool open_debug_at(const struct search *search, struct binary *binary, const char *path,
                          const GElf_Word *checksum)
{
    struct elf_file *debug = &binary->debug;
    if (elf_file_open(debug, path_under(binary->root ? binary->root : search->symfs, path)))
        return false;
    bool useful = elf_has_section(debug, ".symtab") || elf_has_section(debug, ".debug_info");
    bool itself = debug->status.st_ino == binary->file.status.st_ino &&
                  debug->status.st_dev == binary->file.status.st_dev;
    if (useful && !itself &&
        (binary->build_id.length && debug->build_id.length
             ? build_ids_equal(&binary->build_id, &debug->build_id)
             : has_checksum(debug, checksum)))
        return true;
    elf_file_close(debug);
    return false;
}

/* A package that installs into /lib has its debug files there, though /lib leads to /usr/lib. */
static bool open_debug_named(const struct search *search, struct binary *binary, const char *name,
                             const GElf_Word *checksum)
{
    const char *path = search->image->path->data;
    const char *folder = intern_format("%.*s", (int)(strrchr(path, '/') - path), path);
    const char *unmerged = folder + (starts_with(folder, "/usr/") ? strlen("/usr") : 0);
    const char *const places[][2] = {
        {folder, ""}, {folder, "/.debug"}, {DEBUG_FOLDER, folder}, {DEBUG_FOLDER, unmerged}};
    for (size_t i = 0; i < PT_COUNT(places); i++)
        if (open_debug_at(search, binary,
                          intern_format("%s%s/%s", places[i][0], places[i][1], name), checksum))
            return true;
    return false;
}

bool find_debug_by_link(const struct search *search, struct binary *binary)
{
    GElf_Word checksum;
    const char *name =
        binary->file.elf ? dwelf_elf_gnu_debuglink(binary->file.elf, &checksum) : NULL;
    return name && *search->image->path->data == '/' &&
           open_debug_named(search, binary, name, &checksum);
}

bool find_debug_by_path(const struct search *search, struct binary *binary)
{
    const char *path = search->image->path->data;
    if (*path != '/' || !binary->build_id.length)
        return false;
    const char *name = strrchr(path, '/') + 1;
    return open_debug_named(search, binary, intern_format("%s.debug", name), NULL) ||
           open_debug_named(search, binary, name, NULL);
}

bool find_debug_on_server(const struct search *search, struct binary *binary)
{
    const pt_build_id *id = &binary->build_id;
    return open_with_id(&binary->debug,
                        remote_fetch(&search->origin->remote, REMOTE_DEBUG_FILE, id, NULL), id);
}

/* A relative link starts from the folder in which the file that holds it really lies. */
static bool open_shared_dwarf(struct binary *binary, const struct elf_file *holder,
                              const char *link, const pt_build_id *id)
{
    const struct search *search = &binary->search;
    const char *root = binary->root ? binary->root : search->symfs;
    const char *path = *link == '/' ? path_under(root, link) : path_beside(holder->path, link);
    return open_with_id(&binary->shared, path, id) ||
           open_indexed_debug(&binary->shared, root, id) ||
           open_with_id(&binary->shared,
                        remote_fetch(&search->origin->remote, REMOTE_DEBUG_FILE, id, NULL), id);
}

void binary_link_shared_dwarf(struct binary *binary, Dwarf *dwarf)
{
    const char *link;
    const void *bytes;
    ssize_t length = dwelf_dwarf_gnu_debugaltlink(dwarf, &link, &bytes);
    if (length > 0) {
        pt_build_id id = {.length = (uint8_t)PT_MIN(length, PT_MAX_BUILD_ID)};
        memcpy(id.bytes, bytes, id.length);
        bool separate = dwarf_getelf(dwarf) == binary->debug.elf;
        if (open_shared_dwarf(binary, separate ? &binary->debug : &binary->file, link, &id))
            binary->shared_dwarf = dwarf_begin_elf(binary->shared.elf, DWARF_C_READ, NULL);
    }
    /* Given NULL, libdw would open the link itself, unchecked. -1 is its mark of a failed search.
     */
    dwarf_setalt(dwarf, binary->shared_dwarf ? binary->shared_dwarf : (Dwarf *)-1);
}
