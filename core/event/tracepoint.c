/* The set of one kernel's formats. Adding one costs a copy; parsing waits until it is needed. */
#include "event/tracepoint.h"

#include "base/text.h"
#include "event/format.h"
#include "event/print/printer.h"

#include <stdlib.h>

enum { MAX_FORMAT_SIZE = 1 << 20, MAX_NAME = 512 };

struct tracepoints {
    struct kernel_abi abi;
    struct arena arena;
    pt_map *by_id;   /* to struct tracepoint * */
    pt_map *strings; /* from an address to a pt_text */
};

struct tracepoints *tracepoints_new(struct kernel_abi abi)
{
    struct tracepoints *set = pt_alloc(1, sizeof *set);
    set->abi = abi;
    set->by_id = pt_map_new(1, sizeof(struct tracepoint *));
    set->strings = pt_map_new(1, sizeof(pt_text));
    return set;
}

void tracepoints_free(struct tracepoints *set)
{
    if (!set)
        return;
    for (size_t i = 0; i < pt_map_count(set->by_id); i++)
        printer_free((*(struct tracepoint **)pt_map_value_at(set->by_id, i))->printer);
    pt_map_free(set->by_id);
    pt_map_free(set->strings);
    arena_release(&set->arena);
    free(set);
}

struct kernel_abi tracepoints_abi(const struct tracepoints *set)
{
    return set->abi;
}

/* A copy with a NUL after it. */
static pt_text keep(struct tracepoints *set, pt_text text)
{
    char *copy = arena_alloc(&set->arena, text.length + 1);
    memcpy(copy, text.data, text.length);
    return (pt_text){copy, text.length};
}

static bool read_heading(pt_text format, pt_text *name, uint32_t *id, struct error *error)
{
    pt_text digits;
    if (!format_line(format, "name:", name) || !name->length || name->length > MAX_NAME)
        return fail(error, "it has no name");
    if (!format_line(format, "ID:", &digits))
        return fail(error, "'%.*s' has no ID", (int)name->length, name->data);
    char *end;
    unsigned long long number = strtoull(digits.data, &end, 10);
    if (!digits.length || end != digits.data + digits.length || number > UINT32_MAX)
        return fail(error, "the ID of '%.*s' is no number", (int)name->length, name->data);
    *id = (uint32_t)number;
    return true;
}

struct tracepoint *tracepoints_add(struct tracepoints *set, pt_text system, pt_text format,
                                   struct error *error)
{
    if (format.length > MAX_FORMAT_SIZE || system.length > MAX_NAME) {
        error_set(error, STATUS_FAILED, "an event format or its system's name is too long");
        return NULL;
    }
    format = keep(set, text_until_nul(format.data, format.length));
    pt_text name;
    uint32_t id;
    if (!read_heading(format, &name, &id, error)) {
        error_prefix(error, "an event format of '%.*s' is damaged", (int)system.length,
                     system.data);
        return NULL;
    }
    struct tracepoint **slot = pt_map_insert(set->by_id, PT_WORDS(id), NULL);
    if (*slot)
        return *slot;
    char full_name[2 * MAX_NAME + 2];
    snprintf(full_name, sizeof full_name, "%.*s:%.*s", (int)system.length, system.data,
             (int)name.length, name.data);
    *slot = arena_alloc(&set->arena, sizeof **slot);
    **slot = (struct tracepoint){id, pt_name_of(full_name)->data, .set = set, .format = format};
    return *slot;
}

struct tracepoint *tracepoints_find(const struct tracepoints *set, uint64_t id)
{
    struct tracepoint **slot = set ? pt_map_find(set->by_id, &id) : NULL;
    return slot ? *slot : NULL;
}

struct tracepoint *tracepoints_named(const struct tracepoints *set, const char *name)
{
    for (size_t i = 0; set && i < pt_map_count(set->by_id); i++) {
        struct tracepoint *tracepoint = *(struct tracepoint **)pt_map_value_at(set->by_id, i);
        if (strcmp(tracepoint->name, name) == 0)
            return tracepoint;
    }
    return NULL;
}

bool tracepoint_load(struct tracepoint *tracepoint, struct error *error)
{
    if (tracepoint->fields || format_load_fields(tracepoint, &tracepoint->set->arena, error))
        return true;
    error_prefix(error, "the format of %s is damaged", tracepoint->name);
    return false;
}

/* Each line reads: 0xffffffff82345678 : "text" */
void tracepoints_add_strings(struct tracepoints *set, pt_text text)
{
    pt_text line;
    for (text = keep(set, text); text_split(&text, '\n', &line);) {
        const char *open = memchr(line.data, '"', line.length);
        const char *close = memrchr(line.data, '"', line.length);
        if (open == close)
            continue;
        uint64_t address = strtoull(line.data, NULL, 16);
        pt_text *string = pt_map_insert(set->strings, &address, NULL);
        *string = (pt_text){open + 1, (size_t)(close - open - 1)};
    }
}

const pt_text *tracepoints_string(const struct tracepoints *set, uint64_t address)
{
    return pt_map_find(set->strings, &address);
}
