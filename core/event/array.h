/* An array field as text, which is also its JSON: "[1,2,3]". */
#ifndef EVENT_ARRAY_H
#define EVENT_ARRAY_H

#include <ptrace/event.h>

static inline void put_array(pt_buffer *out, const pt_event *event, const pt_field *field)
{
    pt_put_char(out, '[');
    for (size_t i = 0, count = pt_array_length(event, field); i < count; i++) {
        if (i)
            pt_put_char(out, ',');
        int64_t element = pt_array_at(event, field, i);
        if (field->is_signed)
            pt_put_int(out, element);
        else
            pt_put_uint(out, (uint64_t)element);
    }
    pt_put_char(out, ']');
}

#endif
