/*
 * Every answer comes by the way that a report would take, so what is stored is what would have been
 * shown, and what a recording already stores is carried over.
 */
#include "symbols/stored/harvest.h"

#include "symbols/binary.h"
#include "symbols/state.h"

#include <stdlib.h>

/* libdw inflates all of a file's DWARF at once, which takes some 30 ms for each packed MiB. */
enum { QUICK_TO_INFLATE = 256 << 10 };

struct harvest {
    struct symbols *symbols;
    pt_map *variables; /* image and offset -> const pt_name *, which may be NULL */
    pt_map *has_lines; /* image -> bool: whether its frames get their lines in any case */
    uint64_t kernel_start, kernel_reach; /* its static data and modules lie within reach */
    uint64_t kernel_generation;
};

struct harvest *harvest_new(struct symbols *symbols)
{
    struct harvest *harvest = pt_alloc(1, sizeof *harvest);
    *harvest = (struct harvest){symbols, pt_map_new(2, sizeof(const pt_name *)),
                                pt_map_new(1, sizeof(bool))};
    return harvest;
}

void harvest_free(struct harvest *harvest)
{
    pt_map_free(harvest->variables);
    pt_map_free(harvest->has_lines);
    free(harvest);
}

static void locate_kernel(struct harvest *harvest)
{
    static const uint64_t USUAL_START = 0xffffffff81000000, GIB = 1 << 30;
    const struct image *kernel = origin_kernel(&harvest->symbols->origin);
    harvest->kernel_start = kernel && kernel->code.offset ? kernel->code.offset : USUAL_START;
    harvest->kernel_reach = harvest->kernel_start >> 32 ? 2 * GIB : GIB / 16;
    harvest->kernel_generation = space_generation(harvest->symbols->kernel_space);
}

/* Most values are no address, or one on a heap, and those must cost neither time nor memory. */
void harvest_kernel_value(struct harvest *harvest, uint64_t value)
{
    struct symbols *symbols = harvest->symbols;
    if (value < UINT32_MAX / 4)
        return;
    if (PT_UNLIKELY(harvest->kernel_generation != space_generation(symbols->kernel_space)))
        locate_kernel(harvest);
    uint64_t start = harvest->kernel_start;
    if (PT_MAX(value, start) - PT_MIN(value, start) < harvest->kernel_reach ||
        (value >> 63 && space_find(symbols->kernel_space, value)))
        intern_frame(symbols, NULL, REALM_KERNEL, value);
}

static void harvest_extras(struct harvest *harvest, const pt_event *event,
                           const struct space *space)
{
    pt_branch branch;
    for (size_t i = 0; pt_event_branch(event, i, &branch); i++) {
        intern_frame(harvest->symbols, space, REALM_UNSTATED, branch.from);
        intern_frame(harvest->symbols, space, REALM_UNSTATED, branch.to);
    }
    uint64_t address;
    if (!pt_event_extra(event, PT_EXTRA_ADDR, &address))
        return;
    const struct mapping *mapping = space ? space_find(space, address) : NULL;
    if (!mapping)
        harvest_kernel_value(harvest, address);
    else if (mapping->image->code.image && !mapping->image->anonymous)
        intern_frame(harvest->symbols, space, REALM_USER, address);
}

void harvest_sample(struct harvest *harvest, const struct sample *sample)
{
    follow_jitdump(harvest->symbols, sample);
    if (sample->chain.count || sample->extras)
        symbols_functions(harvest->symbols, sample);
    sampled_frame(harvest->symbols, sample);
    if (sample->extras)
        harvest_extras(harvest, &sample->event, task_of(sample->event.task)->space);
}

void harvest_variable(struct harvest *harvest, const struct task *task, uint64_t address)
{
    const struct mapping *code = task->space ? code_below(task->space, address) : NULL;
    const pt_name *name = code ? symbols_variable_at(harvest->symbols, task, address) : NULL;
    if (name)
        *(const pt_name **)pt_map_insert(
            harvest->variables,
            PT_WORDS((uintptr_t)code->image, address - code->start + code->offset), NULL) = name;
}

static bool is_slow_to_open(const struct elf_file *file)
{
    uint64_t packed = 0;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_COMPRESSED)
            packed += header.sh_size;
    return packed > QUICK_TO_INFLATE;
}

static bool lines_are_quick(struct harvest *harvest, struct image *image)
{
    bool added, *quick = pt_map_insert(harvest->has_lines, PT_WORDS((uintptr_t)image), &added);
    if (added) {
        struct binary *binary = binary_of(harvest->symbols, image);
        bool apart = binary->file.elf && !elf_has_section(&binary->file, ".debug_info") &&
                     binary_find_debug(binary);
        *quick = !is_slow_to_open(apart ? &binary->debug : &binary->file);
    }
    return *quick;
}

static bool was_unwound(const struct frame *frame)
{
    return frame->details && frame->details->has_rule;
}

static void find_lines(struct symbols *symbols, const pt_frame *frame, struct place *place)
{
    pt_frames levels = expansion_of(symbols, frame);
    place->line = symbols_source(symbols, levels.items[0]);
    place->call_count = levels.count - 1;
    for (size_t i = 0; i < place->call_count; i++) {
        const pt_frame *const *caller = &levels.items[levels.count - 1 - i];
        place->calls[i] =
            (struct inlined_call){caller[-1]->symbol, symbols_source(symbols, *caller)};
    }
    place->parts |= place->line.file || place->call_count ? PART_LINES : 0;
}

