/* Writes the small structures of a perf.data, in this machine's byte order. */
#ifndef PERFDATA_PUT_H
#define PERFDATA_PUT_H

#include "base/text.h"

#include <ptrace/input.h>

/* A string with its NUL, padded as the header's strings are. */
size_t padded_length(const char *string);
void put_padded(pt_buffer *out, const char *string);

/* Appends an entry of the list of build ids, unless the id is unknown. */
void put_build_id(pt_buffer *out, const char *path, unsigned mode, pt_build_id id);

static inline void put_u32(pt_buffer *out, size_t value)
{
    uint32_t narrow = (uint32_t)value;
    pt_put(out, BYTES_OF(narrow));
}

static inline void put_u64(pt_buffer *out, uint64_t value)
{
    pt_put(out, BYTES_OF(value));
}

#endif
