/* What the host asks of a source that can count events for itself, and what it gets back. */
#ifndef EVENT_AGGREGATE_H
#define EVENT_AGGREGATE_H

#include "base/ranges.h"
#include "event/catalog.h"
#include "event/filter.h"

#include <ptrace/result.h>

enum operand_kind {
    OPERAND_ABSENT,
    OPERAND_EVENT,
    OPERAND_COMM,
    OPERAND_PID,
    OPERAND_TID,
    OPERAND_CPU,
    OPERAND_CGROUP,
    OPERAND_STACK,
    OPERAND_PERIOD,
    OPERAND_FIELD,
    OPERAND_ELEMENT,
};

/* Something that is read from each event. */
struct operand {
    enum operand_kind kind;
    const pt_field *field;
    uint32_t element;
    bool is_signed;
    bool with_abi; /* a system call: its number is doubled, and one is added in a 32-bit task */
};

/* A result's keys, and the task's name and cgroup if the host selects by them. */
enum { MAX_OPERANDS = PT_MAX_KEYS + 2 };

/* What a note stands for, in the low bits of its id. */
enum note_kind { NOTE_OF_STRING, NOTE_OF_STACK, NOTE_OF_USER_STACK, NOTE_KIND_BITS = 3 };

/* Events that have the same keys. One key may come in several parts. */
struct subtotal {
    /*
     * A string is a TEXT, or the UINT id of a note. So is a stack. A cgroup is its UINT id, and any
     * other number a UINT, extended by its sign.
     */
    pt_value keys[MAX_OPERANDS];
    uint64_t count;
    __int128 sum;
    int32_t octave; /* of a histogram's amounts */
    uint64_t since; /* none of the events is earlier */
};

/* How to count the events of one type. */
struct aggregate {
    struct event_type *type;
    struct operand keys[MAX_OPERANDS];
    size_t key_count;
    struct operand amount;
    bool histogram;
    const struct filter *filter; /* or NULL */
    void (*add)(struct aggregate *aggregate, const struct subtotal *subtotal);
};

struct aggregation {
    PT_ARRAY(struct aggregate *) aggregates;
    const struct ranges *pids, *tids, *cpus; /* an empty list selects all */
    const char *comms; /* --comm: the source may leave out what cannot match it */
    uint64_t step; /* counts are collected at multiples of this from the start; zero for never */
    uint32_t max_keys;
    /*
     * Set by the source, if a key needs notes. A sample of this type comes ahead of the counts
     * that use it, and has the stack. Its payload is a 64-bit id, and then the string.
     */
    struct event_type *notes;
};

#endif
