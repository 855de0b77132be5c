/* Allocation beyond the public pt_alloc() and pt_grow(). */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <ptrace/base.h>

/* Like realloc(), and like pt_alloc() never NULL. The memory is not zeroed. */
void *resize(void *memory, size_t size) __attribute__((returns_nonnull, warn_unused_result));

/* Many small objects that are freed together. A zeroed arena is empty. */
struct arena {
    struct arena_block *newest;
    char *next;
    size_t left;
};

/* Zeroed, and aligned for any integer or pointer. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull, malloc));
void arena_release(struct arena *arena);

/* Copies a struct whose first version may be shorter or longer than ours. */
void copy_sized(void *ours, size_t our_size, const void *theirs, size_t their_size);

#endif
