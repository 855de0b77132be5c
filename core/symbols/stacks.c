/*
 * A stack is interned by its frames, and so is shared between processes. In front of that lies a
 * cache of fixed size, in which a chain that was seen lately costs one hash.
 */
#include "symbols/state.h"

#include "base/cursor.h"
#include "base/hash.h"

#include <linux/perf_event.h>

enum {
    RECENT_STACK_BITS = 15,
    /* Naming waits for this many stacks, whose addresses help to tell a wrong kernel table. */
    FEW_STACKS = 2048,
};

enum detail { BY_ADDRESS, BY_FUNCTION };

/* The chain itself is not kept: two that agree in all of this, by chance, are too rare to meet. */
struct recent_stack {
    uint64_t hash, context, ip;
    const pt_name *stack;
};

static enum realm realm_of_mode(uint8_t mode)
{
    switch (mode) {
    case PERF_RECORD_MISC_CPUMODE_UNKNOWN:
        return REALM_UNSTATED;
    case PERF_RECORD_MISC_KERNEL:
        return REALM_KERNEL;
    case PERF_RECORD_MISC_USER:
        return REALM_USER;
    default:
        return REALM_FOREIGN;
    }
}

static enum realm realm_of_marker(uint64_t marker)
{
    if (marker == (uint64_t)PERF_CONTEXT_KERNEL)
        return REALM_KERNEL;
    return marker == (uint64_t)PERF_CONTEXT_USER ? REALM_USER : REALM_FOREIGN;
}

static const struct space *space_of(const struct sample *sample)
{
    return task_of(sample->event.task)->space;
}

const pt_frame *sampled_frame(struct symbols *symbols, const struct sample *sample)
{
    if (sample->extras && sample->extras->frame_count)
        return adopt_frame(symbols, sample->extras->frames[0]);
    if (!(sample->event.type->has & PT_HAS_IP))
        return NULL;
    follow_jitdump(symbols, sample);
    return intern_frame(symbols, space_of(sample), realm_of_mode(sample->mode), sample->event.ip);
}

/* Until execve() returns, the registers and the stack are still those of the old program. */
const struct space *user_space(const struct sample *sample, uint64_t address)
{
    const struct task *task = task_of(sample->event.task);
    bool in_exec = task->space_before_exec && sample->mode == PERF_RECORD_MISC_KERNEL &&
                   !(task->space && space_find(task->space, address));
    return in_exec ? task->space_before_exec : task->space;
}

void push_frame(struct symbols *symbols, const pt_frame *frame, bool expand)
{
    pt_frames levels = expand ? expansion_of(symbols, frame) : (pt_frames){&frame, 1};
    __auto_type chain = &symbols->chain;
    if (PT_UNLIKELY(chain->count + levels.count > chain->capacity))
        chain->items =
            pt_grow(chain->items, &chain->capacity, chain->count + levels.count, sizeof frame);
    for (size_t i = 0; i < levels.count; i++)
        chain->items[chain->count++] = levels.items[i];
}

/* Returns whether any of the chain was the user's. */
static bool push_recorded_frames(struct symbols *symbols, const struct sample *sample)
{
    const struct space *space = space_of(sample);
    enum realm realm = REALM_UNSTATED;
    size_t user_frames = 0;
    for (size_t i = 0; i < sample->chain.count; i++) {
        uint64_t word = load_u64(sample->chain.data + i * sizeof word);
        if (word >= (uint64_t)PERF_CONTEXT_MAX) {
            realm = realm_of_marker(word);
            continue;
        }
        bool expand = realm == REALM_USER && symbols->inlining == INLINE_ALWAYS;
        if (realm == REALM_USER && !user_frames++)
            space = user_space(sample, word);
        else if (expand && word)
            word--; /* what was inlined at the call, not after it */
        push_frame(symbols, intern_frame(symbols, space, realm, word), expand);
    }
    return user_frames > 0;
}

static bool has_many_stacks(const struct symbols *symbols)
{
    return symbols->stacks.by_hash && pt_map_count(symbols->stacks.by_hash) > FEW_STACKS;
}

static bool has_stack_copy(const struct sample *sample)
{
    return sample->extras && sample->extras->user_stack.data;
}

