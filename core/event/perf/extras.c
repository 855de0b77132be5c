/* The less usual parts of a sample, in the order in which the kernel writes them. */
#include "event/perf/decode.h"

struct parts {
    const struct perf_event_attr *attr;
    struct cursor *rest;
    struct sample_extras *extras;
};

static bool has(const struct parts *parts, uint64_t part)
{
    return parts->attr->sample_type & part;
}

static void set_extra(struct sample_extras *extras, pt_extra which, uint64_t value)
{
    extras->present |= 1U << which;
    extras->values[which] = value;
}

static void read_word(const struct parts *parts, uint64_t part, pt_extra which)
{
    if (has(parts, part))
        set_extra(parts->extras, which, cursor_u64(parts->rest));
}

static uint64_t count_bits(uint64_t bits)
{
    return (uint64_t)__builtin_popcountll(bits);
}

static void read_counters(const struct parts *parts)
{
    uint64_t format = parts->attr->read_format;
    const uint8_t *start = parts->rest->at;
    uint64_t count = format & PERF_FORMAT_GROUP ? cursor_u64(parts->rest) : 1;
    decode_words(parts->rest, counter_time_words(format));
    cursor_take_array(parts->rest, count, counter_words(format) * sizeof(uint64_t));
    parts->extras->counters =
        (struct words){start, (size_t)(parts->rest->at - start) / sizeof(uint64_t)};
}

static void read_branches(const struct parts *parts)
{
    uint64_t count = cursor_u64(parts->rest);
    if (parts->attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
        cursor_u64(parts->rest);
    const uint8_t *data = cursor_take_array(parts->rest, count, sizeof(pt_branch));
    parts->extras->branches = (struct words){data, data ? count * 3 : 0};
    if (parts->attr->branch_sample_type & BRANCH_SAMPLE_COUNTERS)
        decode_words(parts->rest, count);
}

/* The counts and sizes of the vector and predicate registers, and then their words. */
static void skip_simd_registers(struct cursor *rest)
{
    uint64_t vectors = cursor_u16(rest), vector_words = cursor_u16(rest);
    uint64_t predicates = cursor_u16(rest), predicate_words = cursor_u16(rest);
    decode_words(rest, vectors * vector_words + predicates * predicate_words);
}

static void read_registers(const struct parts *parts, pt_register_set set, uint64_t mask)
{
    uint64_t abi = cursor_u64(parts->rest);
    if (abi == PERF_SAMPLE_REGS_ABI_NONE)
        return;
    const uint8_t *values = decode_words(parts->rest, count_bits(mask)).data;
    parts->extras->registers[set] = (struct registers){values ? mask : 0, values};
    if (set == PT_REGISTERS_USER)
        set_extra(parts->extras, PT_EXTRA_USER_ABI, abi & ~(uint64_t)REGS_ABI_SIMD);
    if (abi & REGS_ABI_SIMD)
        skip_simd_registers(parts->rest);
}

static void read_user_stack(const struct parts *parts)
{
    uint64_t size = cursor_u64(parts->rest);
    if (!size)
        return;
    const char *bytes = (const char *)cursor_take(parts->rest, size);
    uint64_t filled = cursor_u64(parts->rest);
    if (bytes)
        parts->extras->user_stack = (pt_text){bytes, PT_MIN(filled, size)};
}

static void read_weight(const struct parts *parts)
{
    uint64_t weight = cursor_u64(parts->rest);
    if (has(parts, PERF_SAMPLE_WEIGHT_STRUCT)) {
        set_extra(parts->extras, PT_EXTRA_INSTRUCTION_LATENCY, (uint16_t)(weight >> 32));
        weight = (uint32_t)weight;
    }
    set_extra(parts->extras, PT_EXTRA_WEIGHT, weight);
}

static void read_fixed(const struct layout *layout, const uint8_t *record,
                       struct sample_extras *extras)
{
    if (layout->addr)
        set_extra(extras, PT_EXTRA_ADDR, load_u64(record + layout->addr));
    if (layout->id)
        set_extra(extras, PT_EXTRA_ID, load_u64(record + layout->id));
    if (layout->stream_id)
        set_extra(extras, PT_EXTRA_STREAM_ID, load_u64(record + layout->stream_id));
}

/*
 * `perf record --off-cpu` adds its totals at the end, at made-up times. Since 6.16 a sample's task,
 * duration and stack are in its payload.
 */
static void read_off_cpu(struct sample *sample, struct sample_extras *extras, struct cursor *rest)
{
    pt_event *event = &sample->event;
    if (event->time >> 32 == UINT32_MAX)
        event->time = 0;
    if (!event->payload_size)
        return;
    struct cursor payload = {event->payload, event->payload_size};
    sample->pid = (int32_t)cursor_u32(&payload);
    sample->tid = (int32_t)cursor_u32(&payload);
    event->period = cursor_u64(&payload);
    sample->chain = decode_words(&payload, cursor_u64(&payload));
    sample->mode = PERF_RECORD_MISC_USER;
    event->ip = sample->chain.count > 1 ? load_u64(sample->chain.data + sizeof(uint64_t)) : 0;
    set_extra(extras, PT_EXTRA_CGROUP_ID, cursor_u64(&payload));
    rest->overrun |= payload.overrun;
}

void decode_extras(const struct layout *layout, const uint8_t *record, struct cursor *rest,
                   struct sample *sample, struct sample_extras *extras)
{
    const struct parts parts = {&layout->attr, rest, extras};
    *extras = (struct sample_extras){0};
    sample->extras = extras;
    read_fixed(layout, record, extras);
    if (has(&parts, PERF_SAMPLE_READ))
        read_counters(&parts);
    decode_chain_and_payload(layout, rest, sample);
    if (has(&parts, PERF_SAMPLE_BRANCH_STACK))
        read_branches(&parts);
    if (has(&parts, PERF_SAMPLE_REGS_USER))
        read_registers(&parts, PT_REGISTERS_USER, layout->attr.sample_regs_user);
    if (has(&parts, PERF_SAMPLE_STACK_USER))
        read_user_stack(&parts);
    if (has(&parts, PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT))
        read_weight(&parts);
    read_word(&parts, PERF_SAMPLE_DATA_SRC, PT_EXTRA_DATA_SRC);
    read_word(&parts, PERF_SAMPLE_TRANSACTION, PT_EXTRA_TRANSACTION);
    if (has(&parts, PERF_SAMPLE_REGS_INTR))
        read_registers(&parts, PT_REGISTERS_INTERRUPT, layout->attr.sample_regs_intr);
    read_word(&parts, PERF_SAMPLE_PHYS_ADDR, PT_EXTRA_PHYS_ADDR);
    read_word(&parts, PERF_SAMPLE_CGROUP, PT_EXTRA_CGROUP_ID);
    read_word(&parts, PERF_SAMPLE_DATA_PAGE_SIZE, PT_EXTRA_DATA_PAGE_SIZE);
    read_word(&parts, PERF_SAMPLE_CODE_PAGE_SIZE, PT_EXTRA_CODE_PAGE_SIZE);
    if (has(&parts, PERF_SAMPLE_AUX))
        cursor_take(rest, cursor_u64(rest));
    if (layout->off_cpu)
        read_off_cpu(sample, extras, rest);
}
