/* Inlined functions and source lines from DWARF. Only the units that are asked about are read. */
#ifndef SYMBOLS_DEBUG_INFO_H
#define SYMBOLS_DEBUG_INFO_H

#include "symbols/elf/elf_file.h"

#include <ptrace/stack.h>

#include <elfutils/libdw.h>

enum { MAX_INLINE_DEPTH = 128 };

struct inlined_call {
    const pt_name *function;
    pt_source call_site;
};

struct debug_info;

/* NULL if the file has no DWARF. The file must outlive it. */
struct debug_info *debug_info_open(struct elf_file *file);
void debug_info_free(struct debug_info *info);
Dwarf *debug_info_dwarf(const struct debug_info *info);

/* The calls inlined at an address, the outermost first. Their sites cost the unit's line table. */
size_t debug_info_inlined(struct debug_info *info, uint64_t address, bool with_call_sites,
                          struct inlined_call calls[MAX_INLINE_DEPTH]);
/* The line that the instruction came from, in the innermost of those. */
pt_source debug_info_line(struct debug_info *info, uint64_t address);

#endif
