/*
 * Reads untrusted bytes. A read past the end gives zeros and sets `overrun`, so a parser may read a
 * whole structure and check once.
 */
#ifndef BASE_CURSOR_H
#define BASE_CURSOR_H

#include <ptrace/text.h>

struct cursor {
    const uint8_t *at;
    size_t left;
    bool swapped; /* the integers are in the other byte order */
    bool overrun;
};

static inline uint16_t load_u16(const void *at)
{
    uint16_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

static inline uint32_t load_u32(const void *at)
{
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

static inline uint64_t load_u64(const void *at)
{
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

/* The next `size` bytes, or NULL. */
static inline const uint8_t *cursor_take(struct cursor *cursor, uint64_t size)
{
    if (PT_UNLIKELY(size > cursor->left || !cursor->at)) {
        cursor->overrun = true;
        cursor->left = 0;
        return NULL;
    }
    const uint8_t *start = cursor->at;
    cursor->at += size;
    cursor->left -= size;
    return start;
}

static inline const uint8_t *cursor_take_array(struct cursor *cursor, uint64_t count, size_t size)
{
    uint64_t bytes;
    return cursor_take(cursor, __builtin_mul_overflow(count, size, &bytes) ? UINT64_MAX : bytes);
}

/* The next `size` bytes, as a cursor of their own. */
static inline struct cursor cursor_slice(struct cursor *cursor, uint64_t size)
{
    const uint8_t *start = cursor_take(cursor, size);
    return (struct cursor){start, start ? size : 0, cursor->swapped, !start};
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
    const uint8_t *at = cursor_take(cursor, 1);
    return at ? *at : 0;
}

static inline uint16_t cursor_u16(struct cursor *cursor)
{
    const uint8_t *at = cursor_take(cursor, 2);
    uint16_t value = at ? load_u16(at) : 0;
    return cursor->swapped ? __builtin_bswap16(value) : value;
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
    const uint8_t *at = cursor_take(cursor, 4);
    uint32_t value = at ? load_u32(at) : 0;
    return cursor->swapped ? __builtin_bswap32(value) : value;
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
    const uint8_t *at = cursor_take(cursor, 8);
    uint64_t value = at ? load_u64(at) : 0;
    return cursor->swapped ? __builtin_bswap64(value) : value;
}

/* Text in a field of `size` bytes, up to its first NUL. */
static inline pt_text cursor_text(struct cursor *cursor, uint64_t size)
{
    const char *at = (const char *)cursor_take(cursor, size);
    return at ? (pt_text){at, strnlen(at, size)} : (pt_text){"", 0};
}

/* A string and its NUL. */
static inline pt_text cursor_string(struct cursor *cursor)
{
    size_t length = cursor->left ? strnlen((const char *)cursor->at, cursor->left) : 0;
    return cursor_text(cursor, length + 1);
}

#endif
