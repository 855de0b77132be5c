/* Text: borrowed slices, interned names, and the buffer through which all output is written. */
#ifndef PTRACE_TEXT_H
#define PTRACE_TEXT_H

#include <ptrace/base.h>

#include <string.h>

/* Borrowed bytes. They need not end in NUL, nor be valid UTF-8. */
typedef struct pt_text {
    const char *data;
    size_t length;
} pt_text;

static inline pt_text pt_text_of(const char *string)
{
    return (pt_text){string, strlen(string)};
}

/* Interned bytes with a NUL after them. Equal names are the same pointer, and last for ever. */
typedef struct pt_name {
    size_t length;
    char data[];
} pt_name;

PT_API const pt_name *pt_intern(pt_text text) __attribute__((returns_nonnull));

static inline const pt_name *pt_name_of(const char *string)
{
    return pt_intern(pt_text_of(string));
}

static inline pt_text pt_name_text(const pt_name *name)
{
    return (pt_text){name->data, name->length};
}

/* A growing buffer; a zeroed one is empty. Release it with free(buffer.data). */
typedef struct pt_buffer {
    char *data;
    size_t length, capacity;
} pt_buffer;

PT_API void pt_buffer_grow(pt_buffer *out, size_t extra);

/* Where the next `extra` bytes go. Add what you wrote there to `length`. */
static inline char *pt_reserve(pt_buffer *out, size_t extra)
{
    if (PT_UNLIKELY(out->capacity - out->length <= extra))
        pt_buffer_grow(out, extra);
    return out->data + out->length;
}

static inline void pt_put(pt_buffer *out, pt_text text)
{
    char *end = pt_reserve(out, text.length);
    if (text.length)
        memcpy(end, text.data, text.length);
    out->length += text.length;
}

static inline void pt_put_string(pt_buffer *out, const char *string)
{
    pt_put(out, pt_text_of(string));
}

static inline void pt_put_char(pt_buffer *out, char c)
{
    *pt_reserve(out, 1) = c;
    out->length++;
}

static inline pt_text pt_buffer_text(const pt_buffer *buffer)
{
    return (pt_text){buffer->data ? buffer->data : "", buffer->length};
}

/* The contents as a C string, good until the next write. */
static inline const char *pt_buffer_string(pt_buffer *buffer)
{
    *pt_reserve(buffer, 0) = '\0';
    return buffer->data;
}

PT_API void pt_put_repeated(pt_buffer *out, char c, size_t count);
PT_API void pt_put_format(pt_buffer *out, const char *format, ...) PT_PRINTF(2, 3);

PT_API void pt_put_int(pt_buffer *out, int64_t value);
PT_API void pt_put_uint(pt_buffer *out, uint64_t value);
/* Right-aligned in `width` columns with `fill` before it. Hex is lower case, without "0x". */
PT_API void pt_put_decimal(pt_buffer *out, uint64_t value, size_t width, char fill);
PT_API void pt_put_hex(pt_buffer *out, uint64_t value, size_t width, char fill);
/* For people: "1.25 ms", "4.00 KiB". */
PT_API void pt_put_duration(pt_buffer *out, int64_t ns);
PT_API void pt_put_bytes(pt_buffer *out, int64_t bytes);
/* A timestamp in seconds, cut to `decimals` places (1 to 9). */
PT_API void pt_put_time(pt_buffer *out, uint64_t ns, unsigned decimals);

/* Names from a recording are untrusted: write them through one of these. */

/* Control characters and invalid UTF-8 become \xNN, so a terminal shows them and obeys nothing. */
PT_API void pt_put_printable(pt_buffer *out, pt_text text);
/* Only NUL and invalid UTF-8 become \xNN, for formats that hold any other text. */
PT_API void pt_put_utf8(pt_buffer *out, pt_text text);
/* A quoted JSON string. A byte that is not UTF-8 becomes the four characters \xNN. */
PT_API void pt_put_json(pt_buffer *out, pt_text text);
/* Printable text for XML or HTML, between tags or in a quoted attribute. */
PT_API void pt_put_markup(pt_buffer *out, pt_text text);
/* One CSV cell. Text that a spreadsheet would run as a formula gets a leading apostrophe. */
PT_API void pt_put_csv(pt_buffer *out, pt_text text);

/* Reads "500us", "1.5s" and the like (ns, us, ms, s, m, h). A bare number is seconds. */
PT_API bool pt_parse_duration(const char *text, uint64_t *ns);

#endif
