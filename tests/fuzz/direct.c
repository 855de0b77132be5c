/* The targets that call a parser directly. */
#include "fuzzer.h"

#include "base/text.h"
#include "event/catalog.h"
#include "event/print.h"
#include "live/events.h"

#include <stdlib.h>

void fuzz_events(pt_text input)
{
    char *list = strndup(input.data, input.length);
    struct event_finder *finder = event_finder_new();
    struct live_events events = {0};
    find_events(finder, list, &events, &(struct error){0});
    free(events.items);
    event_finder_free(finder);
    free(list);
}

static void read_every_way(const pt_event *event)
{
    pt_buffer out = {0};
    print_payload(&out, event, NULL);
    pt_event_context(event);
    for (size_t i = 0; i < event->type->field_count; i++) {
        const pt_field *field = &event->type->fields[i];
        pt_read(event, field);
        is_printed_as_symbol(event->type, field);
        pt_put_field_names(&out, event->type, field, event->payload_size);
        if (field->kind == PT_FIELD_ARRAY)
            pt_array_at(event, field, pt_array_length(event, field) - 1);
    }
    free(out.data);
}

/* The payload is padded to hold every field, in memory of just its size. */
static void read_payload(const pt_type *type, pt_text payload, uint32_t min_size)
{
    uint32_t size = PT_MAX((uint32_t)payload.length, min_size);
    uint8_t *bytes = pt_alloc(size, 1);
    if (payload.length)
        memcpy(bytes, payload.data, payload.length);
    read_every_way(&(pt_event){type, .payload = bytes, .payload_size = size});
    free(bytes);
}

void fuzz_format(pt_text input)
{
    struct kernel_abi abi = {input.length % 4 == 3, input.length % 3 ? 8 : 4};
    pt_text format;
    if (!text_split(&input, '\0', &format))
        return;
    struct tracepoints *set = tracepoints_new(abi);
    tracepoints_add_strings(set, pt_text_of("0x1 : \"%s %*d %pS %llx %c\\n\"\n"));
    struct catalog catalog = {0};
    struct error error = {0};
    struct event_type *type = catalog_add(&catalog, "a:b", PT_TYPE_TRACEPOINT, &error);
    struct tracepoint *tracepoint = tracepoints_add(set, pt_text_of("ftrace"), format, &error);
    if (tracepoint && event_type_set_format(type, tracepoint, &error))
        read_payload(&type->public, input, tracepoint->min_size);
    catalog_release(&catalog);
    tracepoints_free(set);
}