/* What is unknown is left out, so that a reader who has more files may still find it. */
static void describe(struct harvest *harvest, const struct frame *frame, bool thorough,
                     struct place *place)
{
    struct symbols *symbols = harvest->symbols;
    const pt_frame *named = look_up_frame(symbols, &frame->public);
    place->parts = named->symbol ? PART_NAME : 0;
    place->symbol = named->symbol;
    place->offset = named->offset;
    place->library = named->library;
    if (named->flags & PT_FRAME_KERNEL) {
        place->variable = symbols_variable_at(symbols, NULL, named->address);
        place->parts |= place->variable ? PART_VARIABLE : 0;
        return;
    }
    if (was_unwound(frame) && (frame->details->rule || frame->details->lacks_table)) {
        place->rule = frame->details->rule;
        place->parts |= PART_RULE;
    }
    if (thorough || was_unwound(frame) || lines_are_quick(harvest, frame->image))
        find_lines(symbols, named, place);
}

static int by_place(const void *left, const void *right)
{
    const struct frame *a = *(struct frame *const *)left, *b = *(struct frame *const *)right;
    int order = strcmp(a->image ? a->image->path->data : "", b->image ? b->image->path->data : "");
    return order
               ? order
               : (a->public.address > b->public.address) - (a->public.address < b->public.address);
}

static struct frame *frame_number(const struct symbols *symbols, size_t index)
{
    return *(struct frame **)pt_map_value_at(symbols->frames, index);
}

/* --inline names a return address by the byte before it, which is part of the call. */
static void add_call_sites(struct symbols *symbols)
{
    for (size_t i = 0, count = pt_map_count(symbols->frames); i < count; i++) {
        const struct frame *frame = frame_number(symbols, i);
        if (frame->image && !frame->timed && !(frame->public.flags & PT_FRAME_KERNEL) &&
            !was_unwound(frame))
            frame_in(symbols, frame->image, REALM_USER, frame->public.address - 1);
    }
}

static void store_frames(struct harvest *harvest, bool thorough, struct storer *storer)
{
    PT_ARRAY(struct frame *) frames = {0};
    for (size_t i = 0; i < pt_map_count(harvest->symbols->frames); i++) {
        struct frame *frame = frame_number(harvest->symbols, i);
        if (!frame->generated && !frame->timed &&
            (frame->image || frame->public.flags & PT_FRAME_KERNEL))
            *PT_PUSH(frames) = frame;
    }
    if (frames.count)
        qsort((void *)frames.items, frames.count, sizeof *frames.items, by_place);
    struct place place;
    for (size_t i = 0; i < frames.count; i++) {
        describe(harvest, frames.items[i], thorough, &place);
        storer_add(storer, frames.items[i]->image, frames.items[i]->public.address, &place);
    }
    free((void *)frames.items);
}

static int by_dump_order(const void *left, const void *right)
{
    const struct jit_function *a = *(struct jit_function *const *)left,
                              *b = *(struct jit_function *const *)right;
    if (a->dump != b->dump)
        return (uintptr_t)a->dump < (uintptr_t)b->dump ? -1 : 1;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* A runtime reuses addresses, so the functions that were hit are stored with their times. */
static void store_jit_functions(const struct symbols *symbols, struct storer *storer)
{
    PT_ARRAY(const struct jit_function *) hit = {0};
    for (size_t i = 0; i < pt_map_count(symbols->frames); i++)
        if (frame_number(symbols, i)->timed)
            *PT_PUSH(hit) = frame_number(symbols, i)->jit;
    if (hit.count)
        qsort((void *)hit.items, hit.count, sizeof *hit.items, by_dump_order);
    for (size_t i = 0; i < hit.count; i++)
        if (!i || hit.items[i] != hit.items[i - 1])
            storer_add_function(storer, hit.items[i]);
    free((void *)hit.items);
}

static void store_variables(const struct harvest *harvest, struct storer *storer)
{
    struct place place = {PART_VARIABLE};
    for (size_t i = 0; i < pt_map_count(harvest->variables); i++) {
        const uint64_t *key = pt_map_key_at(harvest->variables, i);
        place.variable = *(const pt_name **)pt_map_value_at(harvest->variables, i);
        storer_add(storer, (const struct image *)(uintptr_t)key[0], key[1], &place);
    }
}

static void list_images(const struct symbols *symbols, struct storer *storer, struct crop *crop)
{
    const struct image *image;
    for (size_t i = 0; (image = spaces_image_at(symbols->origin.spaces, i)); i++) {
        if (image->code_bits)
            storer_add_image(storer, image);
        if (!image->binary || image->path->data[0] != '/')
            continue;
        pt_build_id id = image->build_id.length ? image->build_id : image->binary->file.build_id;
        if (id.length)
            *PT_PUSH(crop->binaries) = (pt_binary){image->path, id};
    }
}

void harvest_finish(struct harvest *harvest, struct crop *crop)
{
    struct symbols *symbols = harvest->symbols;
    struct storer *storer = storer_new();
    add_call_sites(symbols);
    store_frames(harvest, crop->thorough, storer);
    store_jit_functions(symbols, storer);
    store_variables(harvest, storer);
    list_images(symbols, storer, crop);
    bool kernel_known = stored_knows_kernel(symbols->stored) ||
                        (symbols->kernel.checked && !symbols->kernel.problem);
    storer_finish(storer, kernel_known, &crop->stored);
}
