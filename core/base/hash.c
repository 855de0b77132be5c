#include "base/hash.h"

#include <string.h>
#include <sys/auxv.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_seed;

__attribute__((constructor)) static void seed_hashes(void)
{
    memcpy(&hash_seed, (const void *)getauxval(AT_RANDOM), sizeof hash_seed);
}

uint64_t hash_bytes(const void *data, size_t length, uint64_t salt)
{
    return XXH3_64bits_withSeed(data, length, hash_seed ^ salt);
}
