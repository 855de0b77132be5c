/* Binary search of an array of structs that is in the order of one uint64_t member. */
#ifndef BASE_SEARCH_H
#define BASE_SEARCH_H

#include <ptrace/base.h>

/* How many of the first `count` items have a `member` of at most `limit`. */
#define COUNT_UP_TO(items, count, member, limit)                                                   \
    count_up_to(items, count, sizeof *(items), offsetof(__typeof__(*(items)), member), limit)

PT_INLINE size_t count_up_to(const void *items, size_t count, size_t size, size_t member,
                             uint64_t limit)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        const void *key = (const char *)items + middle * size + member;
        if (*(const uint64_t *)key <= limit)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

#endif
