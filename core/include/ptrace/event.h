/* Events, their types and their fields. An event is good only until its handler returns. */
#ifndef PTRACE_EVENT_H
#define PTRACE_EVENT_H

#include <ptrace/value.h>

typedef enum pt_field_kind {
    PT_FIELD_INT,
    PT_FIELD_ADDRESS, /* a pointer */
    PT_FIELD_BOOL,
    PT_FIELD_CHARS,  /* a string */
    PT_FIELD_ARRAY,  /* of integers, each `element_size` bytes */
    PT_FIELD_TEXT,   /* a pt_text; this and the kinds below are never recorded by a kernel */
    PT_FIELD_NAME,   /* a const pt_name *, or NULL */
    PT_FIELD_SYMBOL, /* a kernel address as uint64_t, or 0, to be shown by name */
    PT_FIELD_STACK,  /* a const pt_stack *, or NULL */
} pt_field_kind;

/* Where the bytes of a string or array lie. */
typedef enum pt_field_place {
    PT_PLACE_INLINE,
    PT_PLACE_DYNAMIC,  /* __data_loc */
    PT_PLACE_RELATIVE, /* __rel_loc */
    PT_PLACE_TAIL,     /* from `offset` to the end of the payload */
} pt_field_place;

typedef struct pt_field {
    const char *name;
    const char *c_type; /* as the format declares it; NULL in a derived event */
    uint32_t offset, size, element_size;
    pt_field_kind kind;
    pt_field_place place;
    pt_unit unit;
    bool is_signed;
    bool swapped; /* recorded in the other byte order */
    bool common;  /* one of the common_* fields that every tracepoint has */
} pt_field;

/* What was recorded with an event. */
enum {
    PT_HAS_TIME = 1 << 0,
    PT_HAS_CPU = 1 << 1,
    PT_HAS_TID = 1 << 2,
    PT_HAS_IP = 1 << 3,
    PT_HAS_PERIOD = 1 << 4,
    PT_HAS_STACK = 1 << 5,
    PT_HAS_PAYLOAD = 1 << 6,
};

typedef enum pt_type_kind { PT_TYPE_COUNTER, PT_TYPE_TRACEPOINT, PT_TYPE_DERIVED } pt_type_kind;

typedef struct pt_type {
    const char *name;      /* "sched:sched_switch", "cpu_core/cycles/u", "sched.wait" */
    const char *base_name; /* without PMU and modifiers: "cycles" */
    const char *details;   /* how it was configured, for people; may be NULL */
    pt_type_kind kind;
    uint32_t has; /* PT_HAS_* */
    const pt_field *fields;
    size_t field_count;
    size_t index;   /* types are numbered from zero */
    uint64_t count; /* its samples in the input, subscribed or not; final at `finish` */
} pt_type;

typedef struct pt_event {
    const pt_type *type;
    pt_task *task;   /* never NULL: its tid is -1 when the input does not say */
    uint64_t time;   /* nanoseconds, on the recording's clock */
    uint64_t period; /* the sample's weight; 1 when not recorded */
    uint64_t ip;
    const uint8_t *payload;
    uint32_t payload_size;
    int32_t cpu;   /* -1 when not recorded */
    bool selected; /* passes --pid, --time and the like; false only under `.all` */
} pt_event;

/* NULL when the type has no such field. pt_bind() fails the run instead. */
PT_API const pt_field *pt_find_field(const pt_type *type, const char *name);

/* An integer of 1, 2, 4 or 8 bytes, at any alignment and in either byte order. */
PT_API int64_t pt_load_int(const uint8_t *at, uint32_t size, bool is_signed, bool swapped);

/* Reads a number. The payload is known to be long enough before any handler sees it. */
PT_INLINE int64_t pt_int(const pt_event *event, const pt_field *field)
{
    const uint8_t *at = event->payload + field->offset;
    if (field->size == 8 && !field->swapped) {
        int64_t wide;
        memcpy(&wide, at, sizeof wide);
        return wide;
    }
    if (field->size == 4 && !field->swapped) {
        int32_t narrow;
        memcpy(&narrow, at, sizeof narrow);
        return field->is_signed ? (int64_t)narrow : (int64_t)(uint32_t)narrow;
    }
    return pt_load_int(at, field->size, field->is_signed, field->swapped);
}

PT_INLINE uint64_t pt_uint(const pt_event *event, const pt_field *field)
{
    return (uint64_t)pt_int(event, field);
}

/* The bytes of a string or array, clipped to the payload. */
PT_API pt_text pt_bytes(const pt_event *event, const pt_field *field);
/* A CHARS, TEXT or NAME field, up to its NUL. Empty for other kinds. */
PT_API pt_text pt_string(const pt_event *event, const pt_field *field);
PT_API size_t pt_array_length(const pt_event *event, const pt_field *field);
/* Zero past the end. */
PT_API int64_t pt_array_at(const pt_event *event, const pt_field *field, size_t index);
/* A field of any kind but PT_FIELD_ARRAY, which gives PT_NONE. */
PT_API pt_value pt_read(const pt_event *event, const pt_field *field);

/* Appends the payload as the tracepoint's own print format has it. The text is not escaped. */
PT_API void pt_put_payload(pt_run *run, pt_buffer *out, const pt_event *event);
/* Appends the names that the print format gives to a field's value: "GFP_KERNEL|__GFP_ZERO". */
PT_API bool pt_put_field_names(pt_buffer *out, const pt_type *type, const pt_field *field,
                               uint64_t value);

typedef enum pt_context { PT_IN_UNKNOWN, PT_IN_TASK, PT_IN_SOFTIRQ, PT_IN_HARDIRQ } pt_context;

/* Where a tracepoint fired, by its common_flags. An NMI counts as a hard interrupt. */
PT_API pt_context pt_event_context(const pt_event *event);

/* The less usual parts of a perf sample. */
typedef enum pt_extra {
    PT_EXTRA_ADDR,
    PT_EXTRA_ID,
    PT_EXTRA_STREAM_ID,
    PT_EXTRA_WEIGHT,
    PT_EXTRA_INSTRUCTION_LATENCY,
    PT_EXTRA_DATA_SRC,
    PT_EXTRA_TRANSACTION,
    PT_EXTRA_PHYS_ADDR,
    PT_EXTRA_CGROUP_ID,
    PT_EXTRA_DATA_PAGE_SIZE,
    PT_EXTRA_CODE_PAGE_SIZE,
    PT_EXTRA_USER_ABI, /* 1 for a 32-bit task, 2 for a 64-bit one */
    PT_EXTRA_COUNT,
} pt_extra;

/* False when it was not recorded. */
PT_API bool pt_event_extra(const pt_event *event, pt_extra which, uint64_t *value);

typedef struct pt_branch {
    uint64_t from, to, flags; /* as in struct perf_branch_entry */
} pt_branch;

/* The sample's taken branches, newest first. False past the last. */
PT_API bool pt_event_branch(const pt_event *event, size_t index, pt_branch *branch);

typedef enum pt_register_set { PT_REGISTERS_USER, PT_REGISTERS_INTERRUPT } pt_register_set;

/* A sampled register, numbered as in the architecture's perf_regs.h. False if not recorded. */
PT_API bool pt_event_register(const pt_event *event, pt_register_set set, unsigned number,
                              uint64_t *value);

#endif
