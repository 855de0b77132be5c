/*
 * The one hash map. Entries lie densely in the order of insertion, so a walk over them does not
 * depend on the hash seed. An open-addressed index, at most half full, leads to them.
 */
#include "base/hash.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { MIN_SLOTS = 8 };

struct slot {
    uint32_t hash;
    uint32_t entry; /* its number plus one; zero in a free slot */
};

struct pt_map {
    struct slot *slots;
    uint64_t *entries; /* each is the key's words, then the value's */
    size_t mask, count;
    size_t key_words, entry_words, value_size;
};

static uint64_t *entry_at(const pt_map *map, size_t index)
{
    return map->entries + index * map->entry_words;
}

PT_INLINE uint32_t hash_key(const uint64_t *key, size_t words)
{
    uint64_t hash = hash_seed;
    for (size_t i = 0; i < words; i++)
        hash = hash_word(hash, key[i]);
    return (uint32_t)(hash >> 32);
}

PT_INLINE bool keys_equal(const uint64_t *a, const uint64_t *b, size_t words)
{
    for (size_t i = 0; i < words; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

/* The slot that holds the key, or else the free one where it belongs. */
PT_INLINE struct slot *probe_words(const pt_map *map, const uint64_t *key, size_t words,
                                   uint32_t *hash)
{
    *hash = hash_key(key, words);
    for (size_t i = *hash & map->mask;; i = (i + 1) & map->mask) {
        struct slot *slot = &map->slots[i];
        if (!slot->entry ||
            (slot->hash == *hash && keys_equal(entry_at(map, slot->entry - 1), key, words)))
            return slot;
    }
}

PT_INLINE struct slot *probe(const pt_map *map, const uint64_t *key, uint32_t *hash)
{
    return map->key_words == 1 ? probe_words(map, key, 1, hash)
                               : probe_words(map, key, map->key_words, hash);
}

static void set_slot_count(pt_map *map, size_t count)
{
    struct slot *slots = pt_alloc(count, sizeof *slots);
    for (size_t old = 0; map->slots && old <= map->mask; old++) {
        if (!map->slots[old].entry)
            continue;
        size_t i = map->slots[old].hash & (count - 1);
        while (slots[i].entry)
            i = (i + 1) & (count - 1);
        slots[i] = map->slots[old];
    }
    free(map->slots);
    map->slots = slots;
    map->mask = count - 1;
    map->entries = resize(map->entries, count / 2 * map->entry_words * sizeof(uint64_t));
}

pt_map *pt_map_new(size_t key_words, size_t value_size)
{
    pt_map *map = pt_alloc(1, sizeof *map);
    map->key_words = key_words;
    map->value_size = value_size;
    map->entry_words = key_words + (value_size + 7) / 8;
    set_slot_count(map, MIN_SLOTS);
    return map;
}

void pt_map_free(pt_map *map)
{
    if (!map)
        return;
    free(map->slots);
    free(map->entries);
    free(map);
}

void pt_map_clear(pt_map *map)
{
    free(map->slots);
    map->slots = NULL;
    map->count = 0;
    set_slot_count(map, MIN_SLOTS);
}

void *pt_map_find(const pt_map *map, const uint64_t *key)
{
    uint32_t hash;
    const struct slot *slot = probe(map, key, &hash);
    return slot->entry ? entry_at(map, slot->entry - 1) + map->key_words : NULL;
}

void *pt_map_insert(pt_map *map, const uint64_t *key, bool *added)
{
    if (PT_UNLIKELY(map->count > map->mask / 2))
        set_slot_count(map, (map->mask + 1) * 2);
    uint32_t hash;
    struct slot *slot = probe(map, key, &hash);
    if (added)
        *added = !slot->entry;
    if (slot->entry)
        return entry_at(map, slot->entry - 1) + map->key_words;

    uint64_t *entry = entry_at(map, map->count++);
    *slot = (struct slot){hash, (uint32_t)map->count};
    for (size_t i = 0; i < map->entry_words; i++)
        entry[i] = i < map->key_words ? key[i] : 0;
    return entry + map->key_words;
}

/* Frees a slot, and moves back those that had probed past it, so that no tombstone is needed. */
static void free_slot(pt_map *map, size_t hole)
{
    for (size_t i = (hole + 1) & map->mask; map->slots[i].entry; i = (i + 1) & map->mask) {
        size_t displacement = (i - map->slots[i].hash) & map->mask;
        if (displacement >= ((i - hole) & map->mask)) {
            map->slots[hole] = map->slots[i];
            hole = i;
        }
    }
    map->slots[hole].entry = 0;
}

bool pt_map_remove(pt_map *map, const uint64_t *key, void *value)
{
    uint32_t hash;
    struct slot *slot = probe(map, key, &hash);
    uint32_t number = slot->entry;
    if (!number)
        return false;
    uint64_t *entry = entry_at(map, number - 1);
    if (value)
        memcpy(value, entry + map->key_words, map->value_size);
    free_slot(map, (size_t)(slot - map->slots));

    const uint64_t *last = entry_at(map, --map->count);
    if (last != entry) {
        probe(map, last, &hash)->entry = number;
        memcpy(entry, last, map->entry_words * sizeof *entry);
    }
    return true;
}

size_t pt_map_count(const pt_map *map)
{
    return map->count;
}

const uint64_t *pt_map_key_at(const pt_map *map, size_t index)
{
    return entry_at(map, index);
}

void *pt_map_value_at(const pt_map *map, size_t index)
{
    return entry_at(map, index) + map->key_words;
}
