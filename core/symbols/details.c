/* What only some frames are asked for, each found once: inlined calls, a source line, an unwind
 * rule. */
#include "symbols/state.h"

#include "symbols/binary.h"
#include "symbols/elf/demangle.h"

static struct frame_details *details_of(struct symbols *symbols, const pt_frame *frame)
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

static bool is_stored(const struct symbols *symbols, const pt_frame *frame, enum part part,
                      struct place *place)
{
    const struct image *image = frame_of(frame)->image;
    return image && !frame_of(frame)->timed &&
           stored_find(symbols->stored, image, frame->address, part, place);
}

static void find_rule(struct symbols *symbols, const pt_frame *frame, size_t register_count,
                      struct frame_details *details)
{
    struct place place;
    if (is_stored(symbols, frame, PART_RULE, &place)) {
        details->rule = place.rule;
        details->lacks_table = !place.rule;
        return;
    }
    struct binary *binary = binary_at(symbols, frame);
    details->rule = binary ? binary_unwind_rule(binary, frame->address, register_count) : NULL;
    details->lacks_table =
        !details->rule && binary &&
        ((binary->file.elf && !binary->lacks_code) || frame_of(frame)->image->anonymous);
}

/* Sets the place's inlined calls and, if `with_lines`, their sites. */
static void find_calls(struct symbols *symbols, const pt_frame *frame, bool with_lines,
                       struct place *place)
{
    if (is_stored(symbols, frame, PART_LINES, place))
        return;
    struct binary *binary = binary_at(symbols, frame);
    place->call_count =
        binary ? binary_inlined(binary, frame->address, with_lines, place->calls) : 0;
}

const struct unwind_rule *unwind_rule_of(struct symbols *symbols, const pt_frame *frame,
                                         size_t register_count)
{
    struct frame_details *details = details_of(symbols, frame);
    if (!details->has_rule)
        find_rule(symbols, frame, register_count, details);
    details->has_rule = true;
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
    struct place place;
    find_calls(symbols, frame, false, &place);
    size_t count = place.call_count;
    const pt_frame **levels = arena_alloc(&symbols->frame_memory, (count + 1) * sizeof *levels);
    levels[count] = count ? new_level(symbols, look_up_frame(symbols, frame), 0, NULL) : frame;
    for (size_t level = 1; level <= count; level++)
        levels[count - level] = new_level(symbols, frame, level, place.calls[level - 1].function);
    return details->expansion = (pt_frames){levels, count + 1};
}

/* Each level of an expansion but the innermost stands at its call of the next. */
static pt_source find_source(struct symbols *symbols, const pt_frame *frame,
                             const struct frame_details *details)
{
    struct place place;
    if (details->whole) {
        find_calls(symbols, frame, true, &place);
        if (details->level < place.call_count)
            return place.calls[details->level].call_site;
    }
    if (frame_of(frame)->jit)
        return jit_function_line(frame_of(frame)->jit, frame->address);
    if (is_stored(symbols, frame, PART_LINES, &place))
        return place.line;
    struct binary *binary = binary_at(symbols, frame);
    return binary ? binary_line(binary, frame->address) : (pt_source){0};
}

pt_source symbols_source(struct symbols *symbols, const pt_frame *frame)
{
    struct frame_details *details = details_of(symbols, frame);
    if (!details->has_source)
        details->source = find_source(symbols, frame, details);
    details->has_source = true;
    return details->source;
}

const pt_name *symbols_signature(struct symbols *symbols, const pt_frame *frame)
{
    struct binary *binary = frame->flags ? NULL : binary_at(symbols, frame);
    uint64_t address;
    if (!binary || !elf_file_address(&binary->file, frame->address, &address))
        return NULL;
    const struct symbol *symbol = table_find(&binary->symbols, address).symbol;
    return symbol ? name_with_parameters(symbol->name) : NULL;
}
