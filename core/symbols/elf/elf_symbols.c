/* Reads the functions, objects and labels of an ELF file into a table. */
#include "symbols/elf/elf_file.h"

#include <limits.h>

bool elf_symbols_open(struct elf_symbols *symbols, const struct elf_file *file, size_t section)
{
    GElf_Shdr header;
    Elf_Scn *entries = elf_getscn(file->elf, section);
    if (!gelf_getshdr(entries, &header))
        return false;
    symbols->entries = elf_getdata(entries, NULL);
    symbols->names = elf_getdata(elf_getscn(file->elf, header.sh_link), NULL);
    const Elf_Data *names = symbols->names;
    return symbols->entries && symbols->entries->d_buf && names && names->d_buf && names->d_size &&
           ((const char *)names->d_buf)[names->d_size - 1] == '\0';
}

const char *elf_symbols_at(const struct elf_symbols *symbols, size_t index, GElf_Sym *entry)
{
    if (index > INT_MAX || !gelf_getsym(symbols->entries, (int)index, entry))
        return NULL;
    const char *names = symbols->names->d_buf;
    return entry->st_name < symbols->names->d_size ? names + entry->st_name : "";
}

static bool names_an_address(const GElf_Sym *entry, const char *name)
{
    if (!entry->st_name || entry->st_shndx == SHN_UNDEF || entry->st_shndx == SHN_ABS)
        return false;
    switch (GELF_ST_TYPE(entry->st_info)) {
    case STT_FUNC:
    case STT_GNU_IFUNC:
    case STT_OBJECT:
        return true;
    case STT_NOTYPE: /* "$x" and the like mark kinds of code on Arm and RISC-V */
        return name[0] && name[0] != '$' && GELF_ST_VISIBILITY(entry->st_other) != STV_HIDDEN &&
               GELF_ST_VISIBILITY(entry->st_other) != STV_INTERNAL;
    default:
        return false;
    }
}

static uint64_t room_in_section(const struct elf_file *file, const GElf_Sym *entry)
{
    GElf_Shdr section;
    if (!gelf_getshdr(elf_getscn(file->elf, entry->st_shndx), &section) ||
        !(section.sh_flags & SHF_ALLOC) || entry->st_value - section.sh_addr > section.sh_size)
        return 0;
    return section.sh_size - (entry->st_value - section.sh_addr);
}

static struct symbol symbol_of(const struct elf_file *file, const GElf_Sym *entry, const char *name)
{
    uint64_t size = entry->st_size ? entry->st_size : room_in_section(file, entry);
    bool thumb = file->header.e_machine == EM_ARM && GELF_ST_TYPE(entry->st_info) == STT_FUNC;
    unsigned binding = GELF_ST_BIND(entry->st_info);
    return (struct symbol){
        .start = thumb ? entry->st_value & ~1UL : entry->st_value,
        .name = name,
        .size = (uint32_t)PT_MIN(size, UINT32_MAX),
        .binding = binding == STB_GLOBAL ? BINDING_GLOBAL
                   : binding == STB_WEAK ? BINDING_WEAK
                                         : BINDING_LOCAL,
        .open_ended = !entry->st_size,
        .label = !entry->st_size && GELF_ST_TYPE(entry->st_info) == STT_NOTYPE,
    };
}

bool elf_add_symbols(const struct elf_file *file, uint32_t section_type, struct table *table)
{
    Elf_Scn *section = NULL;
    GElf_Shdr header;
    while ((section = elf_nextscn(file->elf, section)))
        if (gelf_getshdr(section, &header) && header.sh_type == section_type)
            break;
    struct elf_symbols symbols;
    if (!section || !elf_symbols_open(&symbols, file, elf_ndxscn(section)))
        return false;
    GElf_Sym entry;
    const char *name;
    for (size_t i = 0; (name = elf_symbols_at(&symbols, i, &entry)); i++)
        if (names_an_address(&entry, name))
            table_add(table, symbol_of(file, &entry, name));
    return true;
}

void elf_add_placed_symbols(const struct elf_file *file, const uint64_t *places, size_t count,
                            struct table *table)
{
    Elf_Scn *section = elf_find_section(file, ".symtab");
    struct elf_symbols symbols;
    if (!section || !elf_symbols_open(&symbols, file, elf_ndxscn(section)))
        return;
    GElf_Sym entry;
    const char *name;
    for (size_t i = 0; (name = elf_symbols_at(&symbols, i, &entry)); i++) {
        if (!names_an_address(&entry, name) || entry.st_shndx >= count || !places[entry.st_shndx])
            continue;
        struct symbol symbol = symbol_of(file, &entry, name);
        symbol.start += places[entry.st_shndx] - 1;
        table_add(table, symbol);
    }
}
