/*
 * A tracepoint's fields, read back from its printed text. A payload is a word for each field, and
 * then that text, in which the strings lie.
 */
#ifndef PERFSCRIPT_PAYLOAD_H
#define PERFSCRIPT_PAYLOAD_H

#include "event/catalog.h"

enum { MAX_PAYLOAD_FIELDS = 64, MAX_PAYLOAD_TEXT = 60000 };

enum spelling { SPELLED_TEXT, SPELLED_DECIMAL, SPELLED_HEX, SPELLED_STATE };

/* How one event's payloads read. */
struct pattern {
    struct slot {
        const pt_name *before; /* the fixed text that leads to the value */
        enum spelling spelling;
    } slots[MAX_PAYLOAD_FIELDS];
    pt_field fields[MAX_PAYLOAD_FIELDS];
    size_t count;
    bool exact; /* reports rest on its fields, so a payload must fit it */
};

/* Gives a type the fields that its first payload shows. Release the result with free(). */
struct pattern *learn_pattern(struct event_type *type, pt_text text);
/* Replaces what `payload` holds. False if some field was absent or unreadable. */
bool build_payload(const struct pattern *pattern, pt_text text, pt_buffer *payload);

#endif
