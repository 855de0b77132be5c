/* A kernel's symbols, in the form of /proc/kallsyms or System.map. */
#ifndef SYMBOLS_KALLSYMS_H
#define SYMBOLS_KALLSYMS_H

#include "base/error.h"
#include "base/memory.h"
#include "symbols/elf/table.h"

struct module {
    const pt_name *name; /* "[ext4]" */
    uint64_t text;       /* the lowest address of its code */
};

/* A zeroed one is empty. */
struct kallsyms {
    struct table table;              /* sorted; empty if every address was hidden as zero */
    PT_ARRAY(struct module) modules; /* a symbol's module N is item N - 1 */
    struct arena names;
};

bool kallsyms_read(struct kallsyms *kallsyms, const char *path, struct error *error);
/* From text in memory, passing over lines that are no symbols. */
void kallsyms_parse(struct kallsyms *kallsyms, pt_text text);
void kallsyms_release(struct kallsyms *kallsyms);

#endif
