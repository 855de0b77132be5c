/* libtraceevent's kbuffer trusts a page, so it is given a copy whose lengths have been checked. */
#include "tracedat/ring.h"

#include <kbuffer.h>
#include <stdlib.h>

enum {
    MAX_CHUNK = 128 << 20,
    MAX_MEMORY = 1 << 30, /* of all rings together */
    BATCH_RECORDS = 512,
    BATCH_BYTES = 128 << 10,
    RELEASE_BYTES = 1 << 20,
    COMMIT_MASK = (1 << TS_SHIFT) - 1,
    WORD = 4,
};

static void lose(struct ring *ring, const char *what)
{
    trace_damaged(ring->trace, ring->offset, what);
    ring->losing = true;
}

void ring_open(struct ring *ring, struct trace *trace, const struct extent *extent)
{
    *ring = (struct ring){trace, extent, &trace->instances.items[extent->instance]};
    ring->parser =
        kbuffer_alloc(trace->abi.long_size == 8 ? KBUFFER_LSIZE_8 : KBUFFER_LSIZE_4,
                      trace->abi.big_endian ? KBUFFER_ENDIAN_BIG : KBUFFER_ENDIAN_LITTLE);
    ring->file = trace_at(trace, extent->offset);
    ring->released = ring->file.at;
    if (ring->instance->compressed) /* whose size may or may not include this count */
        ring->chunks_left = cursor_u32(&ring->file);
    ring->file.left = PT_MIN(ring->file.left, extent->size);
}

void ring_close(struct ring *ring)
{
    ring->trace->ring_memory -= ring->memory;
    kbuffer_free(ring->parser);
    free(ring->chunk.data);
    free(ring->bytes.data);
    free(ring->records.items);
}

static const char *unpack_chunk(struct ring *ring)
{
    struct expansion *expansion = &ring->trace->expansion;
    if (expands_too_far(*expansion))
        return EXPANDS_TOO_FAR;
    size_t before = ring->file.left;
    const char *fault = codec_unpack(&ring->trace->codec, &ring->file, MAX_CHUNK, &ring->chunk);
    expansion->packed += before - ring->file.left;
    expansion->unpacked += ring->chunk.length;
    return fault ?: expands_too_far(*expansion) ? EXPANDS_TOO_FAR : NULL;
}

/* Sets `pages` to the next chunk, or in a plain file to the next page. False at the end. */
static bool take_pages(struct ring *ring)
{
    const struct input *input = ring->trace->input;
    ring->offset = ring->file.overrun ? input->size : (uint64_t)(ring->file.at - input->map);
    if (ring->file.at - ring->released > RELEASE_BYTES) {
        release_mapped(ring->released, (size_t)(ring->file.at - ring->released));
        ring->released = ring->file.at;
    }
    if (!ring->instance->compressed) {
        if (!ring->file.left && ring->offset - ring->extent->offset != ring->extent->size)
            lose(ring, "a CPU's data is cut short");
        ring->pages = cursor_slice(&ring->file, PT_MIN(ring->file.left, ring->instance->page_size));
        return ring->pages.left;
    }
    if (!ring->chunks_left && ring->file.left > WORD)
        lose(ring, "a CPU's data goes on after its last chunk");
    if (!ring->chunks_left && !ring->file.overrun)
        return false;
    ring->chunks_left--;
    const char *fault = unpack_chunk(ring);
    if (fault)
        lose(ring, fault);
    ring->pages =
        (struct cursor){(const uint8_t *)ring->chunk.data, ring->chunk.length, ring->file.swapped};
    return !fault;
}

/* Whether the entries fill the data exactly, and each event has at least the common fields. */
static bool entries_are_sound(struct cursor data, bool big_endian)
{
    while (data.left) {
        uint32_t header = cursor_u32(&data);
        uint32_t type = big_endian ? header >> TS_SHIFT : header & 31;
        uint64_t size = (uint64_t)type * WORD;
        if (type == KBUFFER_TYPE_PADDING) { /* which may reach past the end */
            size = cursor_u32(&(struct cursor){data.at, data.left, data.swapped});
            if (size > COMMIT_MASK || size % WORD)
                return false;
            size = PT_MIN(size, data.left);
        } else if (type > KBUFFER_TYPE_PADDING) {
            size = WORD;
        } else {
            if (!type)
                size = (cursor_u32(&data) - 1ULL) & ~(WORD - 1ULL);
            if (size < COMMON_SIZE)
                return false;
        }
        cursor_take(&data, size);
    }
    return !data.overrun;
}

