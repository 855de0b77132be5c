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

/* The same as put_scaled(), from 100 ns to 100 s, in integers and with few branches to guess. */
static void put_usual_duration(pt_buffer *out, uint64_t ns, const char *const *units)
{
    size_t length = decimal_length(ns);
    uint64_t step = POWERS_OF_TEN[length - 3];
    unsigned digits = (unsigned)((ns + step / 2) / step);
    if (PT_UNLIKELY(digits == 1000)) {
        digits = 100;
        length++;
    }
    size_t unit = (length - 1) / 3, whole = length - 3 * unit, end = 3 + (whole < 3);
    char *at = pt_reserve(out, sizeof "1.00 ms");
    at[whole] = '.';
    at[0] = (char)('0' + digits / 100);
    at[1 + (whole == 1)] = (char)('0' + digits / 10 % 10);
    at[end - 1] = (char)('0' + digits % 10);
    memcpy(at + end, units[unit], 3);
    out->length += end + 2 + (unit < 3);
}

void pt_put_duration(pt_buffer *out, int64_t ns)
{
    static const char *const units[] = {" ns", " us", " ms", " s", NULL};
    if (ns >= 100 && ns < (int64_t)100 * NS_PER_SECOND)
        put_usual_duration(out, (uint64_t)ns, units);
    else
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
    char *at = pt_reserve(out, sizeof ".123456789");
    unsigned rest = (unsigned)(ns % NS_PER_SECOND);
    at[0] = '.';
    at[1] = (char)('0' + rest / 100000000);
    memcpy(at + 2, &DIGIT_PAIRS[(size_t)(rest / 1000000 % 100) * 2], 2);
    memcpy(at + 4, &DIGIT_PAIRS[(size_t)(rest / 10000 % 100) * 2], 2);
    memcpy(at + 6, &DIGIT_PAIRS[(size_t)(rest / 100 % 100) * 2], 2);
    memcpy(at + 8, &DIGIT_PAIRS[(size_t)(rest % 100) * 2], 2);
    out->length += 1 + decimals;
}
