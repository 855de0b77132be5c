/* A binary min-heap of pointers, ordered by a key and then by a tie-breaker. */
#ifndef BASE_HEAP_H
#define BASE_HEAP_H

#include <ptrace/base.h>

struct heap_item {
    uint64_t key, tie;
    void *value;
};

/* A zeroed heap is empty, and `items[0]` is the least. Release it with free(heap.items). */
struct heap {
    struct heap_item *items;
    size_t count, capacity;
};

static inline bool heap_before(const struct heap_item *a, const struct heap_item *b)
{
    return a->key != b->key ? a->key < b->key : a->tie < b->tie;
}

/* Restores the order after the least item's key has grown. */
static inline void heap_settle(struct heap *heap)
{
    struct heap_item *items = heap->items, moving = items[0];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; child = 2 * at + 1) {
        child += child + 1 < heap->count && heap_before(&items[child + 1], &items[child]);
        if (!heap_before(&items[child], &moving))
            break;
        items[at] = items[child];
        at = child;
    }
    items[at] = moving;
}

static inline void heap_push(struct heap *heap, struct heap_item item)
{
    size_t at = heap->count;
    (void)PT_PUSH(*heap);
    for (; at && heap_before(&item, &heap->items[(at - 1) / 2]); at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = item;
}

static inline void *heap_pop(struct heap *heap)
{
    void *value = heap->items[0].value;
    heap->items[0] = heap->items[--heap->count];
    heap_settle(heap);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot tell that each value comes out once */
    return value;
}

#endif
