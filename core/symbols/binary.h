/* The file behind a user-space image: found, checked against the recording, and read once. */
#ifndef SYMBOLS_BINARY_H
#define SYMBOLS_BINARY_H

#include "symbols/dwarf/debug_info.h"
#include "symbols/dwarf/unwind_rule.h"
#include "symbols/elf/elf_file.h"
#include "symbols/origin.h"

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
    pt_build_id
        build_id;     /* of the file or, until that is found, the recorded one if it is trusted */
    const char *root; /* of the container in which it was found, or NULL */
    struct elf_file file;   /* the one that was mapped; closed if it was not found or was refused */
    struct elf_file debug;  /* its separate symbols; closed if there are none */
    struct elf_file mini;   /* the symbols in its .gnu_debugdata */
    struct elf_file shared; /* the DWARF that dwz has moved out, as it is common to several files */
    Dwarf *shared_dwarf;
    bool lacks_code; /* `file` is only a debug file */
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

finder find_vdso, find_at_recorded_path, find_in_processes;
finder find_by_build_id, find_on_server, find_debug_in_its_stead;
finder find_debug_by_build_id, find_debug_by_link, find_debug_by_path, find_debug_on_server;

/* With nothing found yet. */
struct binary *binary_new(const struct search *search) __attribute__((returns_nonnull));
struct binary *binary_load(const struct search *search) __attribute__((returns_nonnull));
/* 32 or 64, by the header of the file alone. Zero if it is not found. */
uint8_t binary_code_bits(const struct search *search);
void binary_free(struct binary *binary);
/* Names a frame whose address is an offset into the binary's file. */
void binary_name(struct binary *binary, pt_frame *frame);
/* Looks for its separate debug file, once. True if `debug` is open. */
bool binary_find_debug(struct binary *binary);

/* Gives the binary's DWARF the part that it shares with other files, if there is one. */
void binary_link_shared_dwarf(struct binary *binary, Dwarf *dwarf);

/* module.c: the same for a kernel module, whose frames have absolute addresses. */
struct binary *module_load(const struct search *search) __attribute__((returns_nonnull));
void module_name(struct binary *binary, pt_frame *frame);
/* Whether "[snd_pcm]" is the module mapped under that name, or as ".../snd-pcm.ko.xz". */
bool is_module_at(const char *module, const char *path);

/* binary_dwarf.c: these too take an offset into the file. */
const struct unwind_rule *binary_unwind_rule(struct binary *binary, uint64_t offset,
                                             size_t register_count);
size_t binary_inlined(struct binary *binary, uint64_t offset, bool with_call_sites,
                      struct inlined_call calls[MAX_INLINE_DEPTH]);
pt_source binary_line(struct binary *binary, uint64_t offset);
void binary_close_dwarf(struct binary *binary);

#endif