static void add_records(struct ring *ring)
{
    const struct trace *trace = ring->trace;
    unsigned long long time;
    for (const uint8_t *at = kbuffer_read_event(ring->parser, &time); at;
         at = kbuffer_next_event(ring->parser, &time)) {
        if (trace->tsc_multiplier)
            time = (uint64_t)((__uint128_t)time * trace->tsc_multiplier >> trace->tsc_shift);
        uint16_t id = load_u16(at);
        uint32_t tid = load_u32(at + COMMON_PID);
        if (PT_UNLIKELY(ring->records.count == ring->records.capacity))
            ring->records.items = pt_grow(ring->records.items, &ring->records.capacity,
                                          ring->records.count + 1, sizeof(struct record));
        ring->records.items[ring->records.count++] = (struct record){
            time + trace->time_offset,
            ring->lost,
            (uint32_t)(at - (const uint8_t *)ring->bytes.data),
            (uint32_t)kbuffer_event_size(ring->parser),
            (int32_t)(trace->swapped ? __builtin_bswap32(tid) : tid),
            trace->swapped ? __builtin_bswap16(id) : id,
            ring->losing,
        };
        ring->losing = false;
        ring->lost = 0;
    }
}

/* A page is a time, the size of its data with flags, the data, and maybe a count of lost events. */
static void read_page(struct ring *ring, struct cursor page)
{
    struct kernel_abi abi = ring->trace->abi;
    struct cursor rest = page;
    cursor_u64(&rest);
    uint64_t commit = abi.long_size == 8 ? cursor_u64(&rest) : cursor_u32(&rest);
    struct cursor data = cursor_slice(&rest, commit & COMMIT_MASK);
    if (rest.overrun || !entries_are_sound(data, abi.big_endian)) {
        lose(ring, "a page of events is damaged or cut short");
        return;
    }
    size_t used = page.left - rest.left, records = ring->records.count;
    char *copy = pt_reserve(&ring->bytes, used + sizeof(uint64_t));
    memset(copy + used, 0, sizeof(uint64_t));
    memcpy(copy, page.at, used + PT_MIN(rest.left, sizeof(uint64_t)));
    kbuffer_load_subbuffer(ring->parser, copy);
    int missed = kbuffer_missed_events(ring->parser);
    ring->losing |= missed != 0;
    ring->lost += (uint64_t)PT_MAX(missed, 0);
    add_records(ring);
    if (ring->records.count > records)
        ring->bytes.length += used;
}

static void drop_used_records(struct ring *ring)
{
    size_t count = ring->records.count - ring->next;
    size_t start = count ? ring->records.items[ring->next].start : ring->bytes.length;
    ring->bytes.length -= start;
    if (count)
        memmove(ring->bytes.data, ring->bytes.data + start, ring->bytes.length);
    for (size_t i = 0; i < count; i++) {
        ring->records.items[i] = ring->records.items[ring->next + i];
        ring->records.items[i].start -= (uint32_t)start;
    }
    ring->records.count = count;
    ring->next = 0;
}

static bool fits_in_memory(struct ring *ring)
{
    size_t memory = ring->chunk.capacity + ring->bytes.capacity +
                    ring->records.capacity * sizeof(struct record);
    ring->trace->ring_memory += memory - ring->memory;
    ring->memory = memory;
    return ring->trace->ring_memory <= MAX_MEMORY;
}

void ring_refill(struct ring *ring)
{
    if (ring->records.count - ring->next > 2 &&
        ring->bytes.length - ring->records.items[ring->next].start > BATCH_BYTES / 2)
        return;
    drop_used_records(ring);
    while (!ring->ended && ring->records.count < BATCH_RECORDS &&
           (ring->bytes.length < BATCH_BYTES || ring->records.count <= 2)) {
        if (!fits_in_memory(ring)) {
            lose(ring, "the CPUs' chunks together need more than the limit of 1 GiB");
            ring->ended = true;
        } else if (!ring->pages.left) {
            ring->ended = !take_pages(ring);
        } else {
            size_t size = PT_MIN(ring->pages.left, ring->instance->page_size);
            read_page(ring, cursor_slice(&ring->pages, size));
        }
    }
}
