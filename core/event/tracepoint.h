/* Tracepoint formats: a kernel's descriptions of its events, parsed by libtraceevent on demand. */
#ifndef EVENT_TRACEPOINT_H
#define EVENT_TRACEPOINT_H

#include "base/cursor.h"
#include "base/error.h"

#include <ptrace/event.h>

/* The formats of one kernel. */
struct tracepoints;

struct tracepoint {
    uint32_t id;
    const char *name; /* "sched:sched_switch" */
    /* Set by tracepoint_load(): */
    const pt_field *fields;
    size_t field_count;
    uint32_t min_size; /* of a payload that holds every field */
    /* For this layer alone: */
    struct tracepoints *set;
    pt_text format;
    struct printer *printer; /* made when it is first printed */
};

/* How the recorded kernel lays out its data. */
struct kernel_abi {
    bool big_endian;
    uint8_t long_size;
    uint32_t page_size;
};

struct tracepoints *tracepoints_new(struct kernel_abi abi);
void tracepoints_free(struct tracepoints *set);
struct kernel_abi tracepoints_abi(const struct tracepoints *set);

/* Copies the text of a format file, and reads only its name and id. NULL on error. */
struct tracepoint *tracepoints_add(struct tracepoints *set, pt_text system, pt_text format,
                                   struct error *error);
/* NULL when there is none. */
struct tracepoint *tracepoints_find(const struct tracepoints *set, uint64_t id);
/* The same by name. It searches them all. */
struct tracepoint *tracepoints_named(const struct tracepoints *set, const char *name);

/* Parses its fields, once. */
bool tracepoint_load(struct tracepoint *tracepoint, struct error *error);

/* Copies the text of a kernel's printk_formats: the constant strings that payloads point to. */
void tracepoints_add_strings(struct tracepoints *set, pt_text text);
/* The string at a kernel address, with its C escapes; NULL when there is none. */
const pt_text *tracepoints_string(const struct tracepoints *set, uint64_t address);

/* The parts of tracing data, which a version 7 trace.dat keeps in sections of their own. */
bool read_system_formats(struct tracepoints *set, pt_text system, struct cursor *cursor,
                         struct error *error);
bool read_all_formats(struct tracepoints *set, struct cursor *cursor, struct error *error);

/* Reads perf.data's tracing data, which is also how a trace.dat begins. NULL on error. */
struct tracepoints *read_tracing_data(struct cursor *cursor, struct error *error);

#endif
