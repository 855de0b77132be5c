/* An ELF file of any class and byte order: its identity, its layout and its symbols. */
#ifndef SYMBOLS_ELF_FILE_H
#define SYMBOLS_ELF_FILE_H

#include "machine/space.h"
#include "symbols/elf/table.h"

#include <gelf.h>
#include <sys/stat.h>

/* A zeroed one is closed. */
struct elf_file {
    Elf *elf;
    void *memory; /* what `elf` reads, if that is no file */
    GElf_Ehdr header;
    PT_ARRAY(GElf_Phdr) segments; /* those that are loaded */
    PT_ARRAY(void *) inflated;    /* the contents of compressed sections */
    pt_build_id build_id;
    struct stat status;
    const char *path; /* NULL if it was read from memory */
};

/* Opens a regular file, and nothing else. Returns NULL, or else why it could not. */
const char *elf_file_open(struct elf_file *file, const char *path);
/* The same, for a file that may be compressed as a whole. */
const char *elf_file_open_packed(struct elf_file *file, const char *path);
/* The same, for compressed bytes. */
const char *elf_file_unpack(struct elf_file *file, pt_text packed);
/* Opens the running kernel's vdso. */
bool elf_file_open_vdso(struct elf_file *file);
void elf_file_close(struct elf_file *file);

/* Reads a section's header, and returns its name. NULL if it has none. */
const char *elf_section_name(const struct elf_file *file, Elf_Scn *section, GElf_Shdr *header);
/* The section of that name, if it has contents, or NULL. */
Elf_Scn *elf_find_section(const struct elf_file *file, const char *name);
bool elf_has_section(const struct elf_file *file, const char *name);
/* Readies the compressed sections of DWARF for libdw. */
void elf_inflate_dwarf(struct elf_file *file);

/* The address that symbols give to the byte at a file offset. False if it is not loaded. */
bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *address);
/* Whether loading this file would make such a mapping. */
bool elf_file_fits(const struct elf_file *file, const struct mapping *mapping);

/* The build id among some ELF notes, in this machine's byte order. Its length is zero if none. */
pt_build_id build_id_in_notes(const void *notes, size_t size);
/* Ids are compared padded with zeros, as older recordings hold them. */
bool build_ids_equal(const pt_build_id *a, const pt_build_id *b);

/* A symbol section. Its names last until the file is closed. */
struct elf_symbols {
    Elf_Data *entries, *names;
};

bool elf_symbols_open(struct elf_symbols *symbols, const struct elf_file *file, size_t section);
/* Reads an entry, and returns its name, which may be empty. NULL past the last. */
const char *elf_symbols_at(const struct elf_symbols *symbols, size_t index, GElf_Sym *entry);

/* Adds the symbols of the section of a type, SHT_SYMTAB or SHT_DYNSYM. False if it has none. */
bool elf_add_symbols(const struct elf_file *file, uint32_t section_type, struct table *table);
/* Adds those of a relocatable file. `places` has, by section, its address plus one, or zero. */
void elf_add_placed_symbols(const struct elf_file *file, const uint64_t *places, size_t count,
                            struct table *table);
/* Adds the entries of the procedure linkage tables to `stubs`. `symbols` is the file's, sorted. */
void elf_add_plt(const struct elf_file *file, struct table *symbols, struct table *stubs);

#endif
