/* A temporary file for bytes that would otherwise wait in memory. They are read through maps. */
#ifndef BASE_SPILL_H
#define BASE_SPILL_H

#include "base/error.h"

struct mapped_range {
    const uint8_t *start;
    size_t size;
};

/* A zeroed one is empty, and has no file yet. */
struct spill {
    bool opened;
    int fd;
    uint64_t size;
    size_t room; /* in the last map */
    PT_ARRAY(struct mapped_range) maps;
};

/* Returns the copy, or NULL. It is good until spill_drop() or spill_release(). */
const uint8_t *spill_add(struct spill *spill, const void *data, size_t size, struct error *error);
/* Gives the space of a copy back to the file system. */
void spill_drop(const uint8_t *copy, size_t size);
void spill_release(struct spill *spill);

#endif
