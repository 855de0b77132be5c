/* Checks and indexes a recording's stored places once, and decodes each when it is asked for. */
#include "symbols/stored/stored.h"

#include "base/cursor.h"
#include "base/text.h"

#include <stdlib.h>

struct stored_image {
    size_t number;
    uint8_t code_bits;
};

struct stored {
    uint64_t flags;
    PT_ARRAY(const pt_name *) strings; /* in these two, the first is NULL */
    PT_ARRAY(const struct unwind_rule *) rules;
    pt_map *images; /* path, device, inode and build id -> struct stored_image */
    pt_map *places; /* image number and address -> where its parts begin */
    pt_map *dumps;  /* image number -> struct cursor, over its functions */
    const uint8_t *end;
};

/* A number above `most` is a fault, as running out of bytes is. Zero after any fault. */
static uint64_t take_at_most(struct cursor *in, uint64_t most)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && !in->overrun; shift += 7) {
        uint8_t byte = cursor_u8(in);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80 && value <= most && !in->overrun)
            return value;
        if (byte < 0x80)
            break;
    }
    in->overrun = true;
    return 0;
}

static uint64_t take_number(struct cursor *in)
{
    return take_at_most(in, UINT64_MAX);
}

static pt_text take_counted(struct cursor *in, uint64_t most)
{
    struct cursor bytes = cursor_slice(in, take_at_most(in, most));
    return (pt_text){bytes.at ? (const char *)bytes.at : "", bytes.left};
}

static const pt_name *take_string(const struct stored *stored, struct cursor *in)
{
    return stored->strings.items[take_at_most(in, stored->strings.count - 1)];
}

static pt_source take_source(const struct stored *stored, struct cursor *in)
{
    const pt_name *file = take_string(stored, in);
    return (pt_source){file, (uint32_t)take_at_most(in, UINT32_MAX)};
}

static void take_place(const struct stored *stored, struct cursor *in, struct place *place)
{
    place->parts = (unsigned)take_at_most(in, ALL_PARTS);
    if (place->parts & PART_NAME) {
        place->symbol = take_string(stored, in);
        place->offset = take_number(in);
        place->library = take_string(stored, in);
    }
    if (place->parts & PART_RULE)
        place->rule = stored->rules.items[take_at_most(in, stored->rules.count - 1)];
    if (place->parts & PART_LINES) {
        place->line = take_source(stored, in);
        place->call_count = take_at_most(in, MAX_INLINE_DEPTH);
        for (size_t i = 0; i < place->call_count; i++) {
            place->calls[i].function = take_string(stored, in);
            place->calls[i].call_site = take_source(stored, in);
        }
    }
    if (place->parts & PART_VARIABLE)
        place->variable = take_string(stored, in);
}

static const struct unwind_rule *take_rule(struct cursor *in)
{
    struct unwind_rule head;
    memset(&head, 0, sizeof head);
    head.return_register = (uint8_t)take_at_most(in, UNWIND_REGISTERS - 1);
    uint64_t flags = take_number(in);
    head.outermost = flags & STORED_RULE_OUTERMOST;
    head.signal_frame = flags & STORED_RULE_SIGNAL_FRAME;
    head.step_count = (uint32_t)take_at_most(in, MAX_STORED_STEPS);
    pt_buffer rule = {0};
    pt_put(&rule, BYTES_OF(head));
    for (size_t i = 0; i < head.step_count; i++) {
        struct unwind_step step = {(uint32_t)take_at_most(in, STEP_SET_REGISTER)};
        step.a = (uint32_t)take_at_most(in, UINT32_MAX);
        step.b = (int64_t)take_number(in);
        pt_put(&rule, BYTES_OF(step));
    }
    const pt_name *pooled = pt_intern(pt_buffer_text(&rule));
    free(rule.data);
    return (const void *)pooled->data;
}

struct image_key {
    uint64_t words[IMAGE_KEY_WORDS];
};

static struct image_key key_of(const struct image *image)
{
    struct image_key key = {{(uintptr_t)image->path, image->device, image->inode}};
    memcpy(&key.words[3], image->build_id.bytes, image->build_id.length);
    return key;
}

static size_t take_image(struct stored *stored, struct cursor *in, size_t number)
{
    struct image image = {take_string(stored, in)};
    pt_text build_id = take_counted(in, PT_MAX_BUILD_ID);
    memcpy(image.build_id.bytes, build_id.data, build_id.length);
    image.build_id.length = (uint8_t)build_id.length;
    image.device = take_number(in);
    image.inode = take_number(in);
    struct image_key key = key_of(&image);
    struct stored_image *known = pt_map_insert(stored->images, key.words, NULL);
    known->number = known->number ? known->number : number;
    known->code_bits |= (uint8_t)take_at_most(in, 64);
    return known->number;
}

/* Images that the recording tells apart only by their time have one key, and so one number. */
static size_t *take_images(struct stored *stored, struct cursor *in, size_t count)
{
    size_t *numbers = pt_alloc(count + 1, sizeof *numbers);
    for (size_t number = 1; number <= count && !in->overrun; number++)
        numbers[number] = take_image(stored, in, number);
    return numbers;
}

