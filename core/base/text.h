/* Text helpers beyond the public ones. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <ptrace/text.h>

#include <stdarg.h>

void put_vformat(pt_buffer *out, const char *format, va_list arguments) PT_PRINTF(2, 0);

/* The length of the UTF-8 character that starts the text, which is not empty; 0 if invalid. */
size_t utf8_decode(pt_text text, uint32_t *code_point);

/* The bytes of a variable, for writing binary formats. */
#define BYTES_OF(variable) ((pt_text){(const char *)&(variable), sizeof(variable)})

static inline bool starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

static inline bool ends_with(const char *string, const char *suffix)
{
    size_t length = strlen(string), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}

static inline bool text_equals(pt_text text, const char *string)
{
    return text.length == strlen(string) && memcmp(text.data, string, text.length) == 0;
}

/* The text in at most `size` bytes, up to the first NUL. */
static inline pt_text text_until_nul(const void *data, size_t size)
{
    return (pt_text){data, strnlen(data, size)};
}

/* Cuts the next item off a list that `separator` divides. False when none is left. */
bool text_split(pt_text *list, char separator, pt_text *item);

/* Without the white space at its ends. */
pt_text text_trim(pt_text text);

static inline bool is_glob(const char *string)
{
    return strpbrk(string, "*?[") != NULL;
}

bool list_contains(const char *list, char separator, const char *item);

/* A whole string as a decimal, or 0x-prefixed hex, integer. */
bool parse_int(const char *text, int64_t *value);
bool parse_uint(const char *text, uint64_t *value);

#endif
