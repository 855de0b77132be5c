/* Unsigned LEB128, which is also protobuf's varint. */
#ifndef BASE_VARINT_H
#define BASE_VARINT_H

#include <ptrace/text.h>

static inline void put_varint(pt_buffer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        pt_put_char(out, (char)(value | 0x80));
    pt_put_char(out, (char)value);
}

#endif
