/* Runs the finders for an image, and looks up offsets in what they found. */
#include "symbols/binary.h"

#include <stdlib.h>

static finder *const FILE_FINDERS[] = {find_vdso, find_at_recorded_path, NULL};
static finder *const DEBUG_FINDERS[] = {find_debug_by_build_id, NULL};

static bool find(finder *const *finders, const struct search *search, struct binary *binary)
{
    while (*finders && !(*finders)(search, binary))
        finders++;
    return *finders;
}

bool binary_find_debug(struct binary *binary)
{
    if (!binary->debug_sought)
        find(DEBUG_FINDERS, &binary->search, binary);
    binary->debug_sought = true;
    return binary->debug.elf != NULL;
}

static void read_symbols(struct binary *binary)
{
    bool complete = elf_add_symbols(&binary->file, SHT_SYMTAB, &binary->symbols) ||
                    (binary_find_debug(binary) &&
                     elf_add_symbols(&binary->debug, SHT_SYMTAB, &binary->symbols));
    elf_add_symbols(&binary->file, SHT_DYNSYM, &binary->symbols);
    table_sort(&binary->symbols);
    binary->problem = complete ? NULL : "stripped";
    binary->remedy = complete ? REMEDY_NONE : REMEDY_DEBUG_FILE;
}

struct binary *binary_load(const struct search *search)
{
    struct binary *binary = pt_alloc(1, sizeof *binary);
    binary->search = *search;
    if (search->image->anonymous)
        binary->problem = "no file lies behind this memory";
    else if (find(FILE_FINDERS, search, binary))
        read_symbols(binary);
    return binary;
}

uint8_t binary_code_bits(const struct search *search)
{
    struct binary binary = {0};
    if (!find(FILE_FINDERS, search, &binary))
        return 0;
    /* An x32 program has a 32-bit file, but 64-bit code. */
    const GElf_Ehdr *header = &binary.file.header;
    bool narrow = header->e_ident[EI_CLASS] == ELFCLASS32 && header->e_machine != EM_X86_64;
    elf_file_close(&binary.file);
    return narrow ? 32 : 64;
}

void binary_free(struct binary *binary)
{
    if (!binary)
        return;
    binary_close_dwarf(binary);
    table_release(&binary->symbols);
    table_release(&binary->stubs);
    elf_file_close(&binary->file);
    elf_file_close(&binary->debug);
    free(binary);
}

static struct match find_stub(struct binary *binary, uint64_t address)
{
    if (!binary->stubs_read) {
        elf_add_plt(&binary->file, &binary->symbols, &binary->stubs);
        table_sort(&binary->stubs);
        binary->stubs_read = true;
    }
    return table_find(&binary->stubs, address);
}

void binary_name(struct binary *binary, pt_frame *frame)
{
    uint64_t address;
    if (!elf_file_address(&binary->file, frame->address, &address))
        return;
    struct match match = table_find(&binary->symbols, address);
    /* mold labels its stubs, in a way of its own. */
    if (!match.symbol || strchr(match.symbol->name, '$')) {
        struct match stub = find_stub(binary, address);
        match = stub.symbol ? stub : match;
    }
    if (match.symbol) {
        frame->symbol = match.name;
        frame->offset = address - match.symbol->start;
    }
}
