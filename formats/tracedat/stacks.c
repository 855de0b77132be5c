#include "tracedat/stacks.h"

#include <linux/perf_event.h>

/* The list ends at its stated depth, or at a word of all zeros or all ones. */
static void add_callers(struct chain *chain, const struct kind *kind, const pt_event *stack)
{
    size_t count = PT_MIN(pt_array_length(stack, kind->callers), MAX_CHAIN / 2 - 1);
    if (kind->depth && pt_int(stack, kind->depth) > 0)
        count = PT_MIN(count, pt_uint(stack, kind->depth));
    uint64_t ones = kind->callers->element_size == 8 ? UINT64_MAX : UINT32_MAX;
    chain->words[chain->count++] =
        (uint64_t)(kind->role == ROLE_USER_STACK ? PERF_CONTEXT_USER : PERF_CONTEXT_KERNEL);
    for (size_t i = 0; i < count; i++) {
        uint64_t address = (uint64_t)pt_array_at(stack, kind->callers, i) & ones;
        if (!address || address == ones)
            break;
        chain->words[chain->count++] = address;
    }
}

void join_stacks(const struct ring *ring, struct sample *sample, struct chain *chain)
{
    const struct record *owner = &ring->records.items[ring->next];
    size_t count = PT_MIN(ring->records.count - ring->next, LOOKAHEAD);
    unsigned context = context_of(ring, owner);
    enum role joined = ROLE_PLAIN;
    chain->count = 0;
    for (const struct record *record = owner + 1; record < owner + count; record++) {
        if (record->after_loss || record->tid != owner->tid || context_of(ring, record) < context)
            break;
        if (context_of(ring, record) > context)
            continue;
        const struct kind *kind = ring->trace->kinds[record->id];
        pt_event stack;
        if (!is_stack(kind) || kind->role <= joined || !ring_event(ring, record, &stack))
            break;
        joined = kind->role;
        add_callers(chain, kind, &stack);
        if (kind->process)
            sample->pid = (int32_t)pt_int(&stack, kind->process);
    }
    sample->chain = (struct words){(const uint8_t *)chain->words, chain->count};
}
