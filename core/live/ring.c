#include "live/ring.h"

#include <sys/mman.h>
#include <unistd.h>

/* A consumer gets a backlog in pieces of about this size, and the kernel gets each one back. */
enum { PIECE = 1 << 20 };

bool ring_map(struct ring *ring, int fd, size_t size)
{
    void *map = mmap(NULL, (size_t)getpagesize() + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    *ring = (struct ring){fd, map == MAP_FAILED ? NULL : map, size};
    return ring->control != NULL;
}

void ring_unmap(struct ring *ring)
{
    if (ring->control)
        munmap(ring->control, (size_t)getpagesize() + ring->size);
    ring->control = NULL;
}

/* Records are aligned to 8 bytes, so a header never wraps. */
static uint64_t piece_end(const char *data, size_t mask, uint64_t tail, uint64_t head)
{
    if (head - tail <= 2 * PIECE)
        return head;
    uint64_t end = tail;
    while (end - tail < PIECE)
        end += PT_MAX(record_header((const uint8_t *)data + (end & mask)).size, RECORD_HEADER_SIZE);
    return end;
}

bool ring_drain(struct ring *ring, record_consumer *consume, void *context)
{
    const char *data = (const char *)ring->control + getpagesize();
    uint64_t head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
    uint64_t tail = ring->control->data_tail;
    if (tail == head)
        return false;
    while (tail != head) {
        uint64_t end = piece_end(data, ring->size - 1, tail, head);
        size_t start = tail & (ring->size - 1), length = end - tail;
        size_t before_wrap = PT_MIN(length, ring->size - start);
        consume(context, (pt_text){data + start, before_wrap},
                (pt_text){data, length - before_wrap});
        __atomic_store_n(&ring->control->data_tail, tail = end, __ATOMIC_RELEASE);
    }
    return true;
}
