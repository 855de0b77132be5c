/* Finds each frame's function once, and gives namesakes labels that differ. */
#include "functions.h"

#include <stdlib.h>

enum distinction { PARAMETERS, SOURCE_FILE, ADDRESS };

struct functions functions_new(pt_run *run)
{
    return (struct functions){run, pt_map_new(4, sizeof(struct function *)),
                              pt_map_new(3, sizeof(struct function *))};
}

void functions_release(struct functions *functions)
{
    for (size_t i = 0; i < pt_map_count(functions->by_place); i++)
        free(*(struct function **)pt_map_value_at(functions->by_place, i));
    pt_map_free(functions->by_place);
    pt_map_free(functions->by_name);
    free(functions->by_frame.items);
    free(functions->text.data);
}

const pt_name *file_name_of(const pt_name *path)
{
    const char *slash = path ? strrchr(path->data, '/') : NULL;
    return slash ? pt_name_of(slash + 1) : path ? path : pt_name_of("[unknown]");
}

static struct function *find_function(struct functions *functions, const pt_frame *frame)
{
    bool inlined = frame->flags & PT_FRAME_INLINE;
    uint64_t start = frame->symbol && !inlined ? frame->address - frame->offset : 0;
    uint64_t key[] = {(uintptr_t)frame->library, (uintptr_t)frame->symbol, inlined, start};
    struct function **known = pt_map_insert(functions->by_place, key, NULL);
    if (*known)
        return *known;
    struct function *function = *known = pt_alloc(1, sizeof *function);
    *function =
        (struct function){frame, frame->symbol ? frame->symbol : file_name_of(NULL),
                          file_name_of(frame->library), .start = start, .namesake = function};
    struct function **first = pt_map_insert(functions->by_name, key, NULL);
    if (!*first)
        *first = function;
    function->namesake = (*first)->namesake;
    return (*first)->namesake = function;
}

struct function *function_at(struct functions *functions, const pt_frame *frame)
{
    __auto_type known = &functions->by_frame;
    if (frame->index >= known->capacity)
        known->items =
            pt_grow(known->items, &known->capacity, (size_t)frame->index + 1, sizeof *known->items);
    if (!known->items[frame->index])
        known->items[frame->index] =
            find_function(functions, pt_frame_function(functions->run, frame));
    return known->items[frame->index];
}

/* NULL when that is not known of it. */
static const pt_name *label_by(struct functions *functions, const struct function *function,
                               enum distinction distinction)
{
    if (distinction == PARAMETERS)
        return pt_frame_signature(functions->run, function->frame);
    pt_buffer *text = &functions->text;
    text->length = 0;
    pt_put(text, pt_name_text(function->symbol));
    if (distinction == ADDRESS) {
        pt_put_string(text, " at 0x");
        pt_put_hex(text, function->start, 0, '0');
        return pt_intern(pt_buffer_text(text));
    }
    const pt_name *file = pt_frame_source(functions->run, function->frame).file;
    if (!file)
        return NULL;
    pt_put_format(text, " in %s", file_name_of(file)->data);
    return pt_intern(pt_buffer_text(text));
}

/* False if this does not tell them all apart. */
static bool label_namesakes(struct functions *functions, struct function *first,
                            enum distinction distinction)
{
    pt_map *taken = pt_map_new(1, 0);
    struct function *function = first;
    bool distinct;
    do {
        function->label = label_by(functions, function, distinction);
        pt_map_insert(taken, PT_WORDS((uintptr_t)function->label), &distinct);
        distinct &= function->label != NULL;
        function = function->namesake;
    } while (distinct && function != first);
    pt_map_free(taken);
    return distinct;
}

const pt_name *function_label(struct functions *functions, struct function *function)
{
    if (function->label)
        return function->label;
    if (function->frame->flags & PT_FRAME_INLINE) {
        functions->text.length = 0;
        pt_put_format(&functions->text, "%s (inlined)", function->symbol->data);
        return function->label = pt_intern(pt_buffer_text(&functions->text));
    }
    if (function->namesake == function)
        return function->symbol;
    if (!label_namesakes(functions, function, PARAMETERS) &&
        !label_namesakes(functions, function, SOURCE_FILE))
        label_namesakes(functions, function, ADDRESS);
    return function->label;
}
