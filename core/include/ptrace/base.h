/* What every other public header needs: linkage, allocation and the hash map. */
#ifndef PTRACE_BASE_H
#define PTRACE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PT_API __attribute__((visibility("default")))
#define PT_PRINTF(format_index, first_argument)                                                    \
    __attribute__((format(printf, format_index, first_argument)))
#define PT_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PT_MAX(a, b) ((a) > (b) ? (a) : (b))
#define PT_INLINE static inline __attribute__((always_inline))
#define PT_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* One handler's view of a run. It stays valid until the handler's `release` returns. */
typedef struct pt_run pt_run;

/* Zeroed memory, to be released with free(). Never NULL: running out of memory ends ptrace. */
PT_API void *pt_alloc(size_t count, size_t size) __attribute__((returns_nonnull, malloc));

/* Returns `items`, moved if need be, with room for `count` of them. New room is zeroed. */
PT_API void *pt_grow(void *items, size_t *capacity, size_t count, size_t size)
    __attribute__((returns_nonnull, warn_unused_result));

/* A growing array; a zeroed one is empty. PT_PUSH appends a slot and returns its address. */
#define PT_ARRAY(type)                                                                             \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }
#define PT_PUSH(array)                                                                             \
    ((array).items =                                                                               \
         pt_grow((array).items, &(array).capacity, (array).count + 1, sizeof(*(array).items)),     \
     &(array).items[(array).count++])

/*
 * A hash map from a fixed number of 64-bit words to a value of fixed size. Values live in the map:
 * a pointer to one is good until the next insertion or removal. Entries are numbered from zero in
 * the order of insertion, and a removal moves the last entry into the hole.
 */
typedef struct pt_map pt_map;

#define PT_WORDS(...) ((const uint64_t[]){__VA_ARGS__})

PT_API pt_map *pt_map_new(size_t key_words, size_t value_size) __attribute__((returns_nonnull));
PT_API void pt_map_free(pt_map *map);
PT_API void pt_map_clear(pt_map *map);
/* NULL when the key is absent. */
PT_API void *pt_map_find(const pt_map *map, const uint64_t *key);
/* The key's value, zeroed if the key is new. `added` may be NULL. */
PT_API void *pt_map_insert(pt_map *map, const uint64_t *key, bool *added)
    __attribute__((returns_nonnull));
/* Removes the key, first copying its value to `value` unless that is NULL. False if absent. */
PT_API bool pt_map_remove(pt_map *map, const uint64_t *key, void *value);
PT_API size_t pt_map_count(const pt_map *map);
PT_API const uint64_t *pt_map_key_at(const pt_map *map, size_t index);
PT_API void *pt_map_value_at(const pt_map *map, size_t index) __attribute__((returns_nonnull));

#endif
