/* Binary data as the kernel shows it: dumps, bitmaps, network addresses and UUIDs. */
#ifndef EVENT_PRINT_BINARY_H
#define EVENT_PRINT_BINARY_H

#include "event/tracepoint.h"

static inline void put_prefixed_hex(pt_buffer *out, uint64_t value)
{
    pt_put_string(out, "0x");
    pt_put_hex(out, value, 0, ' ');
}

void put_hex_bytes(pt_buffer *out, pt_text bytes, pt_text between);
/* "1 2", as perf has them. */
void put_integers(pt_buffer *out, pt_text bytes, uint32_t size, bool swapped);

/* An array of the kernel's longs. */
struct bitmap {
    pt_text bytes;
    size_t bits;
    struct kernel_abi abi;
};

/* "00000000,0000002f" and "0-3,5" */
void put_bitmap(pt_buffer *out, const struct bitmap *bitmap);
void put_bit_list(pt_buffer *out, const struct bitmap *bitmap);

/* The letters that may follow %p when its argument is a field's bytes. */
#define POINTEE_LETTERS "IiMmUbh"

/* What %p prints with these letters after it. `width` is the size of a bitmap or a dump. */
void put_pointee(pt_buffer *out, const char *letters, pt_text bytes, size_t width,
                 struct kernel_abi abi);

#endif
