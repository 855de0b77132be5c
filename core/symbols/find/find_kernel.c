/* Finds the recorded kernel's ELF file, by its build id, where distributions and builds put it. */
#include "symbols/kernel/kernel.h"

#include "base/intern.h"
#include "symbols/find/id_index.h"

static bool has_symbols(struct elf_file *file)
{
    if (elf_has_section(file, ".symtab"))
        return true;
    elf_file_close(file);
    return false;
}

static bool open_by_release(struct kernel *kernel, const pt_build_id *id)
{
    static const char *const places[][2] = {
        {"/usr/lib/debug/boot/vmlinux-", ""},       {"/usr/lib/debug/lib/modules/", "/vmlinux"},
        {"/usr/lib/debug/boot/vmlinux-", ".debug"}, {"/boot/vmlinux-", ""},
        {"/lib/modules/", "/build/vmlinux"},        {"/lib/modules/", "/vmlinux"},
    };
    const char *release = origin_release_name(kernel->origin);
    for (size_t i = 0; release && i < PT_COUNT(places); i++) {
        const char *path = intern_format("%s%s%s", places[i][0], release, places[i][1]);
        if (open_with_id(&kernel->vmlinux, path_under(kernel->symfs, path), id) &&
            has_symbols(&kernel->vmlinux))
            return true;
    }
    return false;
}

bool find_vmlinux(struct kernel *kernel, const pt_build_id *id)
{
    struct elf_file *file = &kernel->vmlinux;
    const char *root = kernel->symfs;
    return (open_indexed_debug(file, root, id) && has_symbols(file)) ||
           (open_indexed_code(file, root, id) && has_symbols(file)) ||
           open_by_release(kernel, id) ||
           (open_with_id(file, path_under(root, "/boot/vmlinux"), id) && has_symbols(file)) ||
           (open_with_id(file, path_under(root, "vmlinux"), id) && has_symbols(file)) ||
           open_with_id(file, remote_fetch(&kernel->origin->remote, REMOTE_DEBUG_FILE, id, NULL),
                        id);
}