/* All but its image. With no `file` it is only checked. */
static void take_function(const struct stored *stored, struct cursor *in, struct jit_file *file)
{
    struct jit_function function = {.time = take_number(in)};
    function.start = take_number(in);
    function.size = (uint32_t)take_at_most(in, UINT32_MAX);
    const pt_name *name = take_string(stored, in);
    function.line_count = (uint32_t)take_at_most(in, in->left);
    struct jit_line *lines = file && function.line_count
                                 ? arena_alloc(&file->memory, function.line_count * sizeof *lines)
                                 : NULL;
    for (size_t i = 0; i < function.line_count && !in->overrun; i++) {
        struct jit_line line = {(uint32_t)take_at_most(in, UINT32_MAX)};
        line.source = take_source(stored, in);
        if (lines)
            lines[i] = line;
    }
    function.lines = lines;
    function.name = name && name->length ? name->data : NULL; /* shared, as many may have it */
    if (file)
        jit_file_add(file, function, (pt_text){0});
}

static void index_functions(struct stored *stored, struct cursor *in, const size_t *numbers,
                            size_t image_count)
{
    for (size_t last = SIZE_MAX; in->left && !in->overrun;) {
        const uint8_t *start = in->at;
        size_t image = numbers[take_at_most(in, image_count)];
        take_function(stored, in, NULL);
        struct cursor *run = pt_map_insert(stored->dumps, PT_WORDS(image), NULL);
        run->at = image == last ? run->at : start;
        run->left = (size_t)(in->at - run->at);
        last = image;
    }
}

static void index_places(struct stored *stored, struct cursor *in)
{
    size_t image_count = take_at_most(in, MAX_STORED_PLACES);
    size_t *numbers = take_images(stored, in, image_count);
    struct place place;
    uint64_t address = 0;
    for (size_t left = take_at_most(in, MAX_STORED_PLACES); left && !in->overrun; left--) {
        size_t image = numbers[take_at_most(in, image_count)];
        address += take_number(in);
        *(const uint8_t **)pt_map_insert(stored->places, PT_WORDS(image, address), NULL) = in->at;
        take_place(stored, in, &place);
    }
    index_functions(stored, in, numbers, image_count);
    free(numbers);
}

struct stored *stored_open(const struct source *source)
{
    const pt_buffer *bytes = &source->stored_symbols;
    if (!bytes->length)
        return NULL;
    struct cursor in = {(const uint8_t *)bytes->data, bytes->length};
    struct stored *stored = pt_alloc(1, sizeof *stored);
    stored->images = pt_map_new(IMAGE_KEY_WORDS, sizeof(struct stored_image));
    stored->places = pt_map_new(2, sizeof(const uint8_t *));
    stored->dumps = pt_map_new(1, sizeof(struct cursor));
    stored->end = in.at + in.left;
    stored->flags = take_number(&in);
    *PT_PUSH(stored->strings) = NULL;
    for (size_t left = take_at_most(&in, MAX_STORED_PLACES); left && !in.overrun; left--)
        *PT_PUSH(stored->strings) = pt_intern(take_counted(&in, in.left));
    *PT_PUSH(stored->rules) = NULL;
    for (size_t left = take_at_most(&in, MAX_STORED_PLACES); left && !in.overrun; left--)
        *PT_PUSH(stored->rules) = take_rule(&in);
    index_places(stored, &in);
    if (!in.overrun)
        return stored;
    warning("the symbols embedded in %s are not used: they are malformed at offset %zu of their "
            "unpacked contents",
            source->input.name, (size_t)((const char *)in.at - bytes->data));
    stored_free(stored);
    return NULL;
}

void stored_free(struct stored *stored)
{
    if (!stored)
        return;
    free(stored->strings.items);
    free(stored->rules.items);
    pt_map_free(stored->images);
    pt_map_free(stored->places);
    pt_map_free(stored->dumps);
    free(stored);
}

static const struct stored_image *find_image(const struct stored *stored, const struct image *image)
{
    static const struct stored_image none = {0};
    if (!stored || !image)
        return stored ? &none : NULL;
    struct image_key key = key_of(image);
    return pt_map_find(stored->images, key.words);
}

bool stored_find(const struct stored *stored, const struct image *image, uint64_t address,
                 enum part part, struct place *place)
{
    const struct stored_image *known = find_image(stored, image);
    const uint8_t **start =
        known ? pt_map_find(stored->places, PT_WORDS(known->number, address)) : NULL;
    if (!start)
        return false;
    take_place(stored, &(struct cursor){*start, (size_t)(stored->end - *start)}, place);
    return place->parts & part;
}

bool stored_jitdump(const struct stored *stored, struct jit_file *file)
{
    const struct stored_image *known = find_image(stored, file->image);
    const struct cursor *run = known ? pt_map_find(stored->dumps, PT_WORDS(known->number)) : NULL;
    for (struct cursor in = run ? *run : (struct cursor){0}; in.left && !in.overrun;) {
        take_number(&in);
        take_function(stored, &in, file);
    }
    return run != NULL;
}

uint8_t stored_code_bits(const struct stored *stored, const struct image *image)
{
    const struct stored_image *known = find_image(stored, image);
    return known ? known->code_bits : 0;
}

bool stored_knows_kernel(const struct stored *stored)
{
    return stored && stored->flags & STORED_KERNEL_WAS_KNOWN;
}
