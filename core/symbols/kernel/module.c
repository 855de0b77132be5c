/* Names the code of a kernel module from its .ko file, which serves for any boot. */
#include "symbols/binary.h"

#include "base/intern.h"
#include "base/text.h"
#include "symbols/find/id_index.h"
#include "symbols/lines.h"

#include <stdlib.h>

struct listing {
    const char *module; /* "[name]" */
    const char *path;
};

bool is_module_at(const char *module, const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *file = slash ? slash + 1 : path + (*path == '[');
    size_t length = strcspn(file, ".]");
    if (length + 2 != strlen(module))
        return false;
    for (size_t i = 0; i < length; i++)
        if (module[i + 1] != (file[i] == '-' ? '_' : file[i]))
            return false;
    return true;
}

/* A line of modules.dep is "path: dependencies". */
static const char *match_line(void *state, pt_text line)
{
    struct listing *listing = state;
    pt_text path;
    if (!listing->path && text_split(&line, ':', &path) &&
        is_module_at(listing->module, pt_intern(path)->data))
        listing->path = pt_intern(path)->data;
    return NULL;
}

/* A recording has either the module's path, or only its name. NULL if no path is known. */
static const char *module_path(const struct search *search)
{
    struct listing listing = {search->image->path->data};
    const char *release = origin_release_name(search->origin);
    if (*listing.module == '/')
        return listing.module;
    if (!release)
        return NULL;
    const char *folder = intern_format("/lib/modules/%s", release);
    const char *list = path_under(search->symfs, path_under(folder, "modules.dep"));
    if (is_regular_file(list))
        read_lines(list, match_line, &listing, &(struct error){0});
    return listing.path ? path_under(folder, listing.path) : NULL;
}

static bool find_module_file(const struct search *search, struct binary *binary)
{
    const char *path = module_path(search);
    if (!path || elf_file_open_packed(&binary->file, path_under(search->symfs, path)))
        return false;
    const struct elf_file *file = &binary->file;
    bool vouched_for = search->symfs || (origin_runs_here(search->origin) == VERDICT_SAME &&
                                         !origin_predates(search->origin, file->status.st_ctim));
    if (binary->build_id.length
            ? build_ids_equal(&binary->build_id, &file->build_id)
            : vouched_for && origin_could_run(search->origin, file->header.e_machine))
        return true;
    elf_file_close(&binary->file);
    return false;
}

/*
 * The kernel lays out the sections of lasting code in order, from the module's start. It resizes
 * those for stubs, so nothing after one can be placed. Gives each section's offset plus one.
 */
static uint64_t *lay_out_code(const struct elf_file *file, size_t count)
{
    uint64_t *places = pt_alloc(count + 1, sizeof *places), next = 0;
    for (size_t i = 1; i < count; i++) {
        GElf_Shdr header;
        const char *name = elf_section_name(file, elf_getscn(file->elf, i), &header);
        if (!name || !(header.sh_flags & SHF_EXECINSTR) || !(header.sh_flags & SHF_ALLOC) ||
            starts_with(name, ".init"))
            continue;
        if (strstr(name, ".plt") || strstr(name, "trampoline") || strstr(name, ".stubs"))
            break;
        uint64_t alignment = PT_MAX(header.sh_addralign, 1);
        next = (next + alignment - 1) / alignment * alignment;
        places[i] = next + 1;
        next += header.sh_size;
    }
    return places;
}

static void read_module_symbols(const struct elf_file *file, struct table *table)
{
    size_t count;
    if (file->header.e_type != ET_REL || elf_getshdrnum(file->elf, &count) != 0)
        return;
    uint64_t *places = lay_out_code(file, count);
    elf_add_placed_symbols(file, places, count, table);
    table_sort(table);
    free(places);
}

struct binary *module_load(const struct search *search)
{
    struct binary *binary = binary_new(search);
    if (find_module_file(search, binary) || find_by_build_id(search, binary))
        read_module_symbols(&binary->file, &binary->symbols);
    if (!binary->symbols.symbols.count && binary_find_debug(binary))
        read_module_symbols(&binary->debug, &binary->symbols);
    return binary;
}

void module_name(struct binary *binary, pt_frame *frame)
{
    uint64_t offset = frame->address - binary->search.image->code.start;
    struct match match = table_find(&binary->symbols, offset);
    if (match.symbol) {
        frame->symbol = match.name;
        frame->offset = offset - match.symbol->start;
    }
}
