/* Turns libtraceevent's fields into ours. */
#include "event/format.h"

#include "base/scan.h"
#include "base/text.h"

/* No perf record or ring buffer page holds more. */
enum { MAX_PAYLOAD = 1 << 20 };

static bool is_integer_size(uint32_t size)
{
    return size == 1 || size == 2 || size == 4 || size == 8;
}

/* Whether a word of the type, before any brackets, is among the space-separated `words`. */
static bool has_word(const char *type, const char *words)
{
    pt_text rest = {type, strcspn(type, "[")}, word, wanted;
    while (text_split(&rest, ' ', &word)) {
        if (word.length > 2 && starts_with(word.data, "__"))
            word = (pt_text){word.data + 2, word.length - 2};
        for (pt_text list = pt_text_of(words); text_split(&list, ' ', &wanted);)
            if (same_text(word, wanted))
                return true;
    }
    return false;
}

uint32_t c_type_size(const char *type, uint32_t long_size)
{
    if (strchr(type, '*'))
        return long_size;
    if (strstr(type, "long long") || has_word(type, "u64 s64 le64 be64 uint64_t int64_t loff_t"))
        return 8;
    if (has_word(type, "long ulong size_t ssize_t uintptr_t cpumask_t"))
        return long_size;
    if (has_word(type, "short u16 s16 le16 be16 uint16_t int16_t"))
        return 2;
    if (has_word(type, "char bool u8 s8 uint8_t int8_t"))
        return 1;
    if (has_word(type, "int unsigned uint u32 s32 le32 be32 uint32_t int32_t pid_t gfp_t dev_t"))
        return 4;
    return 0;
}

bool c_type_is_signed(const char *type)
{
    return !strchr(type, '*') && !has_word(type, "unsigned") &&
           has_word(type, "int long short char s8 s16 s32 s64 int8_t int16_t int32_t int64_t "
                          "ssize_t loff_t pid_t");
}

static uint32_t element_size(const struct tep_format_field *from, const pt_field *field,
                             uint32_t long_size)
{
    bool fixed = field->place == PT_PLACE_INLINE;
    uint32_t size = fixed && from->arraylen ? field->size / from->arraylen : 0;
    if (!is_integer_size(size))
        size = c_type_size(from->type, long_size);
    return size && !(fixed && field->size % size) ? size : 1;
}

static pt_field_place place_of(const struct tep_format_field *from)
{
    if (from->size == 4 && starts_with(from->type, "__rel_loc"))
        return PT_PLACE_RELATIVE;
    if (from->size == 4 && starts_with(from->type, "__data_loc"))
        return PT_PLACE_DYNAMIC;
    return from->size ? PT_PLACE_INLINE : PT_PLACE_TAIL;
}

static pt_field convert(const struct tep_format_field *from, struct kernel_abi abi)
{
    pt_field field = {
        .name = pt_name_of(from->name)->data,
        .c_type = pt_name_of(from->type)->data,
        .offset = (uint32_t)from->offset,
        .size = (uint32_t)from->size,
        .place = place_of(from),
        .is_signed = from->flags & TEP_FIELD_IS_SIGNED,
        .swapped = abi.big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__),
        .common = starts_with(from->name, "common_"),
    };
    bool pointer = strchr(from->type, '*');
    if (field.place != PT_PLACE_INLINE || strchr(from->type, '[')) {
        /* Kernels keep addresses and other binary data in arrays of unsigned char. */
        bool text = !pointer && has_word(from->type, "char") && !has_word(from->type, "unsigned");
        field.kind = text ? PT_FIELD_CHARS : PT_FIELD_ARRAY;
        field.element_size = text ? 1 : element_size(from, &field, abi.long_size);
    } else if (!is_integer_size(field.size)) {
        field.kind = PT_FIELD_ARRAY;
        field.element_size = 1;
        field.is_signed = false;
    } else if (pointer) {
        field.kind = PT_FIELD_ADDRESS;
        field.is_signed = false;
    } else if (field.size == 1 && strcmp(from->type, "bool") == 0) {
        field.kind = PT_FIELD_BOOL;
    }
    return field;
}

static bool convert_all(struct tracepoint *tracepoint, const struct tep_format *format,
                        struct arena *arena, struct error *error)
{
    pt_field *fields = arena_alloc(arena, ((size_t)format->nr_fields + 1) * sizeof *fields);
    size_t count = 0;
    uint32_t end = 0;
    for (const struct tep_format_field *from = format->fields; from; from = from->next) {
        if (from->offset < 0 || from->size < 0 || from->offset + from->size > MAX_PAYLOAD)
            return fail(error, "field '%s' lies outside any event", from->name);
        pt_field *field = &fields[count++];
        *field = convert(from, tracepoints_abi(tracepoint->set));
        /* It declares eight callers, but holds as many as there were. */
        if (strcmp(tracepoint->name, "ftrace:kernel_stack") == 0 && field->kind == PT_FIELD_ARRAY) {
            field->place = PT_PLACE_TAIL;
            field->size = 0;
        }
        end = PT_MAX(end, field->offset + field->size);
    }
    tracepoint->fields = fields;
    tracepoint->field_count = count;
    tracepoint->min_size = end;
    return true;
}

bool format_load_fields(struct tracepoint *tracepoint, struct arena *arena, struct error *error)
{
    struct tep_event *event = format_parse(tracepoint, error);
    if (!event)
        return false;
    bool converted = convert_all(tracepoint, &event->format, arena, error);
    tep_free(event->tep);
    return converted;
}
