/* A field's value, for formats that know only numbers and text. */
#include "export/export.h"

static void put_array(pt_buffer *out, const pt_event *event, const pt_field *field)
{
    pt_put_char(out, '[');
    for (size_t i = 0, count = pt_array_length(event, field); i < count; i++) {
        pt_put_string(out, i ? "," : "");
        if (field->is_signed)
            pt_put_int(out, pt_array_at(event, field, i));
        else
            pt_put_uint(out, (uint64_t)pt_array_at(event, field, i));
    }
    pt_put_char(out, ']');
}

pt_value export_field(pt_run *run, const pt_event *event, const pt_field *field, pt_buffer *scratch)
{
    if (!event->payload)
        return PT_NONE;
    pt_value value = pt_read(event, field);
    scratch->length = 0;
    if (field->kind == PT_FIELD_ARRAY)
        put_array(scratch, event, field);
    else if (value.kind == PT_VALUE_SYMBOL)
        pt_put_location(scratch, pt_frame_at(run, NULL, value.bits));
    else
        return value.kind == PT_VALUE_NAME ? PT_TEXT(pt_name_text(value.name)) : value;
    return PT_TEXT(pt_buffer_text(scratch));
}
