#include "results/names.h"

#include <ptrace/task.h>

#include <stdlib.h>

void names_release(struct names *names)
{
    for (size_t i = 0; i < PT_COUNT(names->of_frame); i++)
        free(names->of_frame[i].items);
    pt_map_free(names->of_address);
    free(names->scratch.data);
}

static const pt_name *symbol_name(struct names *names, uint64_t address)
{
    if (!names->of_address)
        names->of_address = pt_map_new(1, sizeof(const pt_name *));
    const pt_name **name = pt_map_insert(names->of_address, &address, NULL);
    if (!*name) {
        names->scratch.length = 0;
        pt_put_location(&names->scratch, names->namer.kernel_frame(names->namer.context, address));
        *name = pt_intern(pt_buffer_text(&names->scratch));
    }
    return *name;
}

static pt_value show_name(const pt_name *name)
{
    return name ? PT_TEXT(pt_name_text(name)) : PT_NONE;
}

pt_value names_show(struct names *names, pt_value value)
{
    switch (value.kind) {
    case PT_VALUE_NAME:
        return show_name(value.name);
    case PT_VALUE_SYMBOL:
        return show_name(symbol_name(names, value.bits));
    case PT_VALUE_TASK:
        return show_name(value.task ? value.task->comm : NULL);
    default:
        return value;
    }
}

static const char *annotation(const pt_frame *frame)
{
    if (frame->flags & PT_FRAME_INLINE)
        return "_[i]";
    if (frame->flags & PT_FRAME_KERNEL)
        return "_[k]";
    return frame->flags & PT_FRAME_JIT ? "_[j]" : "";
}

const pt_name *names_frame(struct names *names, const pt_frame *frame, bool annotate)
{
    __auto_type known = &names->of_frame[annotate];
    if (frame->index >= known->capacity)
        known->items =
            pt_grow(known->items, &known->capacity, (size_t)frame->index + 1, sizeof *known->items);
    const pt_name **name = &known->items[frame->index];
    if (!*name) {
        names->scratch.length = 0;
        pt_put_frame(&names->scratch, frame);
        pt_put_string(&names->scratch, annotate ? annotation(frame) : "");
        *name = pt_intern(pt_buffer_text(&names->scratch));
    }
    return *name;
}
