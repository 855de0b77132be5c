/*
 * The places that file things by build id: the .build-id folders under /usr/lib, and perf's cache.
 */
#ifndef SYMBOLS_ID_INDEX_H
#define SYMBOLS_ID_INDEX_H

#include "symbols/elf/elf_file.h"
#include "symbols/find/paths.h"

/* Opens the file at `path`, which may be NULL, only if it has that build id. */
bool open_with_id(struct elf_file *file, const char *path, const pt_build_id *id);
/* Where perf's cache would keep an entry: "elf", "debug", "vdso" or "kallsyms". Or NULL. */
const char *cached_path(const char *root, const pt_build_id *id, const char *entry);

/* These look on this machine alone. `root` stands for "/", and may be NULL. */
bool open_indexed_code(struct elf_file *file, const char *root, const pt_build_id *id);
bool open_indexed_debug(struct elf_file *file, const char *root, const pt_build_id *id);

#endif
