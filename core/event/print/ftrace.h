/* ftrace's own events, which the kernel prints with code rather than by their print formats. */
#ifndef EVENT_PRINT_FTRACE_H
#define EVENT_PRINT_FTRACE_H

#include "event/print.h"
#include "event/tracepoint.h"

/* False, with nothing written, if it is not one of those. */
bool put_ftrace_event(pt_buffer *out, const pt_event *event, const struct tracepoint *tracepoint,
                      const struct print_namer *namer);

/* Prints trace_printk()'s format, which has C escapes, with the arguments that it packed. */
void put_packed_printf(pt_buffer *out, pt_text format, pt_text arguments, struct kernel_abi abi,
                       const struct print_namer *namer);

#endif
