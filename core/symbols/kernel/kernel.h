/* Names kernel addresses, from a table that has been shown to be the recorded kernel's. */
#ifndef SYMBOLS_KERNEL_H
#define SYMBOLS_KERNEL_H

#include "symbols/elf/elf_file.h"
#include "symbols/kernel/kallsyms.h"
#include "symbols/origin.h"
#include "symbols/symbols.h"

/* Zeroed until kernel_open(). */
struct kernel {
    struct origin *origin;
    const char *symfs;
    struct kallsyms symbols;
    struct elf_file vmlinux;
    const char *given;   /* the user's file, or NULL to try the running kernel's table */
    const char *problem; /* why no address has a name; set by kernel_check() */
    uint64_t shift;      /* a recorded address, less the same one in the table */
    bool embedded;       /* the table is the recording's own */
    bool checked;
};

/* Reads the file that the user gave, if any. Whose it is cannot be told until later. */
bool kernel_open(struct kernel *kernel, struct origin *origin, const struct symbol_options *options,
                 struct error *error);
void kernel_close(struct kernel *kernel);

/* Decides, before any frame is named, whether to trust the table. `seen` holds code addresses. */
void kernel_check(struct kernel *kernel, const uint64_t *seen, size_t count);
/* Names a frame, which lies in `image` or, if that is NULL, in no recorded mapping. Returns
 * its symbol, or NULL. */
const struct symbol *kernel_name(struct kernel *kernel, const struct image *image, pt_frame *frame);

/* find_kernel.c: opens `vmlinux`, if a file with that build id is found. */
bool find_vmlinux(struct kernel *kernel, const pt_build_id *id);

#endif
