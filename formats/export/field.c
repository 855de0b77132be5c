/* A field's value, for formats that know only numbers and text. */
#include "export/export.h"

#include "event/array.h"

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
