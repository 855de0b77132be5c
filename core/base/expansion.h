/* How far compressed input may grow, so that the work on a file stays in proportion to its size. */
#ifndef BASE_EXPANSION_H
#define BASE_EXPANSION_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_EXPANSION = 1000, EXPANSION_ALLOWANCE = 64 << 20 };

#define EXPANDS_TOO_FAR "it unpacks to more than 1,000 times its size, which is the limit"

/* The bytes so far. */
struct expansion {
    uint64_t packed, unpacked;
};

static inline bool expands_too_far(struct expansion so_far)
{
    return so_far.unpacked > EXPANSION_ALLOWANCE + so_far.packed * MAX_EXPANSION;
}

#endif
