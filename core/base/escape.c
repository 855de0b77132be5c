/* Keeps untrusted names as text in a terminal, in JSON, markup and CSV. */
#include "base/text.h"

size_t utf8_decode(pt_text text, uint32_t *code_point)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text.data;
    *code_point = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    size_t length = bytes[0] >= 0xf8 ? 0 : bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || !length || length > text.length)
        return 0;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    if (code < smallest[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return 0;
    *code_point = code;
    return length;
}

/* Control characters, and those that break a line or reorder the text around them. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

static pt_text after(pt_text text, size_t count)
{
    return (pt_text){text.data + count, text.length - count};
}

/* Copies the leading printable ASCII, stopping also at `"` and `\` if asked; returns the rest. */
static inline pt_text put_plain_prefix(pt_buffer *out, pt_text text, bool stop_at_quotes)
{
    size_t plain = 0;
    for (; plain < text.length; plain++) {
        uint8_t byte = (uint8_t)text.data[plain];
        if (byte < 0x20 || byte >= 0x7f || (stop_at_quotes && (byte == '"' || byte == '\\')))
            break;
    }
    pt_put(out, (pt_text){text.data, plain});
    return plain ? after(text, plain) : text;
}

static void put_byte_escape(pt_buffer *out, const char *prefix, char byte)
{
    pt_put_string(out, prefix);
    pt_put_hex(out, (uint8_t)byte, 2, '0');
}

static inline void put_escaped(pt_buffer *out, pt_text text, bool keep_controls)
{
    while ((text = put_plain_prefix(out, text, false)).length) {
        uint32_t code;
        size_t length = utf8_decode(text, &code);
        if (length && (keep_controls ? code != 0 : !is_control(code))) {
            pt_put(out, (pt_text){text.data, length});
        } else {
            put_byte_escape(out, "\\x", text.data[0]);
            length = 1;
        }
        text = after(text, length);
    }
}

void pt_put_printable(pt_buffer *out, pt_text text)
{
    put_escaped(out, text, false);
}

void pt_put_utf8(pt_buffer *out, pt_text text)
{
    put_escaped(out, text, true);
}

void pt_put_json(pt_buffer *out, pt_text text)
{
    pt_put_char(out, '"');
    while ((text = put_plain_prefix(out, text, true)).length) {
        uint32_t code;
        size_t length = utf8_decode(text, &code);
        if (!length) {
            put_byte_escape(out, "\\\\x", text.data[0]);
        } else if (is_control(code)) {
            pt_put_string(out, "\\u");
            pt_put_hex(out, code, 4, '0');
        } else {
            if (length == 1)
                pt_put_char(out, '\\');
            pt_put(out, (pt_text){text.data, length});
        }
        text = after(text, PT_MAX(length, 1));
    }
    pt_put_char(out, '"');
}

void pt_put_markup(pt_buffer *out, pt_text text)
{
    while (text.length) {
        uint32_t code;
        size_t length = utf8_decode(text, &code);
        if (!length || is_control(code) || code == 0xfffe || code == 0xffff) { /* XML has neither */
            put_byte_escape(out, "\\x", text.data[0]);
            length = 1;
        } else if (length == 1 && strchr("<>&\"'", (int)code)) {
            put_byte_escape(out, "&#x", text.data[0]);
            pt_put_char(out, ';');
        } else {
            pt_put(out, (pt_text){text.data, length});
        }
        text = after(text, length);
    }
}

static bool contains_any(pt_text text, const char *set)
{
    for (; *set; set++)
        if (text.length && memchr(text.data, *set, text.length))
            return true;
    return false;
}

void pt_put_csv(pt_buffer *out, pt_text text)
{
    bool quoted = contains_any(text, ",\";");
    if (quoted)
        pt_put_char(out, '"');
    if (contains_any((pt_text){text.data, PT_MIN(text.length, 1)}, "=+-@"))
        pt_put_char(out, '\'');
    pt_text piece;
    while (text_split(&text, '"', &piece)) {
        pt_put_printable(out, piece);
        if (text.data)
            pt_put_string(out, "\"\"");
    }
    if (quoted)
        pt_put_char(out, '"');
}