static const pt_name *intern_stack(struct symbols *symbols, const struct sample *sample,
                                   enum detail detail)
{
    __auto_type chain = &symbols->chain;
    chain->count = 0;
    for (size_t i = 0; sample->extras && i < sample->extras->frame_count; i++)
        push_frame(symbols, adopt_frame(symbols, sample->extras->frames[i]), false);
    if (!push_recorded_frames(symbols, sample) && has_stack_copy(sample))
        push_unwound_frames(symbols, sample);
    if (!chain->count) {
        const pt_frame *frame = sampled_frame(symbols, sample);
        if (!frame)
            return NULL;
        push_frame(symbols, frame, symbols->inlining == INLINE_ALWAYS);
    }
    if (detail == BY_FUNCTION && has_many_stacks(symbols))
        for (size_t i = 0; i < chain->count; i++)
            chain->items[i] = function_of(symbols, chain->items[i]);
    return pool_intern(&symbols->stacks, chain->items, chain->count * sizeof *chain->items, NULL);
}

static const pt_name *recall_stack(struct symbols *symbols, const struct sample *sample,
                                   enum detail detail)
{
    const struct space *space = space_of(sample);
    uint64_t ip = sample->event.ip, has_ip = sample->event.type->has & PT_HAS_IP;
    uint64_t manner = (has_ip | detail) << 8 | sample->mode;
    uint64_t context = hash_word(kernel_generation(symbols) << 16 | manner, 0) +
                       (space ? space_generation(space) : 0);
    uint64_t hash = hash_word(context, ip);
    if (sample->chain.count)
        hash ^= hash_bytes(sample->chain.data, sample->chain.count * sizeof(uint64_t), 0);
    if (PT_UNLIKELY(!symbols->recent_stacks))
        symbols->recent_stacks = pt_alloc(1 << RECENT_STACK_BITS, sizeof(struct recent_stack));
    struct recent_stack *recent = &symbols->recent_stacks[hash >> (64 - RECENT_STACK_BITS)];
    if (recent->hash != hash || recent->context != context || recent->ip != ip)
        *recent = (struct recent_stack){hash, context, ip, intern_stack(symbols, sample, detail)};
    return recent->stack;
}

static const pt_stack *take_stack(struct symbols *symbols, const struct sample *sample,
                                  enum detail detail)
{
    if (sample->stack)
        return sample->stack;
    follow_jitdump(symbols, sample);
    bool chain_tells_all =
        !has_stack_copy(sample) && !(sample->extras && sample->extras->frame_count);
    const pt_name *stack = !chain_tells_all ? intern_stack(symbols, sample, detail)
                                            : recall_stack(symbols, sample, detail);
    if (stack)
        ((struct stack_use *)pool_extra(&symbols->stacks, stack))->samples++;
    return (const pt_stack *)stack;
}

const pt_stack *symbols_stack(struct symbols *symbols, const struct sample *sample)
{
    return take_stack(symbols, sample, BY_ADDRESS);
}

const pt_stack *symbols_functions(struct symbols *symbols, const struct sample *sample)
{
    return take_stack(symbols, sample, BY_FUNCTION);
}

const pt_stack *symbols_site(struct symbols *symbols, const struct sample *sample)
{
    const pt_frame *frame = sampled_frame(symbols, sample);
    if (frame && has_many_stacks(symbols))
        frame = function_of(symbols, frame);
    return symbols_stack_of(symbols, (pt_frames){&frame, frame != NULL});
}

const pt_frame *symbols_sample_frame(struct symbols *symbols, const struct sample *sample)
{
    const pt_frame *frame = sampled_frame(symbols, sample);
    return frame ? look_up_frame(symbols, frame) : NULL;
}

pt_frames symbols_frames(struct symbols *symbols, const pt_stack *stack)
{
    if (!stack)
        return (pt_frames){0};
    const pt_name *pooled = (const pt_name *)stack;
    struct stack_use *use = pool_extra(&symbols->stacks, pooled);
    pt_frames frames = frames_in(pooled);
    for (size_t i = 0; !use->looked_up && i < frames.count; i++)
        look_up_frame(symbols, frames.items[i]);
    use->looked_up = true;
    return frames;
}

pt_frames symbols_kernel_frames(struct symbols *symbols, const pt_stack *stack)
{
    pt_frames frames = stack ? frames_in((const pt_name *)stack) : (pt_frames){0};
    size_t count = 0;
    while (count < frames.count && frames.items[count]->flags & PT_FRAME_KERNEL)
        look_up_frame(symbols, frames.items[count++]);
    return (pt_frames){frames.items, count};
}
