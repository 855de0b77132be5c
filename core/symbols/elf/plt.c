/*
 * Names the stubs through which a file calls into others. Each jumps through a slot, and the slot's
 * relocation names the callee. Linkers lay stubs out differently, so the jumps are decoded.
 */
#include "symbols/elf/elf_file.h"

#include "base/cursor.h"
#include "base/text.h"

/* Real files have two sections of dynamic relocations, and up to four of stubs. */
enum { MAX_SECTIONS = 8 };

struct linkage {
    const struct elf_file *file;
    struct table *symbols, *stubs;
    pt_map *callees; /* the address of a slot -> const char * */
};

static const char *callee_of(struct linkage *linkage, const struct elf_symbols *symbols,
                             const GElf_Rela *relocation)
{
    GElf_Sym entry;
    uint64_t type = GELF_R_TYPE(relocation->r_info);
    if (GELF_R_SYM(relocation->r_info))
        return elf_symbols_at(symbols, GELF_R_SYM(relocation->r_info), &entry);
    if (type != R_X86_64_IRELATIVE && type != R_AARCH64_IRELATIVE)
        return NULL;
    const struct symbol *resolver =
        table_find(linkage->symbols, (uint64_t)relocation->r_addend).symbol;
    return resolver ? resolver->name : NULL;
}

static void read_slots(struct linkage *linkage, Elf_Scn *section, const GElf_Shdr *header)
{
    struct elf_symbols symbols;
    Elf_Data *data = elf_getdata(section, NULL);
    if (!data || !data->d_buf || !elf_symbols_open(&symbols, linkage->file, header->sh_link))
        return;
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
        const char *callee = callee_of(linkage, &symbols, &relocation);
        if (callee)
            *(const char **)pt_map_insert(linkage->callees, &relocation.r_offset, NULL) = callee;
    }
}

static bool add_stub(struct linkage *linkage, uint64_t start, uint32_t size, uint64_t slot)
{
    const char **callee = pt_map_find(linkage->callees, &slot);
    if (callee)
        table_add(linkage->stubs, (struct symbol){.start = start,
                                                  .name = *callee,
                                                  .size = size,
                                                  .binding = BINDING_GLOBAL,
                                                  .stub = true});
    return callee;
}

/* Each entry holds `jmp *slot(%rip)`, after whatever prefixes and moves its linker likes. */
static void read_x86_stubs(struct linkage *linkage, const GElf_Shdr *header, pt_text code)
{
    enum { JUMP = 0x25ff, JUMP_SIZE = 6 };
    bool short_entries = code.length >= 8 && load_u16(code.data) == JUMP &&
                         load_u16(code.data + JUMP_SIZE) == 0x9066; /* a two-byte nop */
    uint32_t size = short_entries || header->sh_entsize == 8 ? 8 : 16;
    for (size_t entry = 0; entry + size <= code.length; entry += size) {
        for (size_t at = entry; at + JUMP_SIZE <= entry + size; at++) {
            int64_t distance = (int32_t)load_u32(code.data + at + 2);
            uint64_t slot = header->sh_addr + at + JUMP_SIZE + (uint64_t)distance;
            if (load_u16(code.data + at) == JUMP &&
                add_stub(linkage, header->sh_addr + entry, size, slot))
                break;
        }
    }
}

/* Each entry has `adrp x16, page` and `ldr x17, [x16, offset]`, and two more instructions. */
static void read_arm64_stubs(struct linkage *linkage, const GElf_Shdr *header, pt_text code)
{
    enum { STUB_SIZE = 16 };
    for (size_t at = 0; at + STUB_SIZE <= code.length; at += 4) {
        uint32_t adrp = load_u32(code.data + at), ldr = load_u32(code.data + at + 4);
        if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
            continue;
        int64_t pages = (int32_t)((adrp >> 5 << 2 | (adrp >> 29 & 3)) << 11) >> 11;
        uint64_t start = header->sh_addr + at;
        uint64_t page = (start & ~0xfffUL) + (uint64_t)(pages * 4096);
        add_stub(linkage, start, STUB_SIZE, page + (ldr >> 10 & 0xfff) * 8UL);
    }
}

static void read_stubs(struct linkage *linkage, Elf_Scn *section, const GElf_Shdr *header)
{
    const Elf_Data *data = elf_getdata(section, NULL);
    if (!data || !data->d_buf)
        return;
    pt_text code = {data->d_buf, data->d_size};
    if (linkage->file->header.e_machine == EM_X86_64)
        read_x86_stubs(linkage, header, code);
    else if (linkage->file->header.e_machine == EM_AARCH64)
        read_arm64_stubs(linkage, header, code);
}

static void each_section(struct linkage *linkage, const char *prefix,
                         void (*visit)(struct linkage *, Elf_Scn *, const GElf_Shdr *))
{
    Elf *elf = linkage->file->elf;
    size_t names, visited = 0;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC))
            continue;
        const char *name = elf_strptr(elf, names, header.sh_name);
        if (name && starts_with(name, prefix) && visited++ < MAX_SECTIONS)
            visit(linkage, section, &header);
    }
}

void elf_add_plt(const struct elf_file *file, struct table *symbols, struct table *stubs)
{
    struct linkage linkage = {file, symbols, stubs, pt_map_new(1, sizeof(const char *))};
    each_section(&linkage, ".rela.", read_slots);
    each_section(&linkage, ".plt", read_stubs);
    each_section(&linkage, ".iplt", read_stubs);
    pt_map_free(linkage.callees);
}
