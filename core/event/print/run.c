/*
 * Runs a compiled print format. Where printf and the kernel differ, it follows printf, like perf.
 */
#include "event/print/printer.h"

#include "base/text.h"
#include "event/print/binary.h"

enum { MAX_CACHED_TEXTS = 1 << 10, MAX_CACHED_LENGTH = 1 << 9 };

static inline void put_literal(pt_buffer *out, pt_text literal)
{
    char *end = pt_reserve(out, literal.length + LITERAL_BLOCK);
    for (size_t i = 0; i < literal.length; i += LITERAL_BLOCK)
        memcpy(end + i, literal.data + i, LITERAL_BLOCK);
    out->length += literal.length;
}

/* A width or a precision, or `absent`. */
static int32_t amount_of(const struct expression *amount, const struct scope *scope, int32_t absent)
{
    return amount ? (int32_t)evaluate(amount, scope) : absent;
}

/* Makes the text from `at` on longer by `count`, with `fill` at its front. */
static void insert(pt_buffer *out, size_t at, char fill, size_t count)
{
    size_t moved = out->length - at;
    pt_put_repeated(out, fill, count);
    memmove(out->data + at + count, out->data + at, moved);
    memset(out->data + at, fill, count);
}

/*
 * Brings the text from `start` on to the step's width. Zeros go at `digits`, unless that is NULL.
 */
static void pad(pt_buffer *out, const struct step *step, const struct scope *scope, size_t start,
                const size_t *digits)
{
    int64_t width = amount_of(step->width, scope, 0);
    size_t wanted = (size_t)PT_MIN(width < 0 ? -width : width, MAX_WIDTH);
    if (wanted <= out->length - start)
        return;
    size_t missing = wanted - (out->length - start);
    if (step->left || width < 0)
        pt_put_repeated(out, ' ', missing);
    else if (digits && step->zeros && !step->precision)
        insert(out, *digits, '0', missing);
    else
        insert(out, start, ' ', missing);
}

static void put_digits(pt_buffer *out, uint64_t value, char letter, int32_t least)
{
    unsigned base = letter == 'o' ? 8 : letter == 'x' || letter == 'X' ? 16 : 10;
    const char *alphabet = letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
    char digits[24], *end = digits + sizeof digits, *first = end;
    for (; value; value /= base)
        *--first = alphabet[value % base];
    if (least > end - first)
        pt_put_repeated(out, '0', (size_t)(PT_MIN(least, MAX_WIDTH) - (end - first)));
    pt_put(out, (pt_text){first, (size_t)(end - first)});
}

static void put_integer(pt_buffer *out, const struct step *step, const struct scope *scope,
                        uint64_t value)
{
    size_t start = out->length;
    char letter = step->letters[0];
    if (step->type.is_signed && (int64_t)value < 0) {
        pt_put_char(out, '-');
        value = -value;
    } else if (step->type.is_signed && step->sign) {
        pt_put_char(out, step->sign);
    } else if (step->alternate && value) {
        pt_put_string(out, letter == 'x' ? "0x" : letter == 'X' ? "0X" : letter == 'o' ? "0" : "");
    }
    size_t digits = out->length;
    int32_t precision = amount_of(step->precision, scope, 1);
    put_digits(out, value, letter, precision < 0 ? 1 : precision);
    pad(out, step, scope, start, &digits);
}

static void put_cached(pt_buffer *out, struct printer *printer, const struct step *step,
                       const struct scope *scope)
{
    uint64_t key = pt_uint(scope->event, step->argument->input);
    const pt_text *known = pt_map_find(step->texts, &key);
    if (known) {
        put_literal(out, *known);
        return;
    }
    size_t start = out->length;
    put_expression(out, step->argument, scope);
    size_t length = out->length - start;
    if (pt_map_count(step->texts) < MAX_CACHED_TEXTS && length <= MAX_CACHED_LENGTH) {
        char *copy = arena_alloc(&printer->arena, length + LITERAL_BLOCK);
        pt_text *text = pt_map_insert(step->texts, &key, NULL);
        *text = (pt_text){memcpy(copy, out->data + start, length), length};
    }
}

