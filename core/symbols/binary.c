/* Runs the finders for an image, and looks up offsets in what they found. */
#include "symbols/binary.h"

#include "base/intern.h"

#include <stdlib.h>

static finder *const LOCAL_FINDERS[] = {find_vdso, find_at_recorded_path, find_in_processes,
                                        find_by_build_id, NULL};
static finder *const LAST_RESORTS[] = {find_on_server, find_debug_in_its_stead, NULL};
static finder *const DEBUG_FINDERS[] = {find_debug_by_build_id, find_debug_by_link,
                                        find_debug_by_path, find_debug_on_server, NULL};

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

/* It holds the functions that .dynsym does not. */
static bool add_mini_symbols(struct binary *binary)
{
    const Elf_Data *packed = elf_getdata(elf_find_section(&binary->file, ".gnu_debugdata"), NULL);
    if (!packed || !packed->d_buf)
        return false;
    const char *fault = elf_file_unpack(&binary->mini, (pt_text){packed->d_buf, packed->d_size});
    if (fault)
        binary->problem = intern_format("stripped, and its .gnu_debugdata is of no use: %s", fault);
    return !fault && elf_add_symbols(&binary->mini, SHT_SYMTAB, &binary->symbols);
}

static void read_symbols(struct binary *binary)
{
    binary->build_id = binary->file.build_id;
    binary->problem = "stripped";
    bool complete = elf_add_symbols(&binary->file, SHT_SYMTAB, &binary->symbols) ||
                    (binary_find_debug(binary) &&
                     elf_add_symbols(&binary->debug, SHT_SYMTAB, &binary->symbols)) ||
                    add_mini_symbols(binary);
    elf_add_symbols(&binary->file, SHT_DYNSYM, &binary->symbols);
    table_sort(&binary->symbols);
    binary->problem = complete ? NULL : binary->problem;
    binary->remedy = complete ? REMEDY_NONE : REMEDY_DEBUG_FILE;
}

struct binary *binary_new(const struct search *search)
{
    struct binary *binary = pt_alloc(1, sizeof *binary);
    binary->search = *search;
    binary->build_id = origin_build_id(search->origin, search->image);
    return binary;
}

struct binary *binary_load(const struct search *search)
{
    struct binary *binary = binary_new(search);
    if (search->image->anonymous)
        binary->problem = "no file lies behind this memory";
    else if (find(LOCAL_FINDERS, search, binary) || find(LAST_RESORTS, search, binary))
        read_symbols(binary);
    return binary;
}

uint8_t binary_code_bits(const struct search *search)
{
    struct binary binary = {.build_id = origin_build_id(search->origin, search->image)};
    if (!find(LOCAL_FINDERS, search, &binary))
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
    elf_file_close(&binary->mini);
    elf_file_close(&binary->shared);
    free(binary);
}

static struct match find_stub(struct binary *binary, uint64_t address)
{
    if (!binary->stubs_read && !binary->lacks_code) {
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
