#include "base/memory.h"

#include "base/ending.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Blocks start small, as a recording may ask for thousands of arenas that each hold little. */
enum { FIRST_BLOCK_SIZE = 512, LAST_BLOCK_SIZE = 64 << 10, MIN_CAPACITY = 4 };

struct arena_block {
    struct arena_block *older;
    size_t room;
    uint64_t data[];
};

static _Noreturn void out_of_memory(void)
{
    fputs("ptrace: out of memory\n", stderr);
    remove_unfinished();
    _exit(EXIT_FAILURE);
}

void *pt_alloc(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size ? size : 1);
    if (!memory)
        out_of_memory();
    return memory;
}

void *resize(void *memory, size_t size)
{
    void *moved = realloc(memory, size ? size : 1);
    if (!moved)
        out_of_memory();
    return moved;
}

void *pt_grow(void *items, size_t *capacity, size_t count, size_t size)
{
    if (items && count <= *capacity)
        return items;
    size_t wanted = PT_MAX(PT_MAX(count, *capacity + *capacity / 2), MIN_CAPACITY);
    size_t bytes;
    if (__builtin_mul_overflow(wanted, size, &bytes))
        out_of_memory();
    char *grown = resize(items, bytes);
    memset(grown + *capacity * size, 0, bytes - *capacity * size);
    *capacity = wanted;
    return grown;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    size = (PT_MAX(size, 1) + 7) & ~(size_t)7;
    if (size > arena->left) {
        size_t usual = arena->newest ? 2 * arena->newest->room : FIRST_BLOCK_SIZE;
        size_t room = PT_MAX(size, PT_MIN(usual, LAST_BLOCK_SIZE));
        struct arena_block *block = pt_alloc(1, sizeof *block + room);
        block->older = arena->newest;
        block->room = room;
        *arena = (struct arena){block, (char *)block->data, room};
    }
    void *memory = arena->next;
    arena->next += size;
    arena->left -= size;
    return memory;
}

void arena_release(struct arena *arena)
{
    for (struct arena_block *block = arena->newest, *older; block; block = older) {
        older = block->older;
        free(block);
    }
    *arena = (struct arena){0};
}

void copy_sized(void *ours, size_t our_size, const void *theirs, size_t their_size)
{
    memset(ours, 0, our_size);
    memcpy(ours, theirs, PT_MIN(our_size, their_size));
}
