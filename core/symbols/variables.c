/*
 * Names the addresses of data. Most have no name, being on a heap or a stack, so these lookups make
 * no frames and count no misses.
 */
#include "symbols/state.h"

#include "base/intern.h"
#include "base/text.h"
#include "symbols/binary.h"

#include <inttypes.h>

/* How many mappings may lie between a file's code and its last variable. */
enum { MAX_DATA_MAPPINGS = 8 };

static const pt_name *with_offset(const pt_name *name, uint64_t offset)
{
    return offset ? pt_name_of(intern_format("%s+0x%" PRIx64, name->data, offset)) : name;
}

/* Without CONFIG_KALLSYMS_ALL, these are all that a kernel lists among its data. */
static bool marks_a_section(const char *name)
{
    return starts_with(name, "__start") || starts_with(name, "__stop") ||
           starts_with(name, "__end") || list_contains("_sdata|_edata|_data|_end", '|', name) ||
           (starts_with(name, "__") && (ends_with(name, "_start") || ends_with(name, "_begin") ||
                                        ends_with(name, "_end") || ends_with(name, "_stop")));
}

static const pt_name *kernel_variable(struct symbols *symbols, uint64_t address)
{
    const struct mapping *mapping = space_find(symbols->kernel_space, address);
    struct place place;
    if (stored_find(symbols->stored, mapping ? mapping->image : NULL, address, PART_VARIABLE,
                    &place))
        return place.variable;
    if (stored_knows_kernel(symbols->stored) && !symbols->kernel.given)
        return NULL;
    pt_frame frame = {.address = address};
    check_kernel(symbols);
    const struct symbol *symbol =
        kernel_name(&symbols->kernel, mapping ? mapping->image : NULL, &frame);
    if (!symbol || symbol->code || marks_a_section(frame.symbol->data))
        return NULL;
    return with_offset(frame.symbol, frame.offset);
}

/* Recordings seldom have the mappings of data, but a file's data follows its code. */
const struct mapping *code_below(const struct space *space, uint64_t address)
{
    for (int i = 0; i < MAX_DATA_MAPPINGS; i++) {
        const struct mapping *mapping = space_find_below(space, address);
        if (!mapping)
            break;
        const struct image *image = mapping->image;
        if (!image->anonymous && image->code.image && image->code.offset == mapping->offset)
            return mapping;
        address = mapping->start - 1;
    }
    return NULL;
}

static const pt_name *user_variable(struct symbols *symbols, const struct space *space,
                                    uint64_t address)
{
    const struct mapping *code = code_below(space, address);
    if (!code)
        return NULL;
    struct place place;
    if (stored_find(symbols->stored, code->image, address - code->start + code->offset,
                    PART_VARIABLE, &place))
        return place.variable;
    struct binary *binary = binary_of(symbols, code->image);
    for (size_t i = 0; i < binary->file.segments.count; i++) {
        const GElf_Phdr *segment = &binary->file.segments.items[i];
        if (!(segment->p_flags & PF_X) || segment->p_offset + segment->p_filesz <= code->offset)
            continue;
        uint64_t linked =
            address - code->start + code->offset - segment->p_offset + segment->p_vaddr;
        struct match match = table_find(&binary->symbols, linked);
        if (!match.symbol || match.symbol->open_ended)
            break;
        return with_offset(match.name, linked - match.symbol->start);
    }
    return NULL;
}

const pt_name *symbols_variable_at(struct symbols *symbols, const struct task *task,
                                   uint64_t address)
{
    if (!task)
        return kernel_variable(symbols, address);
    return task->space ? user_variable(symbols, task->space, address) : NULL;
}
