/* The file behind a user-space image: found, checked against the recording, and read once. */
#ifndef SYMBOLS_BINARY_H
#define SYMBOLS_BINARY_H

#include "symbols/debug_info.h"
#include "symbols/elf_file.h"
#include "symbols/origin.h"
#include "symbols/unwind_rule.h"

#include <ptrace/stack.h>

/* What the user could do to get the names that a binary lacks. */
enum remedy { REMEDY_NONE, REMEDY_SYMFS, REMEDY_DEBUG_FILE };

/* Where to look, and for what. */
struct search {
    struct origin *origin;
    const char *symfs; /* the root of every path, or NULL */
    const struct image *image;
};

struct binary {
    struct search search;
    struct elf_file file;  /* the one that was mapped; closed if it was not found or was refused */
    struct elf_file debug; /* its separate symbols; closed if there are none */
    struct table symbols, stubs;
    struct debug_info *debug_info;
    Dwarf_CFI *eh_frame;
    bool stubs_read, debug_sought, debug_info_sought, eh_frame_sought;
    const char *problem; /* why addresses may lack names, or NULL */
    enum remedy remedy;
};

/*
 * A finder opens `binary->file` or `binary->debug`, and returns true, only if the file is the right
 * one. It may leave a `problem`. binary.c lists the finders in the order that they are tried.
 */
typedef bool finder(const struct search *search, struct binary *binary);

finder find_vdso, find_at_recorded_path, find_debug_by_build_id;

struct binary *binary_load(const struct search *search) __attribute__((returns_nonnull));
/* 32 or 64, by the header of the file alone. Zero if it is not found. */
uint8_t binary_code_bits(const struct search *search);
void binary_free(struct binary *binary);
/* Names a frame whose address is an offset into the binary's file. */
void binary_name(struct binary *binary, pt_frame *frame);
/* Looks for its separate debug file, once. True if `debug` is open. */
bool binary_find_debug(struct binary *binary);

/* binary_dwarf.c: these too take an offset into the file. */
const struct unwind_rule *binary_unwind_rule(struct binary *binary, uint64_t offset,
                                             size_t register_count);
size_t binary_inlined(struct binary *binary, uint64_t offset, bool with_call_sites,
                      struct inlined_call calls[MAX_INLINE_DEPTH]);
pt_source binary_line(struct binary *binary, uint64_t offset);
void binary_close_dwarf(struct binary *binary);

#endif
