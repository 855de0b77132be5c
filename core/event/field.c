/* Reading the fields of a payload. Inline ones are known to lie inside it; others are clipped. */
#include "base/text.h"
#include "event/catalog.h"

const pt_field *pt_find_field(const pt_type *type, const char *name)
{
    for (size_t i = 0; type && i < type->field_count; i++)
        if (strcmp(type->fields[i].name, name) == 0)
            return &type->fields[i];
    return NULL;
}

int64_t pt_load_int(const uint8_t *at, uint32_t size, bool is_signed, bool swapped)
{
    struct cursor cursor = {at, size, swapped};
    switch (size) {
    case 1:
        return is_signed ? (int64_t)(int8_t)*at : *at;
    case 2:
        return is_signed ? (int64_t)(int16_t)cursor_u16(&cursor) : cursor_u16(&cursor);
    case 4:
        return is_signed ? (int64_t)(int32_t)cursor_u32(&cursor) : cursor_u32(&cursor);
    default:
        return size == 8 ? (int64_t)cursor_u64(&cursor) : 0;
    }
}

pt_text pt_bytes(const pt_event *event, const pt_field *field)
{
    size_t start = field->offset, length = field->size;
    if (field->place == PT_PLACE_TAIL) {
        length = event->payload_size;
    } else if (field->place != PT_PLACE_INLINE) {
        uint32_t location = (uint32_t)pt_int(event, field);
        start = location & 0xffff;
        start += field->place == PT_PLACE_RELATIVE ? field->offset + field->size : 0;
        length = location >> 16;
    }
    if (start >= event->payload_size)
        return (pt_text){"", 0};
    return (pt_text){(const char *)event->payload + start,
                     PT_MIN(length, event->payload_size - start)};
}

static const void *pointer_in(const pt_event *event, const pt_field *field)
{
    const void *pointer;
    memcpy(&pointer, event->payload + field->offset, sizeof pointer);
    return pointer;
}

pt_text pt_string(const pt_event *event, const pt_field *field)
{
    pt_text text = {"", 0};
    if (field->kind == PT_FIELD_CHARS) {
        text = pt_bytes(event, field);
        return text_until_nul(text.data, text.length);
    }
    if (field->kind == PT_FIELD_TEXT)
        memcpy(&text, event->payload + field->offset, sizeof text);
    const pt_name *name = field->kind == PT_FIELD_NAME ? pointer_in(event, field) : NULL;
    return name ? pt_name_text(name) : text;
}

size_t pt_array_length(const pt_event *event, const pt_field *field)
{
    return field->element_size ? pt_bytes(event, field).length / field->element_size : 0;
}

int64_t pt_array_at(const pt_event *event, const pt_field *field, size_t index)
{
    pt_text bytes = pt_bytes(event, field);
    if (index >= bytes.length || (index + 1) * field->element_size > bytes.length)
        return 0;
    return pt_load_int((const uint8_t *)bytes.data + index * field->element_size,
                       field->element_size, field->is_signed, field->swapped);
}

static pt_value read_int(const pt_event *event, const pt_field *field)
{
    int64_t number = pt_int(event, field);
    if (!field->is_signed)
        return PT_UINT((uint64_t)number);
    return field->c_type ? PT_INT(number) : PT_KNOWN(number);
}

pt_value pt_read(const pt_event *event, const pt_field *field)
{
    switch (field->kind) {
    case PT_FIELD_INT:
        return read_int(event, field);
    case PT_FIELD_ADDRESS:
        return PT_ADDRESS(pt_uint(event, field));
    case PT_FIELD_BOOL:
        return PT_BOOL(pt_int(event, field));
    case PT_FIELD_CHARS:
    case PT_FIELD_TEXT: {
        pt_text text = pt_string(event, field);
        return text.data ? PT_TEXT(text) : PT_NONE;
    }
    case PT_FIELD_NAME:
        return PT_NAME(pointer_in(event, field));
    case PT_FIELD_SYMBOL:
        return pt_uint(event, field) ? PT_SYMBOL(pt_uint(event, field)) : PT_NONE;
    case PT_FIELD_STACK:
        return PT_STACK(pointer_in(event, field));
    default:
        return PT_NONE;
    }
}
