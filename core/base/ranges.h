/* Sets of numbers as users and the kernel write them: "0-3,8". */
#ifndef BASE_RANGES_H
#define BASE_RANGES_H

#include <ptrace/base.h>

struct range {
    int32_t first, last;
};

/* A zeroed one is empty. Release it with free(ranges.items). */
struct ranges {
    struct range *items;
    size_t count, capacity;
};

/* Adds to the set. False if the text is not such a list. */
bool ranges_parse(struct ranges *ranges, const char *text);

static inline bool ranges_contain(const struct ranges *ranges, int32_t number)
{
    for (size_t i = 0; i < ranges->count; i++)
        if (number >= ranges->items[i].first && number <= ranges->items[i].last)
            return true;
    return false;
}

#endif
