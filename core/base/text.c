/* The buffer, and reading simple values from text. */
#include "base/text.h"

#include "base/memory.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { MIN_BUFFER = 128 };

void pt_buffer_grow(pt_buffer *out, size_t extra)
{
    out->capacity = PT_MAX(PT_MAX(out->length + extra + 1, out->capacity * 2), MIN_BUFFER);
    out->data = resize(out->data, out->capacity);
}

void pt_put_repeated(pt_buffer *out, char c, size_t count)
{
    memset(pt_reserve(out, count), c, count);
    out->length += count;
}

void put_vformat(pt_buffer *out, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *end = pt_reserve(out, 0);
    size_t room = out->capacity - out->length;
    int printed = vsnprintf(end, room, format, arguments);
    size_t length = printed < 0 ? 0 : (size_t)printed;
    if (length >= room)
        vsnprintf(pt_reserve(out, length), length + 1, format, again);
    va_end(again);
    out->length += length;
}

void pt_put_format(pt_buffer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_vformat(out, format, arguments);
    va_end(arguments);
}

bool text_split(pt_text *list, char separator, pt_text *item)
{
    if (!list->data)
        return false;
    const char *end = memchr(list->data, separator, list->length);
    *item = (pt_text){list->data, end ? (size_t)(end - list->data) : list->length};
    *list = end ? (pt_text){end + 1, list->length - item->length - 1} : (pt_text){0};
    return true;
}

bool list_contains(const char *list, char separator, const char *item)
{
    pt_text listed;
    for (pt_text rest = pt_text_of(list); text_split(&rest, separator, &listed);)
        if (text_equals(listed, item))
            return true;
    return false;
}

bool parse_int(const char *text, int64_t *value)
{
    char *end;
    errno = 0;
    *value = starts_with(text, "0x") ? (int64_t)strtoull(text, &end, 16) : strtoll(text, &end, 10);
    return end != text && !*end && !errno;
}

static uint64_t duration_unit(const char *suffix)
{
    static const struct {
        const char *suffix;
        uint64_t ns;
    } units[] = {{"ns", 1},          {"us", 1000},         {"µs", 1000},
                 {"ms", 1000000},    {"s", 1000000000},    {"", 1000000000},
                 {"m", 60000000000}, {"min", 60000000000}, {"h", 3600000000000}};
    for (size_t i = 0; i < PT_COUNT(units); i++)
        if (strcmp(suffix, units[i].suffix) == 0)
            return units[i].ns;
    return 0;
}

/* Integer arithmetic throughout: a timestamp has more digits than a double. */
bool pt_parse_duration(const char *text, uint64_t *ns)
{
    const char *point = text + strspn(text, "0123456789");
    const char *suffix = *point == '.' ? point + 1 + strspn(point + 1, "0123456789") : point;
    uint64_t unit = duration_unit(suffix);
    if (!unit || (point == text && suffix <= point + 1))
        return false;

    uint64_t fraction = 0;
    for (const char *digit = suffix - 1; digit > point; digit--)
        fraction = (fraction + (uint64_t)(*digit - '0') * unit) / 10;
    uint64_t whole = point == text ? 0 : strtoull(text, NULL, 10);
    return !__builtin_mul_overflow(whole, unit, ns) && !__builtin_add_overflow(*ns, fraction, ns) &&
           *ns <= INT64_MAX;
}

bool parse_uint(const char *text, uint64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    return isdigit((unsigned char)*text) && !*end && !errno;
}

pt_text text_trim(pt_text text)
{
    while (text.length && isspace((unsigned char)*text.data))
        text = (pt_text){text.data + 1, text.length - 1};
    while (text.length && isspace((unsigned char)text.data[text.length - 1]))
        text.length--;
    return text;
}