static void put_string(pt_buffer *out, struct printer *printer, const struct step *step,
                       const struct scope *scope)
{
    size_t start = out->length;
    if (step->texts)
        put_cached(out, printer, step, scope);
    else
        put_expression(out, step->argument, scope);
    int32_t precision = amount_of(step->precision, scope, -1);
    if (precision >= 0)
        out->length = PT_MIN(out->length, start + (size_t)precision);
}

void put_kernel_symbol(pt_buffer *out, uint64_t address, bool with_offset,
                       const struct print_namer *namer)
{
    const pt_frame *frame = namer && address ? namer->kernel_frame(namer->context, address) : NULL;
    if (!frame || !frame->symbol) {
        put_prefixed_hex(out, address);
        return;
    }
    pt_put(out, pt_name_text(frame->symbol));
    if (with_offset) {
        pt_put_char(out, '+');
        put_prefixed_hex(out, frame->offset);
    }
}

static inline uint64_t number_of(const struct step *step, const struct scope *scope)
{
    return convert_to(step->type, evaluate(step->argument, scope));
}

/* The conversions that are padded with blanks only. */
static void put_text(pt_buffer *out, struct printer *printer, const struct step *step,
                     const struct scope *scope, const struct print_namer *namer)
{
    size_t start = out->length;
    uint64_t value = step->conversion == CONVERT_STRING ? 0 : number_of(step, scope);
    if (step->conversion == CONVERT_STRING)
        put_string(out, printer, step, scope);
    else if (step->conversion == CONVERT_SYMBOL)
        put_kernel_symbol(out, value, step->letters[0] != 's' && step->letters[0] != 'f', namer);
    else if (step->conversion == CONVERT_POINTER && value)
        put_prefixed_hex(out, value);
    else if (step->conversion == CONVERT_POINTER)
        pt_put_string(out, "(nil)");
    else if ((char)value)
        pt_put_char(out, (char)value);
    if (step->width)
        pad(out, step, scope, start, NULL);
}

static inline void put_plain_integer(pt_buffer *out, const struct step *step,
                                     const struct scope *scope)
{
    uint64_t value = number_of(step, scope);
    size_t width = step->width ? step->width->value : 0;
    char fill = step->zeros ? '0' : ' ';
    if (step->conversion == CONVERT_HEX)
        pt_put_hex(out, value, width, fill);
    else if (!step->type.is_signed || (int64_t)value >= 0)
        pt_put_decimal(out, value, width, fill);
    else if (!width)
        pt_put_int(out, (int64_t)value);
    else
        put_integer(out, step, scope, value);
}

static inline void put_chars(pt_buffer *out, pt_text bytes)
{
    if (bytes.length != LITERAL_BLOCK) {
        pt_put(out, bytes.length ? text_until_nul(bytes.data, bytes.length) : bytes);
        return;
    }
    /* The size of a task's name, which is most strings: one move copies it. */
    memcpy(pt_reserve(out, LITERAL_BLOCK), bytes.data, LITERAL_BLOCK);
    out->length += strnlen(bytes.data, LITERAL_BLOCK);
}

void printer_run(pt_buffer *out, struct printer *printer, const struct scope *scope,
                 const struct print_namer *namer)
{
    for (const struct step *step = printer->steps.items;; step++) {
        put_literal(out, step->literal);
        switch (step->conversion) {
        case CONVERT_NOTHING:
            return;
        case CONVERT_DECIMAL:
        case CONVERT_HEX:
            put_plain_integer(out, step, scope);
            break;
        case CONVERT_INTEGER:
            put_integer(out, step, scope, number_of(step, scope));
            break;
        case CONVERT_CHARS:
            put_chars(out, pt_bytes(scope->event, step->argument->field));
            break;
        case CONVERT_POINTEE:
            put_pointee(out, step->letters, pt_bytes(scope->event, step->argument->field),
                        (uint32_t)amount_of(step->width, scope, 1), tracepoints_abi(scope->set));
            break;
        default:
            put_text(out, printer, step, scope, namer);
        }
    }
}
