/* Hashing, seeded anew in each process so that no recording can be built to collide. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <ptrace/base.h>

extern uint64_t hash_seed;

uint64_t hash_bytes(const void *data, size_t length, uint64_t salt);

static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return (hash ^ hash >> 32) * 0xd6e8feb86659fd93U;
}

#endif
