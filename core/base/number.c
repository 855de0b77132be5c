/* Writing numbers without printf, which would dominate the cost of streamed text. */
#include <ptrace/text.h>

enum { MAX_DIGITS = 20, NS_PER_SECOND = 1000000000 };

static const uint64_t POWERS_OF_TEN[MAX_DIGITS] = {1U,
                                                   10U,
                                                   100U,
                                                   1000U,
                                                   10000U,
                                                   100000U,
                                                   1000000U,
                                                   10000000U,
                                                   100000000U,
                                                   1000000000U,
                                                   10000000000U,
                                                   100000000000U,
                                                   1000000000000U,
                                                   10000000000000U,
                                                   100000000000000U,
                                                   1000000000000000U,
                                                   10000000000000000U,
                                                   100000000000000000U,
                                                   1000000000000000000U,
                                                   10000000000000000000U};

static const char DIGIT_PAIRS[] = "00010203040506070809101112131415161718192021222324"
                                  "25262728293031323334353637383940414243444546474849"
                                  "50515253545556575859606162636465666768697071727374"
                                  "75767778798081828384858687888990919293949596979899";

static size_t bit_length(uint64_t value)
{
    return (size_t)(64 - __builtin_clzll(value | 1));
}

static size_t decimal_length(uint64_t value)
{
    size_t estimate = bit_length(value) * 1233 >> 12; /* 1233 / 4096 is just under log10(2) */
    return estimate + ((value | 1) >= POWERS_OF_TEN[estimate]);
}

/* Appends the padding and room for the digits; returns the end of that room. */
static inline char *make_room(pt_buffer *out, size_t digits, size_t width, char fill)
{
    enum { BLOCK = 16 };
    size_t length = PT_MAX(digits, width);
    char *start = pt_reserve(out, length + BLOCK);
    for (size_t i = 0; i < length - digits; i += BLOCK)
        memset(start + i, fill, BLOCK);
    out->length += length;
    return start + length;
}

void pt_put_decimal(pt_buffer *out, uint64_t value, size_t width, char fill)
{
    char *end = make_room(out, decimal_length(value), width, fill);
    for (; value >= 100; value /= 100)
        memcpy(end -= 2, &DIGIT_PAIRS[value % 100 * 2], 2);
    if (value >= 10)
        memcpy(end - 2, &DIGIT_PAIRS[value * 2], 2);
    else
        end[-1] = (char)('0' + value);
}

void pt_put_hex(pt_buffer *out, uint64_t value, size_t width, char fill)
{
    char *end = make_room(out, (bit_length(value) + 3) / 4, width, fill);
    do
        *--end = "0123456789abcdef"[value & 15];
    while (value >>= 4);
}

void pt_put_uint(pt_buffer *out, uint64_t value)
{
    pt_put_decimal(out, value, 0, ' ');
}

/* Writes the sign, if any, and returns the magnitude. */
static uint64_t put_sign(pt_buffer *out, int64_t value)
{
    if (value >= 0)
        return (uint64_t)value;
    pt_put_char(out, '-');
    return -(uint64_t)value;
}

void pt_put_int(pt_buffer *out, int64_t value)
{
    pt_put_uint(out, put_sign(out, value));
}

static void put_fixed(pt_buffer *out, uint64_t scaled, unsigned decimals)
{
    pt_put_uint(out, scaled / POWERS_OF_TEN[decimals]);
    if (decimals) {
        pt_put_char(out, '.');
        pt_put_decimal(out, scaled % POWERS_OF_TEN[decimals], decimals, '0');
    }
}

/* Three significant digits, in the first unit that keeps the number below `step`. */
static void put_scaled(pt_buffer *out, int64_t value, double step, const char *const *units)
{
    double amount = (double)put_sign(out, value);
    size_t unit = 0;
    for (; amount >= step - 0.5 && units[unit + 1]; unit++)
        amount /= step;
    unsigned decimals = unit == 0 || amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2;
    put_fixed(out, (uint64_t)(amount * (double)POWERS_OF_TEN[decimals] + 0.5), decimals);
    pt_put_string(out, units[unit]);
}

void pt_put_duration(pt_buffer *out, int64_t ns)
{
    static const char *const units[] = {" ns", " us", " ms", " s", NULL};
    put_scaled(out, ns, 1000, units);
}

void pt_put_bytes(pt_buffer *out, int64_t bytes)
{
    static const char *const units[] = {" B", " KiB", " MiB", " GiB", " TiB", " PiB", NULL};
    put_scaled(out, bytes, 1024, units);
}

void pt_put_time(pt_buffer *out, uint64_t ns, unsigned decimals)
{
    decimals = PT_MIN(PT_MAX(decimals, 1), 9);
    pt_put_uint(out, ns / NS_PER_SECOND);
    pt_put_char(out, '.');
    pt_put_decimal(out, ns % NS_PER_SECOND, 9, '0');
    out->length -= 9 - decimals;
}
