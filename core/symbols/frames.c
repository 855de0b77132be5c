/*
 * A frame is an image and an offset into it, so it means the same in every process and at any later
 * time. That is what lets its name wait until it is shown.
 */
#include "symbols/state.h"

#include "base/hash.h"
#include "symbols/binary.h"

#include <stdlib.h>

enum { RECENT_FRAME_BITS = 14 };

struct recent_frame {
    uint64_t address, context;
    const pt_frame *frame;
};

static const pt_name *library_of(const struct image *image)
{
    if (!image)
        return NULL;
    return is_kernel_proper(image) ? pt_name_of(KERNEL_LIBRARY) : image->path;
}

struct frame *frame_in(struct symbols *symbols, struct image *image, enum realm realm,
                       uint64_t address)
{
    const struct jit_function *jit =
        image && image->anonymous ? jit_function_now(&symbols->jit, image, address) : NULL;
    uintptr_t home = jit ? (uintptr_t)jit : (uintptr_t)image;
    struct frame **known = pt_map_insert(symbols->frames, PT_WORDS(home | realm, address), NULL);
    if (*known)
        return *known;
    struct frame *frame = *known = arena_alloc(&symbols->frame_memory, sizeof *frame);
    frame->image = image;
    frame->jit = jit;
    frame->timed = jit != NULL;
    frame->public = (pt_frame){
        .address = address, .library = library_of(image), .index = symbols->frame_count++};
    if (realm == REALM_KERNEL)
        frame->public.flags = PT_FRAME_KERNEL;
    else if (image && image->anonymous && image->code.image)
        frame->public.flags = PT_FRAME_JIT;
    return frame;
}

static struct frame *kernel_frame(struct symbols *symbols, uint64_t address)
{
    const struct mapping *mapping = space_find(spaces_kernel(symbols->generated), address);
    bool generated = mapping && mapping->image->path->length;
    if (!generated)
        mapping = space_find(symbols->kernel_space, address);
    struct frame *frame = frame_in(symbols, mapping ? mapping->image : NULL, REALM_KERNEL, address);
    frame->generated = generated;
    return frame;
}

static struct frame *locate(struct symbols *symbols, const struct space *space, enum realm realm,
                            uint64_t address)
{
    if (realm == REALM_KERNEL)
        return kernel_frame(symbols, address);
    const struct mapping *mapping =
        space && realm == REALM_USER ? space_find(space, address) : NULL;
    if (!mapping)
        return frame_in(symbols, NULL, REALM_USER, address);
    return frame_in(symbols, mapping->image, realm, address - mapping->start + mapping->offset);
}

static enum realm guess_realm(const struct symbols *symbols, const struct space *space,
                              uint64_t address)
{
    if (address >> 63)
        return REALM_KERNEL;
    if (space && space_find(space, address))
        return REALM_USER;
    uint64_t floor = symbols->origin.source->kernel_floor;
    if (floor && address >= floor)
        return REALM_KERNEL;
    return space_find(symbols->kernel_space, address) ? REALM_KERNEL : REALM_USER;
}

const pt_frame *intern_frame(struct symbols *symbols, const struct space *space, enum realm realm,
                             uint64_t address)
{
    if (realm == REALM_UNSTATED)
        realm = guess_realm(symbols, space, address);
    uint64_t generation = realm == REALM_KERNEL ? kernel_generation(symbols)
                          : space               ? space_generation(space)
                                                : 0;
    uint64_t context = generation << 2 | realm;
    if (PT_UNLIKELY(!symbols->recent_frames))
        symbols->recent_frames = pt_alloc(1 << RECENT_FRAME_BITS, sizeof(struct recent_frame));
    struct recent_frame *recent =
        &symbols->recent_frames[hash_word(context << 32, address) >> (64 - RECENT_FRAME_BITS)];
    if (recent->address != address || recent->context != context || !recent->frame)
        *recent = (struct recent_frame){address, context,
                                        &locate(symbols, space, realm, address)->public};
    return recent->frame;
}

void check_kernel(struct symbols *symbols)
{
    if (symbols->kernel.checked)
        return;
    PT_ARRAY(uint64_t) seen = {0};
    for (size_t i = 0; i < pt_map_count(symbols->frames); i++) {
        const struct frame *frame = *(struct frame **)pt_map_value_at(symbols->frames, i);
        if (frame->image && is_kernel_proper(frame->image))
            *PT_PUSH(seen) = frame->public.address;
    }
    kernel_check(&symbols->kernel, seen.items, seen.count);
    free(seen.items);
}

