#include "perfdata/swap.h"

#include <byteswap.h>

/* Swaps as it goes, and does nothing past the end: the decoder will find that damage. */
struct swapper {
    uint8_t *at;
    size_t left;
};

static uint8_t *skip(struct swapper *swapper, uint64_t size)
{
    uint8_t *start = size <= swapper->left ? swapper->at : NULL;
    size = PT_MIN(size, swapper->left);
    swapper->at += size;
    swapper->left -= size;
    return start;
}

/* Returns the number. */
static uint64_t swap_number(struct swapper *swapper, uint32_t size)
{
    uint8_t *bytes = skip(swapper, size);
    for (size_t i = 0; bytes && i < size / 2; i++) {
        uint8_t other = bytes[size - 1 - i];
        bytes[size - 1 - i] = bytes[i];
        bytes[i] = other;
    }
    return bytes ? (uint64_t)pt_load_int(bytes, size, false, false) : 0;
}

/* `sizes` has a digit for each number. */
static void swap_numbers(struct swapper *swapper, const char *sizes)
{
    for (; *sizes; sizes++)
        swap_number(swapper, (uint32_t)(*sizes - '0'));
}

static void swap_words(struct swapper *swapper, uint64_t count)
{
    for (; count && swapper->left; count--)
        swap_number(swapper, 8);
}

/*
 * Bit fields fill a word from its other end. `widths` has each one's, and the rest are single bits.
 */
static void swap_bit_fields(struct swapper *swapper, const char *widths)
{
    uint8_t *at = swapper->left >= 8 ? swapper->at : NULL;
    uint64_t theirs = swap_number(swapper, 8), ours = 0;
    for (unsigned low = 0, width; at && low < 64; low += width) {
        width = *widths ? (unsigned)*widths++ : 1;
        unsigned high = 64 - low - width;
        bool little = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
        ours |= (theirs >> (little ? high : low) & ((UINT64_C(1) << width) - 1))
                << (little ? low : high);
    }
    if (at)
        memcpy(at, &ours, sizeof ours);
}

struct perf_event_header swapped_header(struct perf_event_header header)
{
    return (struct perf_event_header){bswap_32(header.type), bswap_16(header.misc),
                                      bswap_16(header.size)};
}

void swap_attr(struct perf_event_attr *attr)
{
    struct swapper swapper = {(uint8_t *)attr, sizeof *attr};
    swap_numbers(&swapper, "448888");
    swap_bit_fields(&swapper, "\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1\2"); /* up to precise_ip */
    swap_numbers(&swapper, "44888844842244");
}

static void swap_part(struct swapper *swapper, const struct layout *layout, uint64_t part,
                      const char *sizes)
{
    if (layout->attr.sample_type & part)
        swap_numbers(swapper, sizes);
}

static void swap_counters(struct swapper *swapper, uint64_t format)
{
    uint64_t count = format & PERF_FORMAT_GROUP ? swap_number(swapper, 8) : 1;
    swap_words(swapper,
               counter_time_words(format) + PT_MIN(count, UINT16_MAX) * counter_words(format));
}

static void swap_branches(struct swapper *swapper, uint64_t kinds)
{
    uint64_t count = swap_number(swapper, 8);
    swap_words(swapper, kinds & PERF_SAMPLE_BRANCH_HW_INDEX ? 1 : 0);
    for (uint64_t i = 0; i < count && swapper->left; i++) {
        swap_words(swapper, 2);
        swap_bit_fields(swapper, "\1\1\1\1\20\4\2\4\3");
    }
    swap_words(swapper, kinds & BRANCH_SAMPLE_COUNTERS ? count : 0);
}

/*
 * All that follows the user's stack is whole words, but for hardware trace data, which is not read.
 */
static void swap_sample(struct swapper *swapper, const struct layout *layout)
{
    const struct perf_event_attr *attr = &layout->attr;
    for (size_t offset = RECORD_HEADER_SIZE; offset < layout->fixed_size; offset += 8)
        swap_numbers(swapper, offset == layout->tid || offset == layout->cpu ? "44" : "8");
    if (attr->sample_type & PERF_SAMPLE_READ)
        swap_counters(swapper, attr->read_format);
    if (layout->has_chain)
        swap_words(swapper, swap_number(swapper, 8));
    if (layout->has_payload)
        skip(swapper, swap_number(swapper, 4));
    if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
        swap_branches(swapper, attr->branch_sample_type);
    if ((attr->sample_type & PERF_SAMPLE_REGS_USER) && swap_number(swapper, 8))
        swap_words(swapper, (uint64_t)__builtin_popcountll(attr->sample_regs_user));
    if (attr->sample_type & PERF_SAMPLE_STACK_USER)
        skip(swapper, swap_number(swapper, 8));
    swap_words(swapper, UINT64_MAX);
}

static void swap_body(struct swapper *swapper, struct perf_event_header header)
{
    static const char *const sizes[] = {
        [PERF_RECORD_MMAP] = "44888",     [PERF_RECORD_MMAP2] = "44888",
        [PERF_RECORD_COMM] = "44",        [PERF_RECORD_FORK] = "44448",
        [PERF_RECORD_EXIT] = "44448",     [PERF_RECORD_LOST] = "88",
        [PERF_RECORD_LOST_SAMPLES] = "8", [PERF_RECORD_KSYMBOL] = "8422",
        [PERF_RECORD_CGROUP] = "8",       [RECORD_DEFERRED_CALLCHAIN] = "8",
    };
    if (header.type < PT_COUNT(sizes) && sizes[header.type])
        swap_numbers(swapper, sizes[header.type]);
    if (header.type == PERF_RECORD_MMAP2 && !(header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID))
        swap_numbers(swapper, "4488");
    if (header.type == RECORD_DEFERRED_CALLCHAIN)
        swap_words(swapper, swap_number(swapper, 8));
}

static void swap_trailer(struct swapper *swapper, const struct layout *layout)
{
    if (!layout->trailer_size || !skip(swapper, swapper->left - layout->trailer_size))
        return;
    swap_part(swapper, layout, PERF_SAMPLE_TID, "44");
    while (swapper->left)
        swap_numbers(swapper, swapper->left == layout->trailer_cpu ? "44" : "8");
}

/* `id_offset` is where the record's id lies, or zero. */
static const struct layout *layout_at(const struct layouts *layouts, const uint8_t *record,
                                      size_t size, size_t id_offset)
{
    bool has_id =
        layouts->all.count > 1 && id_offset >= RECORD_HEADER_SIZE && id_offset <= size - 8;
    const struct layout *found =
        has_id ? layout_by_id(layouts, bswap_64(load_u64(record + id_offset))) : NULL;
    return found ? found : layouts->all.items[0];
}

void swap_records(uint8_t *records, size_t size, const struct layouts *layouts)
{
    for (size_t at = 0; layouts->all.count && at < size; at += record_header(records + at).size) {
        struct perf_event_header header = record_header(records + at);
        struct swapper swapper = {records + at + RECORD_HEADER_SIZE,
                                  header.size - (size_t)RECORD_HEADER_SIZE};
        const struct layout *first = layouts->all.items[0];
        if (header.type == PERF_RECORD_SAMPLE) {
            swap_sample(&swapper, layout_at(layouts, records + at, header.size, first->id));
        } else if (header.type < RECORD_FIRST_OF_TOOL) {
            const struct layout *layout = layout_at(layouts, records + at, header.size,
                                                    (size_t)header.size - first->trailer_id);
            swap_body(&swapper, header);
            swap_trailer(&swapper, layout);
        }
    }
}
