/* A parsed filter. */
#ifndef EVENT_FILTER_TERM_H
#define EVENT_FILTER_TERM_H

#include "base/memory.h"
#include "event/filter.h"

enum term_kind { TERM_ANY, TERM_ALL, TERM_NUMBER, TERM_STRING };

enum relation {
    IS_EQUAL,
    IS_UNEQUAL,
    IS_AT_MOST,
    IS_AT_LEAST,
    IS_LESS,
    IS_GREATER,
    HAS_BITS,
    IS_LIKE,
    RELATIONS,
};

extern const char *const relation_tokens[RELATIONS];

struct term {
    enum term_kind kind;
    bool negated;
    struct term *first, *next; /* the parts of TERM_ANY and TERM_ALL */
    const pt_field *field;     /* NULL for the event's CPU, or its task's name */
    enum relation relation;
    int64_t number; /* cut to the field's size */
    const pt_name *string;
};

struct filter {
    struct arena arena;
    const struct term *root;
    pt_buffer *scratch;
};

#endif
