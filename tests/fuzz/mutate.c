/*
 * Most of libFuzzer's own mutations move bytes, after which every offset in a binary file is wrong.
 * These keep the layout, and favour the numbers at which arithmetic goes wrong.
 */
#include "fuzzer.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

static size_t below(unsigned *seed, size_t limit)
{
    return (size_t)rand_r(seed) % limit;
}

/* Near a power of two, or its negative. */
static uint64_t extreme(unsigned *seed)
{
    static const uint8_t bits[] = {0, 3, 7, 8, 12, 15, 16, 20, 22, 24, 31, 31, 32, 40, 62, 63, 63};
    uint64_t value = (1ULL << bits[below(seed, PT_COUNT(bits))]) + below(seed, 3) - 1;
    return below(seed, 4) ? value : 0 - value;
}

static bool is_text(const uint8_t *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (!isprint(data[i]) && !isspace(data[i]))
            return false;
    return true;
}

/* Recordings hold much text, which would otherwise take most of the mutations. */
static void change_word(uint8_t *data, size_t size, unsigned *seed)
{
    size_t width = (size_t)1 << below(seed, 4), at = 0;
    for (int tries = 0; tries < 8 && (!tries || is_text(data + at, width)); tries++)
        at = below(seed, size - 7) & -PT_MIN(width, 4);
    uint64_t value = extreme(seed);
    if (below(seed, 3))
        memcpy(data + at, &value, width);
    else
        memmove(data + at, data + (below(seed, size - 7) & -PT_MIN(width, 4)), width);
}

static size_t change_decimal(uint8_t *data, size_t size, size_t room, unsigned *seed)
{
    size_t start = below(seed, size);
    while (start < size && !isdigit(data[start]))
        start++;
    size_t end = start;
    while (end < size && isdigit(data[end]))
        end++;
    char digits[24];
    size_t length = (size_t)snprintf(digits, sizeof digits, "%ju", (uintmax_t)extreme(seed));
    if (size - (end - start) + length > room)
        return size;
    memmove(data + start + length, data + end, size - end);
    memcpy(data + start, digits, length);
    return size - (end - start) + length;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    enum { WINDOW = 32 };
    size_t way = size < WINDOW ? 0 : below(&seed, 8);
    if (way && is_text(data, WINDOW))
        return way < 3 ? change_decimal(data, size, room, &seed)
                       : LLVMFuzzerMutate(data, size, room);
    if (way < 2)
        return LLVMFuzzerMutate(data, size, room);
    if (way < 4)
        LLVMFuzzerMutate(data + below(&seed, size - WINDOW + 1), WINDOW, WINDOW);
    for (size_t left = way < 4 ? 0 : 1 + below(&seed, 4); left; left--)
        change_word(data, size, &seed);
    return size;
}
