/*
 * Keeps the files that are mapped during a recording within reach until its symbols are stored, by
 * when they may be deleted and their containers gone.
 */
#ifndef SYMBOLS_KEEPER_H
#define SYMBOLS_KEEPER_H

#include "base/cursor.h"
#include "symbols/find/processes.h"

struct keeper;

struct keeper *keeper_new(void);
void keeper_free(struct keeper *keeper);

/* Takes the body of a PERF_RECORD_MMAP2. The context is the keeper. */
void keeper_note_mapping(void *context, struct cursor body);
/* A path to the file of a process's mapping, or NULL. `keeper` may be NULL. */
const char *keeper_find(const struct keeper *keeper, int32_t pid, const struct mapping *mapping);

/* A process that mapped memory for code, and the folder in which its perf map would be. */
struct kept_runtime {
    struct process process;
    const char *tmp;
};

/* NULL if it was not seen alive. `keeper` may be NULL. */
const struct kept_runtime *keeper_find_runtime(const struct keeper *keeper, int32_t pid);

#endif
