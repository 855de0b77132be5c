#include "perfdata/put.h"

#include "event/perf/record.h"
#include "perfdata/layout.h"

size_t padded_length(const char *string)
{
    return (strlen(string) + 8) & ~(size_t)7;
}

void put_padded(pt_buffer *out, const char *string)
{
    pt_put_string(out, string);
    pt_put_repeated(out, '\0', padded_length(string) - strlen(string));
}

void put_build_id(pt_buffer *out, const char *path, unsigned mode, pt_build_id id)
{
    struct {
        struct perf_event_header header;
        int32_t machine;
        uint8_t bytes[PT_MAX_BUILD_ID], length, reserved[3];
    } entry = {{RECORD_BUILD_ID, (uint16_t)(mode | MISC_BUILD_ID_SIZE)}, -1, .length = id.length};
    if (!id.length)
        return;
    entry.header.size = (uint16_t)(sizeof entry + padded_length(path) + 4);
    memcpy(entry.bytes, id.bytes, id.length);
    pt_put(out, BYTES_OF(entry));
    put_padded(out, path);
    put_u32(out, 0); /* to a multiple of 8 bytes */
}
