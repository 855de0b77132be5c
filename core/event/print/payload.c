/* Chooses between a type's print format and name=value pairs. */
#include "event/print/printer.h"

#include "base/text.h"
#include "event/array.h"
#include "event/catalog.h"
#include "event/print/binary.h"
#include "event/print/ftrace.h"

static void put_stack(pt_buffer *out, const pt_stack *stack, const struct print_namer *namer)
{
    pt_frames frames = namer ? namer->frames(namer->context, stack) : (pt_frames){0};
    while (frames.count--) {
        pt_put_frame(out, frames.items[frames.count]);
        if (frames.count)
            pt_put_char(out, ';');
    }
}

static void put_value(pt_buffer *out, pt_value value, const struct print_namer *namer)
{
    switch (value.kind) {
    case PT_VALUE_INT:
        pt_put_int(out, value.integer);
        break;
    case PT_VALUE_UINT:
        pt_put_uint(out, value.bits);
        break;
    case PT_VALUE_BOOL:
        pt_put_string(out, value.bits ? "true" : "false");
        break;
    case PT_VALUE_ADDRESS:
        put_prefixed_hex(out, value.bits);
        break;
    case PT_VALUE_TEXT:
        pt_put(out, (pt_text){value.text, value.length});
        break;
    case PT_VALUE_NAME:
        pt_put(out, pt_name_text(value.name));
        break;
    case PT_VALUE_SYMBOL:
        put_kernel_symbol(out, value.bits, true, namer);
        break;
    case PT_VALUE_STACK:
        put_stack(out, value.stack, namer);
        break;
    default:
        pt_put_char(out, '?');
    }
}

static void put_pairs(pt_buffer *out, const pt_event *event, const struct print_namer *namer)
{
    size_t start = out->length;
    for (size_t i = 0; i < event->type->field_count; i++) {
        const pt_field *field = &event->type->fields[i];
        if (field->common)
            continue;
        if (out->length > start)
            pt_put_char(out, ' ');
        pt_put_string(out, field->name);
        pt_put_char(out, '=');
        if (field->kind == PT_FIELD_ARRAY)
            put_array(out, event, field);
        else
            put_value(out, pt_read(event, field), namer);
    }
}

void print_payload(pt_buffer *out, const pt_event *event, const struct print_namer *namer)
{
    const struct event_type *type = event_type_of(event->type);
    struct tracepoint *tracepoint = type->tracepoint;
    if (!event->payload || (tracepoint && event->payload_size < tracepoint->min_size))
        return;
    if (tracepoint && PT_UNLIKELY(*tracepoint->name == 'f') &&
        starts_with(tracepoint->name, "ftrace:") && put_ftrace_event(out, event, tracepoint, namer))
        return;
    struct printer *printer = tracepoint ? printer_of(tracepoint) : NULL;
    if (printer && printer->steps.count)
        printer_run(out, printer, &(struct scope){event, .set = tracepoint->set}, namer);
    else if (type->printed)
        pt_put(out, (pt_text){(const char *)event->payload + type->min_payload,
                              event->payload_size - type->min_payload});
    else
        put_pairs(out, event, namer);
}

static bool is_text_of(const struct step *step, const pt_field *field)
{
    return step->texts && strcmp(step->argument->input->name, field->name) == 0;
}

/* The first step that looks the field up in a table of names, or NULL. */
static const struct step *find_names(const struct printer *printer, const pt_field *field)
{
    for (size_t i = 0; i < printer->steps.count; i++) {
        const struct step *step = &printer->steps.items[i];
        if (is_text_of(step, field) && step->argument->has_names)
            return step;
    }
    return NULL;
}

bool pt_put_field_names(pt_buffer *out, const pt_type *type, const pt_field *field, uint64_t value)
{
    struct tracepoint *tracepoint = type && field ? event_type_of(type)->tracepoint : NULL;
    const struct step *step = tracepoint ? find_names(printer_of(tracepoint), field) : NULL;
    if (!step)
        return false;
    /* Conversions with nothing between them make one name, like the two of "R+". */
    while (step > tracepoint->printer->steps.items && !step->literal.length &&
           is_text_of(step - 1, field))
        step--;
    struct scope scope = {NULL, value, tracepoint->set};
    do
        put_expression(out, step++->argument, &scope);
    while (!step->literal.length && is_text_of(step, field));
    return true;
}

bool is_printed_as_symbol(const pt_type *type, const pt_field *field)
{
    struct tracepoint *tracepoint = event_type_of(type)->tracepoint;
    const struct printer *printer = tracepoint ? printer_of(tracepoint) : NULL;
    for (size_t i = 0; printer && i < printer->steps.count; i++) {
        const struct step *step = &printer->steps.items[i];
        if (step->conversion == CONVERT_SYMBOL && step->argument->input == field &&
            !step->argument->other_inputs)
            return true;
    }
    /* Older kernels print the slab allocator's callers in hex. */
    return tracepoint && strcmp(field->name, "call_site") == 0;
}
