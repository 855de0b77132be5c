/* What only some frames are asked for, each found once: inlined calls, a source line, an unwind
 * rule. */
#include "symbols/state.h"

#include "symbols/binary.h"

struct frame_details *details_of(struct symbols *symbols, const pt_frame *frame)
{
    struct frame_details **details = &frame_of(frame)->details;
    if (!*details)
        *details = arena_alloc(&symbols->frame_memory, sizeof **details);
    return *details;
}

/* NULL for a frame that lies in no program or library. */
static struct binary *binary_at(struct symbols *symbols, const pt_frame *frame)
{
    struct image *image = frame_of(frame)->image;
    return image && !(frame->flags & PT_FRAME_KERNEL) ? binary_of(symbols, image) : NULL;
}

const struct unwind_rule *unwind_rule_of(struct symbols *symbols, const pt_frame *frame,
                                         size_t register_count)
{
    struct frame_details *details = details_of(symbols, frame);
    if (!details->has_rule) {
        struct binary *binary = binary_at(symbols, frame);
        details->rule = binary ? binary_unwind_rule(binary, frame->address, register_count) : NULL;
        details->lacks_table =
            !details->rule && binary && (binary->file.elf || frame_of(frame)->image->anonymous);
        details->has_rule = true;
    }
    return details->rule;
}

bool lacks_unwind_table(const pt_frame *frame)
{
    return frame_of(frame)->details->lacks_table;
}

/* `level` counts the inlined calls that lead to it: zero is the function that has the symbol. */
static const pt_frame *new_level(struct symbols *symbols, const pt_frame *whole, size_t level,
                                 const pt_name *function)
{
    struct frame *frame = arena_alloc(&symbols->frame_memory, sizeof *frame);
    *frame = (struct frame){.public = *whole, .image = frame_of(whole)->image, .looked_up = true};
    frame->public.index = symbols->frame_count++;
    if (level) {
        frame->public.flags |= PT_FRAME_INLINE;
        frame->public.symbol = function;
    }
    struct frame_details *details = details_of(symbols, &frame->public);
    details->whole = whole;
    details->level = (uint32_t)level;
    return &frame->public;
}

pt_frames expansion_of(struct symbols *symbols, const pt_frame *frame)
{
    struct frame_details *details = details_of(symbols, frame);
    if (details->expansion.count)
        return details->expansion;
    struct inlined_call calls[MAX_INLINE_DEPTH];
    struct binary *binary = binary_at(symbols, frame);
    size_t count = binary ? binary_inlined(binary, frame->address, false, calls) : 0;
    const pt_frame **levels = arena_alloc(&symbols->frame_memory, (count + 1) * sizeof *levels);
    levels[count] = count ? new_level(symbols, look_up_frame(symbols, frame), 0, NULL) : frame;
    for (size_t level = 1; level <= count; level++)
        levels[count - level] = new_level(symbols, frame, level, calls[level - 1].function);
    return details->expansion = (pt_frames){levels, count + 1};
}

/* Each level of an expansion but the innermost stands at its call of the next. */
static pt_source find_source(struct symbols *symbols, const pt_frame *frame,
                             const struct frame_details *details)
{
    struct binary *binary = binary_at(symbols, frame);
    struct inlined_call calls[MAX_INLINE_DEPTH];
    if (!binary)
        return (pt_source){0};
    if (details->whole && details->level < binary_inlined(binary, frame->address, true, calls))
        return calls[details->level].call_site;
    return binary_line(binary, frame->address);
}

pt_source symbols_source(struct symbols *symbols, const pt_frame *frame)
{
    struct frame_details *details = details_of(symbols, frame);
    if (!details->has_source)
        details->source = find_source(symbols, frame, details);
    details->has_source = true;
    return details->source;
}
