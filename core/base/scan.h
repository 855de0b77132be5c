/* Taking borrowed text apart. A take_ function shortens the text only if it succeeds. */
#ifndef BASE_SCAN_H
#define BASE_SCAN_H

#include <ptrace/text.h>

static inline const char *text_end(pt_text text)
{
    return text.data + text.length;
}

static inline pt_text text_before(pt_text text, const char *at)
{
    return (pt_text){text.data, (size_t)(at - text.data)};
}

static inline pt_text text_from(pt_text text, const char *at)
{
    return (pt_text){at, (size_t)(text_end(text) - at)};
}

static inline bool same_text(pt_text a, pt_text b)
{
    return a.length == b.length && (!a.length || memcmp(a.data, b.data, a.length) == 0);
}

/* NULL if it is absent. */
static inline const char *text_find(pt_text text, const char *part)
{
    return memmem(text.data, text.length, part, strlen(part));
}

static inline bool has_prefix(pt_text text, const char *prefix)
{
    return text.length >= strlen(prefix) && memcmp(text.data, prefix, strlen(prefix)) == 0;
}

static inline bool has_suffix(pt_text text, const char *suffix)
{
    size_t length = strlen(suffix);
    return text.length >= length && memcmp(text_end(text) - length, suffix, length) == 0;
}

static inline bool take_prefix(pt_text *text, const char *prefix)
{
    bool found = has_prefix(*text, prefix);
    if (found)
        *text = text_from(*text, text->data + strlen(prefix));
    return found;
}

static inline bool take_suffix(pt_text *text, const char *suffix)
{
    bool found = has_suffix(*text, suffix);
    text->length -= found ? strlen(suffix) : 0;
    return found;
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline pt_text without_leading_blanks(pt_text text)
{
    while (text.length && is_blank(*text.data))
        text = text_from(text, text.data + 1);
    return text;
}

static inline pt_text without_trailing_blanks(pt_text text)
{
    while (text.length && is_blank(text.data[text.length - 1]))
        text.length--;
    return text;
}

/* Cuts off the first word, which is empty if there is none. */
static inline pt_text cut_word(pt_text *text)
{
    pt_text rest = without_leading_blanks(*text), word = {rest.data, 0};
    while (word.length < rest.length && !is_blank(word.data[word.length]))
        word.length++;
    *text = text_from(rest, text_end(word));
    return word;
}

static inline pt_text cut_last_word(pt_text *text)
{
    pt_text rest = *text = without_trailing_blanks(*text);
    while (text->length && !is_blank(text->data[text->length - 1]))
        text->length--;
    return text_from(rest, text_end(*text));
}

/* Whether all of the text is one number that fits. */
static inline bool is_decimal(pt_text text, uint64_t *value)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < text.length; i++)
        if (!is_digit(text.data[i]) || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, text.data[i] - '0', &sum))
            return false;
    *value = sum;
    return text.length > 0;
}

/* In lower case, and without "0x". */
static inline bool is_hex(pt_text text, uint64_t *value)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        if (!is_digit(c) && (c < 'a' || c > 'f'))
            return false;
        sum = sum << 4 | (uint64_t)(is_digit(c) ? c - '0' : c - 'a' + 10);
    }
    *value = sum;
    return text.length > 0 && text.length <= 16;
}

#endif
