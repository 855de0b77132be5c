/*
 * Sorted indexes lead to an address: one of the units, made from their first entries alone since
 * .debug_aranges is optional, and for each unit or scope that is hit, one of what lies in it.
 */
#include "symbols/dwarf/debug_info.h"

#include "base/intern.h"
#include "symbols/elf/demangle.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <stdlib.h>

enum { MAX_NESTING = 256, MAX_OVERLAPS = 16 };

struct span {
    uint64_t start, end;
    Dwarf_Die entry;
};

struct spans {
    struct span *items;
    size_t count, capacity;
};

struct debug_info {
    Dwarf *dwarf;
    struct spans units;
    bool units_indexed;
    pt_map *inner; /* a unit's or a scope's entry -> struct spans of the code in it */
    pt_map *names; /* an inlined function's own entry -> const pt_name * */
    pt_map *paths; /* libdw's string for a file -> const pt_name * */
};

/* libdw opens the paths that DWARF names as they are, and a FIFO would block it. */
static bool is_special_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

struct debug_info *debug_info_open(struct elf_file *file)
{
    elf_inflate_dwarf(file);
    Dwarf *dwarf = file->elf ? dwarf_begin_elf(file->elf, DWARF_C_READ, NULL) : NULL;
    const char *shared;
    const void *id;
    if (!dwarf ||
        (dwelf_dwarf_gnu_debugaltlink(dwarf, &shared, &id) > 0 && is_special_file(shared))) {
        dwarf_end(dwarf);
        return NULL;
    }
    struct debug_info *info = pt_alloc(1, sizeof *info);
    info->dwarf = dwarf;
    info->inner = pt_map_new(1, sizeof(struct spans));
    info->names = pt_map_new(1, sizeof(const pt_name *));
    info->paths = pt_map_new(1, sizeof(const pt_name *));
    return info;
}

void debug_info_free(struct debug_info *info)
{
    if (!info)
        return;
    for (size_t i = 0; i < pt_map_count(info->inner); i++)
        free(((struct spans *)pt_map_value_at(info->inner, i))->items);
    pt_map_free(info->inner);
    pt_map_free(info->names);
    pt_map_free(info->paths);
    free(info->units.items);
    dwarf_end(info->dwarf);
    free(info);
}

Dwarf *debug_info_dwarf(const struct debug_info *info)
{
    return info->dwarf;
}

static const char *text_of(Dwarf_Die *entry, unsigned attribute)
{
    return dwarf_formstring(dwarf_attr_integrate(entry, attribute, &(Dwarf_Attribute){0}));
}

/* A linker moves the code that it has discarded to address zero, or thereabouts. */
static void add_spans(struct spans *spans, Dwarf_Die *entry)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
        if (start > 1 && start < end)
            *PT_PUSH(*spans) = (struct span){start, end, *entry};
}

static int by_start(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    /* Of the copies of one function, the linker kept the first; it is found from the end. */
    return (a->entry.addr < b->entry.addr) - (a->entry.addr > b->entry.addr);
}

static void sort_spans(struct spans *spans)
{
    if (spans->count)
        qsort(spans->items, spans->count, sizeof *spans->items, by_start);
}

static bool find_entry(const struct spans *spans, uint64_t address, Dwarf_Die *entry)
{
    size_t low = 0;
    for (size_t high = spans->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (spans->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t tried = 0; low-- > 0 && tried < MAX_OVERLAPS; tried++)
        if (address < spans->items[low].end) {
            *entry = spans->items[low].entry;
            return true;
        }
    return false;
}

static bool find_unit(struct debug_info *info, uint64_t address, Dwarf_Die *unit)
{
    if (!info->units_indexed) {
        uint8_t kind;
        for (Dwarf_CU *at = NULL;
             dwarf_get_units(info->dwarf, at, &at, NULL, &kind, unit, NULL) == 0;)
            if (kind == DW_UT_compile || kind == DW_UT_skeleton)
                add_spans(&info->units, unit);
        sort_spans(&info->units);
        info->units_indexed = true;
    }
    return find_entry(&info->units, address, unit);
}

/* With -gsplit-dwarf a unit's functions are in a file of their own, which libdw opens. */
static void enter_split_unit(Dwarf_Die *unit)
{
    const char *name = text_of(unit, DW_AT_dwo_name) ?: text_of(unit, DW_AT_GNU_dwo_name);
    const char *folder = text_of(unit, DW_AT_comp_dir);
    Dwarf_Die split;
    if (name && !is_special_file(name) &&
        !(folder && is_special_file(intern_format("%s/%s", folder, name))) &&
        dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL) == 0 && split.cu)
        *unit = split;
}

/* A lambda's code is described inside its type, inside the function that has it. */
static bool may_hold_functions(int tag)
{
    return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_subprogram ||
           tag == DW_TAG_lexical_block || tag == DW_TAG_structure_type ||
           tag == DW_TAG_class_type || tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type;
}