struct binary *binary_of(struct symbols *symbols, struct image *image)
{
    if (!image->binary)
        image->binary = binary_load(&(struct search){&symbols->origin, symbols->symfs, image});
    return image->binary;
}

static bool take_stored_name(const struct symbols *symbols, struct frame *frame)
{
    struct place place;
    if (frame->timed || (!frame->image && !(frame->public.flags & PT_FRAME_KERNEL)) ||
        !stored_find(symbols->stored, frame->image, frame->public.address, PART_NAME, &place))
        return false;
    frame->public.symbol = place.symbol;
    frame->public.offset = place.offset;
    frame->public.library = place.library ? place.library : frame->public.library;
    return true;
}

static void name_jit_frame(struct symbols *symbols, struct frame *frame)
{
    if (!frame->jit)
        frame->jit = jit_function_ever(&symbols->jit, frame->image, frame->public.address);
    if (frame->jit) {
        frame->public.symbol = pt_name_of(frame->jit->name);
        frame->public.offset = frame->public.address - frame->jit->start;
    }
}

static void name_kernel_frame(struct symbols *symbols, struct frame *frame)
{
    struct image *image = frame->image;
    check_kernel(symbols);
    if (kernel_name(&symbols->kernel, image, &frame->public) || !image || is_kernel_proper(image))
        return;
    if (!image->binary)
        image->binary = module_load(&(struct search){&symbols->origin, symbols->symfs, image});
    module_name(image->binary, &frame->public);
}

static void name_frame(struct symbols *symbols, struct frame *frame)
{
    struct image *image = frame->image;
    if (image && frame->generated) {
        frame->public.symbol = image->path;
        frame->public.offset = frame->public.address - image->code.start;
    } else if (frame->public.flags & PT_FRAME_KERNEL) {
        name_kernel_frame(symbols, frame);
    } else if (frame->public.flags & PT_FRAME_JIT) {
        name_jit_frame(symbols, frame);
    } else if (image) {
        binary_name(binary_of(symbols, image), &frame->public);
    }
}

const pt_frame *look_up_frame(struct symbols *symbols, const pt_frame *frame)
{
    if (!frame_of(frame)->looked_up) {
        frame_of(frame)->looked_up = true;
        if (!take_stored_name(symbols, frame_of(frame)))
            name_frame(symbols, frame_of(frame));
        *symbols->unnamed_frames += !frame->symbol;
    }
    return frame;
}

const pt_frame *function_of(struct symbols *symbols, const pt_frame *frame)
{
    if (frame_of(frame)->function)
        return frame_of(frame)->function;
    look_up_frame(symbols, frame);
    const void *home =
        frame_of(frame)->image ? (const void *)frame_of(frame)->image : frame->library;
    bool placed = frame_of(frame)->image && frame->symbol && !(frame->flags & PT_FRAME_INLINE);
    uint64_t key[] = {(uintptr_t)home, frame->flags, (uintptr_t)frame->symbol,
                      placed ? frame->address - frame->offset : 0};
    const pt_frame **first = pt_map_insert(symbols->functions, key, NULL);
    if (!*first)
        *first = frame;
    return frame_of(frame)->function = *first;
}

const pt_frame *symbols_function(struct symbols *symbols, const pt_frame *frame)
{
    return function_of(symbols, frame);
}

const pt_frame *symbols_frame_at(struct symbols *symbols, const struct task *task, uint64_t address)
{
    const struct space *space = task ? task->space : NULL;
    return look_up_frame(symbols, intern_frame(symbols, space, REALM_UNSTATED, address));
}

/* The start stands in for an inode, so that equal names at two addresses are two images. */
void symbols_add_kernel_symbol(struct symbols *symbols, const struct sideband *change)
{
    struct sideband map = {.kind = SIDEBAND_MAP,
                           .name = change->symbol.removed ? pt_text_of("") : change->name,
                           .map = {.start = change->symbol.start,
                                   .length = change->symbol.length,
                                   .inode = change->symbol.start,
                                   .kernel = true}};
    space_map(spaces_kernel(symbols->generated), &map);
    symbols->kernel_symbol_changes++;
}
