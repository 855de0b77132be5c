/*
 * Keeps the files that are mapped during a recording within reach until its symbols are stored, by
 * when they may be deleted and their containers gone.
 */
#ifndef SYMBOLS_KEEPER_H
#define SYMBOLS_KEEPER_H

#include "base/cursor.h"
#include "symbols/processes.h"

struct keeper;

struct keeper *keeper_new(void);
void keeper_free(struct keeper *keeper);

/* Takes the body of a PERF_RECORD_MMAP2. The context is the keeper. */
void keeper_note_mapping(void *context, struct cursor body);
/* A path to the file of a process's mapping, or NULL. `keeper` may be NULL. */
const char *keeper_find(const struct keeper *keeper, int32_t pid, const struct mapping *mapping);

#endif
