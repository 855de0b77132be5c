#include "base/intern.h"

#include "base/hash.h"
#include "base/text.h"

#include <stdlib.h>

static struct pool names;

static bool holds(const pt_name *name, const void *data, size_t length)
{
    return name->length == length && (!length || memcmp(name->data, data, length) == 0);
}

static const pt_name *store(struct pool *pool, const void *data, size_t length)
{
    char *memory = arena_alloc(&pool->arena, pool->extra + sizeof(pt_name) + length + 1);
    pt_name *name = (pt_name *)(void *)(memory + pool->extra);
    name->length = length;
    if (length)
        memcpy(name->data, data, length);
    return name;
}

const pt_name *pool_intern(struct pool *pool, const void *data, size_t length, bool *added)
{
    if (!pool->by_hash)
        pool->by_hash = pt_map_new(1, sizeof(const pt_name *));
    /* Strings whose hashes collide take the following keys. */
    for (uint64_t hash = hash_bytes(data, length, 0);; hash++) {
        const pt_name **entry = pt_map_insert(pool->by_hash, &hash, added);
        if (!*entry)
            return *entry = store(pool, data, length);
        if (holds(*entry, data, length))
            return *entry;
    }
}

void pool_release(struct pool *pool)
{
    pt_map_free(pool->by_hash);
    pool->by_hash = NULL;
    arena_release(&pool->arena);
}

const pt_name *pt_intern(pt_text text)
{
    return pool_intern(&names, text.data, text.length, NULL);
}

const char *intern_format(const char *format, ...)
{
    pt_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    put_vformat(&text, format, arguments);
    va_end(arguments);
    const pt_name *name = pt_intern(pt_buffer_text(&text));
    free(text.data);
    return name->data;
}
