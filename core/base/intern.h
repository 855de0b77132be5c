/* A pool of distinct byte strings, each stored once at an address that never changes. */
#ifndef BASE_INTERN_H
#define BASE_INTERN_H

#include "base/memory.h"

#include <ptrace/text.h>

/* Set `extra` and leave the rest zero. */
struct pool {
    size_t extra; /* zeroed bytes of the owner's before each string; a multiple of 8 */
    pt_map *by_hash;
    struct arena arena;
};

/* The pooled copy, whose data is aligned for any integer or pointer. `added` may be NULL. */
const pt_name *pool_intern(struct pool *pool, const void *data, size_t length, bool *added)
    __attribute__((returns_nonnull));
void pool_release(struct pool *pool);

static inline void *pool_extra(const struct pool *pool, const pt_name *pooled)
{
    return (void *)((uintptr_t)pooled - pool->extra);
}

/* An interned copy of a formatted string, for messages and names that must last. */
const char *intern_format(const char *format, ...) PT_PRINTF(1, 2);

#endif
