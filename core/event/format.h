/*
 * A format file's way through libtraceevent. The library trusts its input, so it is given only
 * text that has been checked here.
 */
#ifndef EVENT_FORMAT_H
#define EVENT_FORMAT_H

#include "base/memory.h"
#include "event/tracepoint.h"

#include <event-parse.h>

/* The rest of the first line that starts with `label`, without blanks around it. */
bool format_line(pt_text format, const char *label, pt_text *value);

/*
 * Parses the tracepoint's fields, but not its print format. NULL on error. Release the result
 * with tep_free(event->tep).
 */
struct tep_event *format_parse(const struct tracepoint *tracepoint, struct error *error);

/* Sets the tracepoint's fields, which are allocated from `arena`. */
bool format_load_fields(struct tracepoint *tracepoint, struct arena *arena, struct error *error);

/* The size of the C integer type that a declaration names, or zero. */
uint32_t c_type_size(const char *type, uint32_t long_size);
bool c_type_is_signed(const char *type);

#endif
