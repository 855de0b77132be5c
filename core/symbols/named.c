/* Frames and stacks that come with their names: from text, from another run, or from a handler. */
#include "symbols/state.h"

const pt_frame *symbols_named_frame(struct symbols *symbols, const pt_frame *like)
{
    uint64_t key[] = {(uintptr_t)like->symbol, (uintptr_t)like->library, like->address,
                      like->offset, like->flags};
    struct frame **known = pt_map_insert(symbols->named_frames, key, NULL);
    if (!*known) {
        *known = arena_alloc(&symbols->frame_memory, sizeof **known);
        **known = (struct frame){.public = *like, .looked_up = true};
        (*known)->public.index = symbols->frame_count++;
    }
    return &(*known)->public;
}

const pt_stack *symbols_stack_of(struct symbols *symbols, pt_frames frames)
{
    if (!frames.count)
        return NULL;
    return (const pt_stack *)pool_intern(&symbols->stacks, frames.items,
                                         frames.count * sizeof *frames.items, NULL);
}

const pt_frame *adopt_frame(struct symbols *symbols, struct given_frame *given)
{
    if (!given->adopted) {
        given->adopted = symbols_named_frame(symbols, &given->frame);
        *symbols->unnamed_frames += !given->frame.symbol;
    }
    return given->adopted;
}
