#include "tracedat/copies.h"

#include "base/hash.h"

enum {
    REMEMBERED = 4,               /* interrupts may nest between an event and its copy */
    MAX_DELAY = 100 * 1000 * 1000 /* a virtual CPU may stall between the two */
};

/* The latest events of one type on one CPU, newest first. */
struct recent {
    struct sighting {
        uint64_t hash, time, instances;
    } items[REMEMBERED];
};

pt_map *copies_new(void)
{
    return pt_map_new(2, sizeof(struct recent));
}

/* Field by field, as padding and what follows a string's end are left over from older events. */
static uint64_t hash_fields(const pt_event *event)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < event->type->field_count; i++) {
        const pt_field *field = &event->type->fields[i];
        if (field->common && field != event_type_of(event->type)->common_pid)
            continue;
        if (strcmp(field->name, "calltime") == 0 || strcmp(field->name, "rettime") == 0)
            continue; /* each instance reads the clock itself */
        pt_text bytes = {(const char *)event->payload + field->offset, field->size};
        if (field->kind == PT_FIELD_CHARS)
            bytes = pt_string(event, field);
        else if (field->kind == PT_FIELD_ARRAY)
            bytes = pt_bytes(event, field);
        hash = hash_bytes(bytes.data, bytes.length, hash);
    }
    return hash;
}

bool is_copy(pt_map *copies, const pt_event *event, unsigned instance)
{
    struct recent *recent =
        pt_map_insert(copies, PT_WORDS(event->type->index, (uint64_t)event->cpu), NULL);
    struct sighting now = {hash_fields(event), event->time, 1ULL << instance};
    for (size_t i = 0; i < REMEMBERED; i++) {
        struct sighting *seen = &recent->items[i];
        if (!seen->instances || seen->hash != now.hash)
            continue;
        if (seen->instances & now.instances || now.time - seen->time > MAX_DELAY)
            break;
        seen->instances |= now.instances;
        return true;
    }
    memmove(recent->items + 1, recent->items, sizeof *recent - sizeof now);
    recent->items[0] = now;
    return false;
}
