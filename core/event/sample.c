/* What an event carries besides its fields. */
#include "event/sample.h"

#include "event/catalog.h"

/* enum trace_flag_type in the kernel. */
enum { TRACE_FLAG_HARDIRQ = 0x08, TRACE_FLAG_SOFTIRQ = 0x10, TRACE_FLAG_NMI = 0x40 };

pt_context pt_event_context(const pt_event *event)
{
    const pt_field *field = event_type_of(event->type)->common_flags;
    if (!field)
        return PT_IN_UNKNOWN;
    uint64_t flags = pt_uint(event, field);
    if (flags & (TRACE_FLAG_HARDIRQ | TRACE_FLAG_NMI))
        return PT_IN_HARDIRQ;
    return flags & TRACE_FLAG_SOFTIRQ ? PT_IN_SOFTIRQ : PT_IN_TASK;
}

bool pt_event_extra(const pt_event *event, pt_extra which, uint64_t *value)
{
    const struct sample_extras *extras = sample_of(event)->extras;
    if (!extras || which >= PT_EXTRA_COUNT || !(extras->present >> which & 1))
        return false;
    *value = extras->values[which];
    return true;
}

bool pt_event_branch(const pt_event *event, size_t index, pt_branch *branch)
{
    const struct sample_extras *extras = sample_of(event)->extras;
    if (!extras || index >= extras->branches.count / 3)
        return false;
    memcpy(branch, extras->branches.data + index * sizeof *branch, sizeof *branch);
    return true;
}

bool pt_event_register(const pt_event *event, pt_register_set set, unsigned number, uint64_t *value)
{
    const struct sample_extras *extras = sample_of(event)->extras;
    if (!extras || number >= 64 || !(extras->registers[set].mask >> number & 1))
        return false;
    uint64_t lower = extras->registers[set].mask & ((UINT64_C(1) << number) - 1);
    *value = load_u64(extras->registers[set].values + 8 * __builtin_popcountll(lower));
    return true;
}