/* `last` only moves forward: sibling links that lead into children would multiply the work. */
static void index_functions(struct spans *functions, Dwarf_Die *parent, int depth, Dwarf_Off *last)
{
    Dwarf_Die entry;
    if (depth == MAX_NESTING || dwarf_child(parent, &entry) != 0)
        return;
    do {
        if (dwarf_dieoffset(&entry) <= *last)
            return;
        *last = dwarf_dieoffset(&entry);
        int tag = dwarf_tag(&entry);
        bool is_function = tag == DW_TAG_subprogram;
        if (is_function && dwarf_hasattr(&entry, DW_AT_declaration))
            continue;
        if (is_function)
            add_spans(functions, &entry);
        if (may_hold_functions(tag))
            index_functions(functions, &entry, depth + 1, last);
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

static bool find_function(struct debug_info *info, Dwarf_Die *unit, uint64_t address,
                          Dwarf_Die *function)
{
    bool is_new;
    struct spans *functions = pt_map_insert(info->inner, PT_WORDS((uintptr_t)unit->addr), &is_new);
    if (is_new) {
        Dwarf_Die top = *unit;
        enter_split_unit(&top);
        index_functions(functions, &top, 0, &(Dwarf_Off){0});
        sort_spans(functions);
    }
    return find_entry(functions, address, function);
}

static void index_scopes(struct spans *scopes, Dwarf_Die *parent)
{
    Dwarf_Die entry;
    if (dwarf_child(parent, &entry) != 0)
        return;
    do {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block ||
            tag == DW_TAG_try_block || tag == DW_TAG_catch_block)
            add_spans(scopes, &entry);
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

/* Moves `scope` to the block or inlined call in it that has the address. */
static bool enter_scope(struct debug_info *info, Dwarf_Die *scope, uint64_t address)
{
    bool is_new;
    struct spans *scopes = pt_map_insert(info->inner, PT_WORDS((uintptr_t)scope->addr), &is_new);
    if (is_new) {
        index_scopes(scopes, scope);
        sort_spans(scopes);
    }
    return find_entry(scopes, address, scope);
}

static uint32_t number_of(Dwarf_Die *entry, unsigned attribute, uint32_t otherwise)
{
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr(entry, attribute, &(Dwarf_Attribute){0}), &value) == 0
               ? (uint32_t)value
               : otherwise;
}

static const pt_name *name_of(struct debug_info *info, Dwarf_Die *call)
{
    Dwarf_Die origin;
    if (!dwarf_formref_die(dwarf_attr(call, DW_AT_abstract_origin, &(Dwarf_Attribute){0}), &origin))
        origin = *call;
    const pt_name **name = pt_map_insert(info->names, PT_WORDS((uintptr_t)origin.addr), NULL);
    if (*name)
        return *name;
    const char *linked =
        text_of(&origin, DW_AT_linkage_name) ?: text_of(&origin, DW_AT_MIPS_linkage_name);
    const char *plain = text_of(&origin, DW_AT_name);
    /* In C a linkage name is only an alias, such as __GI_memcpy. */
    if (linked && (!plain || (linked[0] == '_' && (linked[1] == 'Z' || linked[1] == 'R'))))
        *name = shown_name(linked, "");
    else if (plain)
        *name = pt_name_of(plain);
    return *name;
}

static pt_source source_at(struct debug_info *info, Dwarf_Die *unit, const char *file,
                           uint32_t line)
{
    if (!file || !line)
        return (pt_source){0};
    const pt_name **path = pt_map_insert(info->paths, PT_WORDS((uintptr_t)file), NULL);
    if (!*path) {
        /* Version 5 joins a file to its folder, which may be the unit's own, and relative. */
        const char *folder = *file == '/' ? NULL : text_of(unit, DW_AT_comp_dir);
        bool joined =
            !folder || (strncmp(file, folder, strlen(folder)) == 0 && file[strlen(folder)] == '/');
        *path = pt_name_of(joined ? file : intern_format("%s/%s", folder, file));
    }
    return (pt_source){*path, line};
}

static pt_source call_site_of(struct debug_info *info, Dwarf_Die *unit, Dwarf_Die *call)
{
    Dwarf_Files *files;
    if (dwarf_getsrcfiles(dwarf_diecu(call, &(Dwarf_Die){0}, NULL, NULL), &files, NULL) != 0)
        return (pt_source){0};
    const char *file =
        dwarf_filesrc(files, number_of(call, DW_AT_call_file, UINT32_MAX), NULL, NULL);
    return source_at(info, unit, file, number_of(call, DW_AT_call_line, 0));
}

size_t debug_info_inlined(struct debug_info *info, uint64_t address, bool with_call_sites,
                          struct inlined_call calls[MAX_INLINE_DEPTH])
{
    Dwarf_Die unit, scope;
    size_t count = 0;
    if (!find_unit(info, address, &unit) || !find_function(info, &unit, address, &scope))
        return 0;
    while (count < MAX_INLINE_DEPTH && enter_scope(info, &scope, address))
        if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
            calls[count++] = (struct inlined_call){
                name_of(info, &scope),
                with_call_sites ? call_site_of(info, &unit, &scope) : (pt_source){0}};
    return count;
}

pt_source debug_info_line(struct debug_info *info, uint64_t address)
{
    Dwarf_Die unit;
    int number = 0;
    Dwarf_Line *line = find_unit(info, address, &unit) ? dwarf_getsrc_die(&unit, address) : NULL;
    if (!line || dwarf_lineno(line, &number) != 0)
        return (pt_source){0};
    return source_at(info, &unit, dwarf_linesrc(line, NULL, NULL), (uint32_t)number);
}
