/* Encodes places. Strings, rules and images are each stored once, and numbered as first met. */
#include "symbols/stored/stored.h"

#include "base/varint.h"

#include <stdlib.h>

struct list {
    pt_map *numbers; /* an interned thing's address -> its number, from one */
    pt_buffer bytes;
};

struct storer {
    struct list strings, rules, images;
    pt_buffer places, functions;
    size_t place_count;
    uint64_t last_address;
};

static void put_counted(pt_buffer *out, pt_text bytes)
{
    put_varint(out, bytes.length);
    pt_put(out, bytes);
}

/* Zero for NULL. If `added`, the caller appends the thing to the list's bytes. */
static size_t number_in(struct list *list, const void *thing, bool *added)
{
    *added = false;
    if (!thing)
        return 0;
    size_t *number = pt_map_insert(list->numbers, PT_WORDS((uintptr_t)thing), added);
    if (*added)
        *number = pt_map_count(list->numbers);
    return *number;
}

static void put_string(struct storer *storer, pt_buffer *out, const pt_name *string)
{
    bool added;
    put_varint(out, number_in(&storer->strings, string, &added));
    if (added)
        put_counted(&storer->strings.bytes, pt_name_text(string));
}

static void put_rule(struct storer *storer, const struct unwind_rule *rule)
{
    bool added;
    put_varint(&storer->places, number_in(&storer->rules, rule, &added));
    if (!added)
        return;
    pt_buffer *out = &storer->rules.bytes;
    put_varint(out, rule->return_register);
    put_varint(out, (rule->outermost ? STORED_RULE_OUTERMOST : 0U) |
                        (rule->signal_frame ? STORED_RULE_SIGNAL_FRAME : 0U));
    put_varint(out, rule->step_count);
    for (size_t i = 0; i < rule->step_count; i++) {
        put_varint(out, rule->steps[i].operation);
        put_varint(out, rule->steps[i].a);
        put_varint(out, (uint64_t)rule->steps[i].b);
    }
}

static size_t number_of_image(struct storer *storer, const struct image *image)
{
    bool added;
    size_t number = number_in(&storer->images, image, &added);
    if (added) {
        pt_buffer *out = &storer->images.bytes;
        put_string(storer, out, image->path);
        put_counted(out, (pt_text){(const char *)image->build_id.bytes, image->build_id.length});
        put_varint(out, image->device);
        put_varint(out, image->inode);
        put_varint(out, image->code_bits);
    }
    return number;
}

static void put_source(struct storer *storer, pt_source source)
{
    put_string(storer, &storer->places, source.file);
    put_varint(&storer->places, source.line);
}

static void put_lines(struct storer *storer, const struct place *place)
{
    put_source(storer, place->line);
    put_varint(&storer->places, place->call_count);
    for (size_t i = 0; i < place->call_count; i++) {
        put_string(storer, &storer->places, place->calls[i].function);
        put_source(storer, place->calls[i].call_site);
    }
}

struct storer *storer_new(void)
{
    struct storer *storer = pt_alloc(1, sizeof *storer);
    storer->strings.numbers = pt_map_new(1, sizeof(size_t));
    storer->rules.numbers = pt_map_new(1, sizeof(size_t));
    storer->images.numbers = pt_map_new(1, sizeof(size_t));
    return storer;
}

void storer_add_image(struct storer *storer, const struct image *image)
{
    number_of_image(storer, image);
}

void storer_add(struct storer *storer, const struct image *image, uint64_t address,
                const struct place *place)
{
    unsigned parts = place->parts;
    if (parts & PART_RULE && place->rule && place->rule->step_count > MAX_STORED_STEPS)
        parts &= ~(unsigned)PART_RULE;
    if (!parts || storer->place_count++ >= MAX_STORED_PLACES)
        return;
    pt_buffer *out = &storer->places;
    put_varint(out, number_of_image(storer, image));
    put_varint(out, address - storer->last_address);
    storer->last_address = address;
    put_varint(out, parts);
    if (parts & PART_NAME) {
        put_string(storer, out, place->symbol);
        put_varint(out, place->offset);
        put_string(storer, out, place->library);
    }
    if (parts & PART_RULE)
        put_rule(storer, place->rule);
    if (parts & PART_LINES)
        put_lines(storer, place);
    if (parts & PART_VARIABLE)
        put_string(storer, out, place->variable);
}

void storer_add_function(struct storer *storer, const struct jit_function *function)
{
    pt_buffer *out = &storer->functions;
    put_varint(out, number_of_image(storer, function->dump));
    put_varint(out, function->time);
    put_varint(out, function->start);
    put_varint(out, function->size);
    put_string(storer, out, pt_name_of(function->name));
    put_varint(out, function->line_count);
    for (size_t i = 0; i < function->line_count; i++) {
        put_varint(out, function->lines[i].offset);
        put_string(storer, out, function->lines[i].source.file);
        put_varint(out, function->lines[i].source.line);
    }
}

static void finish_list(struct list *list, pt_buffer *out)
{
    put_varint(out, pt_map_count(list->numbers));
    pt_put(out, pt_buffer_text(&list->bytes));
    pt_map_free(list->numbers);
    free(list->bytes.data);
}

void storer_finish(struct storer *storer, bool kernel_was_known, pt_buffer *out)
{
    if (storer->place_count > MAX_STORED_PLACES)
        warning("only %d of %zu addresses keep their names, which is the limit", MAX_STORED_PLACES,
                storer->place_count);
    put_varint(out, kernel_was_known ? STORED_KERNEL_WAS_KNOWN : 0);
    finish_list(&storer->strings, out);
    finish_list(&storer->rules, out);
    finish_list(&storer->images, out);
    put_varint(out, PT_MIN(storer->place_count, MAX_STORED_PLACES));
    pt_put(out, pt_buffer_text(&storer->places));
    pt_put(out, pt_buffer_text(&storer->functions));
    free(storer->functions.data);
    free(storer->places.data);
    free(storer);
}
