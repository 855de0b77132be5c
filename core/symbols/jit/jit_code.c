/* A layout is an address space, in which the upper half of an offset is a function's index. */
#include "symbols/jit/jit_code.h"

#include <stdlib.h>

enum { MAX_FUNCTIONS = 1 << 24 };

struct jit_function *jit_file_add(struct jit_file *file, struct jit_function function, pt_text name)
{
    if (file->functions.count == MAX_FUNCTIONS)
        file->problem = "it lists more than 16 million functions";
    if (file->problem || !function.size || function.start + function.size < function.start)
        return NULL;
    if (name.length)
        function.name = memcpy(arena_alloc(&file->memory, name.length + 1), name.data, name.length);
    if (!function.name)
        return NULL;
    function.dump = file->image;
    function.order = (uint32_t)file->functions.count;
    struct jit_function *added = arena_alloc(&file->memory, sizeof *added);
    *added = function;
    return *PT_PUSH(file->functions) = added;
}

void jit_file_release(struct jit_file *file)
{
    free(file->functions.items);
    arena_release(&file->memory);
    pt_map_free(file->dump.by_index);
    pt_map_free(file->dump.announced);
}

static struct space *space_of_layout(struct jit_layout *layout)
{
    if (!layout->spaces)
        layout->spaces = spaces_new();
    return spaces_kernel(layout->spaces);
}

static void place_next(struct jit_layout *layout, const struct jit_file *file)
{
    const struct jit_function *function = file->functions.items[layout->placed];
    struct sideband map = {
        SIDEBAND_MAP, .name = pt_text_of(""),
        .map = {function->start, function->size, (uint64_t)layout->placed++ << 32}};
    space_map(space_of_layout(layout), &map);
}

bool jit_layout_advance(struct jit_layout *layout, const struct jit_file *file, uint64_t time)
{
    size_t before = layout->placed;
    while (layout->placed < file->functions.count &&
           file->functions.items[layout->placed]->time <= time)
        place_next(layout, file);
    return layout->placed > before;
}

void jit_layout_contest(struct jit_layout *layout, const struct jit_file *file)
{
    for (; layout->placed < file->functions.count; place_next(layout, file)) {
        struct jit_function *function = file->functions.items[layout->placed];
        for (uint64_t end = function->start + function->size; end > function->start;) {
            const struct mapping *below = space_find_below(space_of_layout(layout), end - 1);
            if (!below || below->end <= function->start)
                break;
            struct jit_function *other = file->functions.items[below->offset >> 32];
            if (other->contested || other->start != function->start ||
                (other->name != function->name && strcmp(other->name, function->name) != 0))
                other->contested = function->contested = true;
            end = below->start;
        }
    }
}

struct jit_function *jit_layout_find(const struct jit_layout *layout, const struct jit_file *file,
                                     uint64_t address)
{
    const struct mapping *mapping =
        layout->spaces ? space_find(spaces_kernel(layout->spaces), address) : NULL;
    return mapping ? file->functions.items[mapping->offset >> 32] : NULL;
}

pt_source jit_function_line(const struct jit_function *function, uint64_t address)
{
    size_t low = 0, high = function->line_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (function->lines[middle].offset <= address - function->start)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? function->lines[low - 1].source : (pt_source){0};
}
