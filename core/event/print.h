/* An event's payload as text. */
#ifndef EVENT_PRINT_H
#define EVENT_PRINT_H

#include <ptrace/stack.h>

/* Names kernel addresses and stacks, about which this layer knows nothing. */
struct print_namer {
    const pt_frame *(*kernel_frame)(void *context, uint64_t address);
    pt_frames (*frames)(void *context, const pt_stack *stack);
    void *context;
};

/*
 * By the tracepoint's print format, or as name=value pairs where there is none that can be used.
 * Without a namer, addresses are written in hex.
 */
void print_payload(pt_buffer *out, const pt_event *event, const struct print_namer *namer);

/* Whether the print format shows the field as a place in the kernel's code. */
bool is_printed_as_symbol(const pt_type *type, const pt_field *field);

#endif
