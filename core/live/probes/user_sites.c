/* Finds the file offsets of a program's or library's functions. */
#include "live/probes/probe.h"

#include "base/intern.h"
#include "base/text.h"
#include "live/names/near.h"
#include "symbols/binary.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>

enum { VERSION_HIDDEN = 0x8000, MAX_VERSIONS = 1024 };

struct function {
    const char *name;
    uint64_t address, size;
    bool superseded; /* a version that only old programs call */
    bool indirect;
};

struct hunt {
    const char *glob, *version; /* "memcpy@GLIBC_2.2.5" gives both */
    PT_ARRAY(struct function) found;
    struct near_names near;
};

static Elf_Scn *find_section(const struct elf_file *file, uint32_t type, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type == type)
            return section;
    return NULL;
}

/* The version of a dynamic symbol, as .symtab spells it: "@@NEW", "@OLD" or "". */
static const char *version_of(const struct elf_file *file, size_t index)
{
    GElf_Shdr header = {0};
    GElf_Versym version;
    GElf_Verdef definition;
    GElf_Verdaux name;
    if (!gelf_getversym(elf_getdata(find_section(file, SHT_GNU_versym, &header), NULL), (int)index,
                        &version))
        return "";
    Elf_Data *data = elf_getdata(find_section(file, SHT_GNU_verdef, &header), NULL);
    for (uint32_t i = 0, at = 0; i < MAX_VERSIONS && gelf_getverdef(data, (int)at, &definition);
         i++, at += definition.vd_next) {
        if (definition.vd_ndx == (version & ~VERSION_HIDDEN) &&
            gelf_getverdaux(data, (int)(at + definition.vd_aux), &name)) {
            const char *text = elf_strptr(file->elf, header.sh_link, name.vda_name);
            return intern_format("%s%s", version & VERSION_HIDDEN ? "@" : "@@", text ? text : "");
        }
    }
    return "";
}

/* A glob leaves out name.cold, which is jumped into: a return probe would corrupt the stack. */
static bool is_wanted(const struct hunt *hunt, const char *name)
{
    return fnmatch(hunt->glob, name, 0) == 0 && !(is_glob(hunt->glob) && strstr(name, ".cold"));
}

static void search_section(struct hunt *hunt, const struct elf_file *file, uint32_t type)
{
    GElf_Shdr header = {0};
    Elf_Scn *section = find_section(file, type, &header);
    struct elf_symbols symbols;
    if (!section || !elf_symbols_open(&symbols, file, elf_ndxscn(section)))
        return;
    GElf_Sym entry;
    const char *whole;
    for (size_t i = 0; (whole = elf_symbols_at(&symbols, i, &entry)); i++) {
        unsigned kind = GELF_ST_TYPE(entry.st_info);
        if ((kind != STT_FUNC && kind != STT_GNU_IFUNC) || entry.st_shndx == SHN_UNDEF)
            continue;
        const char *version = strchrnul(whole, '@');
        const char *name = *version ? intern_format("%.*s", (int)(version - whole), whole) : whole;
        if (!is_wanted(hunt, name)) {
            consider_name(&hunt->near, name);
            continue;
        }
        version = type == SHT_DYNSYM ? version_of(file, i) : version;
        if (!*hunt->version ||
            (*version && !strcmp(strrchr(version, '@'), strrchr(hunt->version, '@'))))
            *PT_PUSH(hunt->found) =
                (struct function){intern_format("%s%s", name, hunt->version), entry.st_value,
                                  entry.st_size, strspn(version, "@") == 1, kind == STT_GNU_IFUNC};
    }
}

static int by_name(const void *a, const void *b)
{
    const struct function *left = a, *right = b;
    if (left->name != right->name)
        return strcmp(left->name, right->name);
    if (left->superseded != right->superseded)
        return left->superseded - right->superseded;
    return (left->address > right->address) - (left->address < right->address);
}

/* Adds the site at an address, or at a file offset, if there is code there. */
static bool add_site(struct sites *sites, const struct elf_file *file, const char *function,
                     uint64_t where, bool is_address)
{
    for (size_t i = 0; i < file->segments.count; i++) {
        const GElf_Phdr *segment = &file->segments.items[i];
        uint64_t into = where - (is_address ? segment->p_vaddr : segment->p_offset);
        if (segment->p_flags & PF_X && into < segment->p_filesz) {
            *PT_PUSH(*sites) =
                (struct site){function, intern_format("0x%" PRIx64, segment->p_offset + into)};
            return true;
        }
    }
    return false;
}

static bool add_function(struct sites *sites, const struct elf_file *file,
                         const struct probe *probe, const struct function *function,
                         struct error *error)
{
    const char *name = function->name;
    if (function->indirect && !is_glob(probe->function))
        return fail(error,
                    "%s is an IFUNC, which only picks an implementation when a program starts; "
                    "probe those, with a glob such as '__%s_*' (they need debug symbols)",
                    name, name);
    if (function->indirect) {
        warning("%s is an IFUNC, and is left out of %s", name, probe->function);
        return true;
    }
    /* The entry point has no return address, so a return probe would overwrite argc. */
    if (probe->on_return && function->address == file->header.e_entry)
        return is_glob(probe->function) || fail(error, "%s never returns", name);
    if (function->size && probe->offset >= function->size)
        return fail(error, "%s has only %" PRIu64 " bytes", name, function->size);
    add_site(sites, file, name, function->address + probe->offset, true);
    return true;
}

static bool add_functions(struct sites *sites, struct binary *binary, const struct probe *probe,
                          struct error *error)
{
    const char *version = strchrnul(probe->function, '@');
    const char *glob = intern_format("%.*s", (int)(version - probe->function), probe->function);
    struct hunt hunt = {glob, version, .near = {glob}};
    search_section(&hunt, &binary->file, SHT_DYNSYM);
    search_section(&hunt, &binary->file, SHT_SYMTAB);
    if (find_debug_by_build_id(&(struct search){0}, binary))
        search_section(&hunt, &binary->debug, SHT_SYMTAB);
    if (hunt.found.count)
        qsort(hunt.found.items, hunt.found.count, sizeof *hunt.found.items, by_name);
    const struct function *last = NULL;
    for (size_t i = 0; i < hunt.found.count && error->status == STATUS_OK; i++) {
        const struct function *next = &hunt.found.items[i];
        if (!last || last->name != next->name ||
            (last->address != next->address && last->superseded == next->superseded))
            add_function(sites, &binary->file, probe, last = next, error);
    }
    free(hunt.found.items);
    if (!sites->count)
        return fail(error, "%s has no function %s%s", sites->path, probe->function,
                    suggestion(&hunt.near, ""));
    return error->status == STATUS_OK;
}

bool find_user_sites(const struct probe *probe, struct sites *sites, struct error *error)
{
    if (!(sites->path = locate_binary(probe->file, error)))
        return false;
    struct binary binary = {0};
    const char *problem = elf_file_open(&binary.file, sites->path);
    if (problem)
        return fail(error, "%s: %s", sites->path, problem);
    sites->machine = binary.file.header.e_machine;
    uint64_t offset;
    bool found =
        starts_with(probe->function, "0x") && parse_uint(probe->function, &offset)
            ? add_site(sites, &binary.file, probe->function, offset + probe->offset, false) ||
                  fail(error, "%s has no code at that file offset", sites->path)
            : add_functions(sites, &binary, probe, error);
    elf_file_close(&binary.file);
    elf_file_close(&binary.debug);
    return found;
}
